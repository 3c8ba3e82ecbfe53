"""Draw what a caption says, in SVG or p5.js."""

from .task import Draw

__all__ = ["Draw"]
