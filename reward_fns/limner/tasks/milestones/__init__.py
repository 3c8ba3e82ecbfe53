"""A computer-use episode, scored by the milestones that the judge can see in its last screenshot."""

from .task import Milestones, Reached

__all__ = ["Milestones", "Reached"]
