"""Paint what you see: the prompt holds a picture, and the reward is the painting's likeness to it."""

from .task import Copy
from .terms import AlignedColour, AlignedStructure, Detail, DinoResemblance, Likeness, Resemblance, Structure
from .vector_terms import Brevity, Match, Proportions, Transparency

__all__ = [
    "AlignedColour",
    "AlignedStructure",
    "Brevity",
    "Copy",
    "Detail",
    "DinoResemblance",
    "Likeness",
    "Match",
    "Proportions",
    "Resemblance",
    "Structure",
    "Transparency",
]
