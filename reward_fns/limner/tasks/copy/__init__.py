"""Paint what you see: the prompt holds a picture, and the reward is the painting's likeness to it."""

from .task import Copy
from .terms import AlignedColour, AlignedStructure, Detail, DinoResemblance, Likeness, Resemblance, Structure

__all__ = [
    "AlignedColour",
    "AlignedStructure",
    "Copy",
    "Detail",
    "DinoResemblance",
    "Likeness",
    "Resemblance",
    "Structure",
]
