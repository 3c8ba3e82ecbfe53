"""Pictures that say that Limner made them, so that a command can replace its own and never a user's."""

import io
import os
from pathlib import Path

from PIL import Image, PngImagePlugin

MARK = "Made by Limner"
_HEAD_BYTES = 2048
"""A PNG's text and an SVG's metadata come this early."""


def marked_png(image: Image.Image) -> bytes:
    text, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text("Software", MARK)
    image.save(buffer, "PNG", compress_level=1, pnginfo=text)
    return buffer.getvalue()


def may_replace(path: Path) -> bool:
    """Whether nothing is there, or a file with the mark."""
    try:
        with path.open("rb") as file:
            return MARK.encode() in file.read(_HEAD_BYTES)
    except OSError:
        return not os.path.lexists(path)
