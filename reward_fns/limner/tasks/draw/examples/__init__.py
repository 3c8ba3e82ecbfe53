"""A style, learned from a folder of the user's own drawings."""
