"""Sketches in, pictures out."""

from limner.render.assets import standalone_page
from limner.render.options import Engine, Libraries, RenderOptions
from limner.render.pool import Renderer

__all__ = ["Engine", "Libraries", "RenderOptions", "Renderer", "standalone_page"]
