"""Sketches in, pictures out."""

from limner.browser.options import Engine, Libraries, RenderOptions
from limner.browser.pool import Renderer

__all__ = ["Engine", "Libraries", "RenderOptions", "Renderer"]
