"""Launching verl."""
