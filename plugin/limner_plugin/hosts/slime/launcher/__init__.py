"""Launching slime."""
