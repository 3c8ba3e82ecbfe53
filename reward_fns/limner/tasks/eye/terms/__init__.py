"""The terms that look at an eye."""
