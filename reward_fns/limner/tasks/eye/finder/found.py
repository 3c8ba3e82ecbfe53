"""What is known about the eye in one picture."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .shape import Shape

TURNS = ("upright", "upside down", "sideways")
STYLES = ("glitch", "anime", "nouveau", "collage", "psych", "woodcut", "graphic")
PLAIN = "plain"
"""The style of an eye that has none of its own."""


@dataclass(frozen=True, eq=False)
class FoundEye:
    shape: Shape
    colours: Mapping[str, float]
    """Each colour's share of the iris."""
    craft: float
    """From 0 for clip art to 1 for a worked illustration."""
    turns: Mapping[str, float]
    """The probability of each of TURNS."""
    styles: Mapping[str, float]
    """The probability of each of STYLES and of PLAIN, going by the eye and not by what lies around it."""
