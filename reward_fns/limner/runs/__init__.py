"""The run log: writing it, and the one reader that gives its steps, groups, launches and figures."""
