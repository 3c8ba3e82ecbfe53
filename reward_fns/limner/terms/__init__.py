"""Gates and reward terms, one to a file."""
