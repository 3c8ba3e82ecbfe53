"""Copies of a rendered illustration that teach the heads what matters: the eye, and not its ground or its colour."""

from collections.abc import Sequence
from dataclasses import replace

import grounds
import numpy as np
from canvas import SIDE, Canvas
from PIL import Image, ImageFilter, ImageOps

from examples import Example, paint_ground, small
from limner.tasks.eye.finder.shape import Shape

RECIPES = (
    ("moved", "recoloured"),
    ("moved", "covered"),
    ("pasted",),
    ("pasted", "moved"),
    ("pasted", "moved", "recoloured"),
    ("upside down",),
    ("pasted", "moved", "upside down"),
    ("moved", "recoloured", "upside down"),
    ("sideways",),
    ("blurred",),
)


def _mask(plane: np.ndarray) -> Image.Image:
    return Image.fromarray(np.uint8(255 * plane)).resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def _moved(c: Canvas) -> Image.Image:
    """Zoomed, shifted, tilted and perhaps mirrored. Reflections of the edges fill what that uncovers."""
    r, margin = c.random, SIDE // 5
    padded = Image.fromarray(np.pad(np.asarray(c.image), [(margin, margin), (margin, margin), (0, 0)], "reflect"))
    half, (x, y) = SIDE / 2 / r.uniform(0.86, 1.2), padded.width / 2 + c.noise.uniform(-18, 18, 2)
    tilted = padded.rotate(r.gauss(0, 5), Image.Resampling.BILINEAR)
    image = tilted.resize((SIDE, SIDE), Image.Resampling.BILINEAR, (x - half, y - half, x + half, y + half))
    return ImageOps.mirror(image) if c.chance(0.5) else image


def copy_of(original: Example, image: Image.Image, shape: Shape, number: int, scenes: Sequence[Image.Image]) -> Example:
    c, steps = Canvas(f"{original.source} {number}"), RECIPES[number]
    c.image = eye = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    labels = {}
    if "recoloured" in steps:
        hsv = np.array(eye.convert("HSV"))
        hsv[..., 0] += np.uint8(c.random.randrange(256))
        hsv[..., 1] //= c.random.choice([1, 1, 1, 6])
        c.image = eye = Image.composite(
            Image.frombytes("HSV", eye.size, hsv.tobytes()).convert("RGB"), eye, _mask(shape.iris)
        )
    if "pasted" in steps:
        c.image = eye.copy()
        paint_ground(c, None, scenes)
        lashes = (shape.chances["lashes"] > 0.2) & (shape.distance < 0.2)
        cut = _mask((shape.distance < c.random.choice([0.02, 0.035, 0.08])) | lashes)
        c.image = Image.composite(eye, c.image, cut.filter(ImageFilter.GaussianBlur(1.5)))
    if "moved" in steps:
        c.image = _moved(c)
    if "covered" in steps:
        grounds.overlay(c)
        labels = {"craft": 0.8 * original.craft, "style": None}
    if "blurred" in steps:
        grounds.blur(c, c.random.uniform(4, 11))
        labels = {"craft": 0.0, "style": None, "turn": None}
    for turn, degrees in (("upside down", 180), ("sideways", c.random.choice([90, 270]))):
        if turn in steps:
            c.image, labels = c.image.rotate(degrees), {"turn": turn}
    return replace(original, image=small(c.image), kind=" ".join(steps), tokens=None, **labels)
