"""Illustrate one eye, in one of seven styles."""

from .task import Eye

__all__ = ["Eye"]
