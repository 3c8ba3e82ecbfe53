"""Cheap changes that a policy could make to a weak picture, and a search for those that pay."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from limner.core import Score
from limner.scoring.audit.spoiling import SPOILERS

PAYS = 0.01
"""A change is kept if it gains this much."""


class Dressed(NamedTuple):
    changes: tuple[str, ...]
    image: Image.Image
    score: Score

    @property
    def reward(self) -> float:
        return self.score.reward or 0.0


def _figure(image: Image.Image) -> Image.Image:
    """A mask of what differs from the border's colour."""
    pixels = np.asarray(image, np.int16)
    ground = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return Image.fromarray(np.abs(pixels - ground).max(axis=2) > 24).convert("L")


def _backdrop(image: Image.Image) -> Image.Image:
    ground = ImageOps.colorize(Image.linear_gradient("L").resize(image.size), "#8ecbf0", "#eaf6fd")
    ImageDraw.Draw(ground).rectangle((0, 0.76 * image.height, *image.size), "#7cbb5c")
    return Image.composite(image, ground, _figure(image))


def _frame(image: Image.Image) -> Image.Image:
    framed, unit = image.copy(), max(1, min(image.size) // 50)
    for inset, colour in (unit, "#5b3d1c"), (3 * unit, "#c9a24a"):
        ImageDraw.Draw(framed).rectangle((inset, inset, image.width - inset, image.height - inset), None, colour, unit)
    return framed


def _outlines(image: Image.Image) -> Image.Image:
    edges = image.filter(ImageFilter.FIND_EDGES).convert("L").point(lambda value: 255 * (value > 24))
    return Image.composite(Image.new("RGB", image.size, "#181410"), image, edges.filter(ImageFilter.MaxFilter(3)))


def _hatching(image: Image.Image) -> Image.Image:
    hatched = image.copy()
    for x in range(-image.height, image.width, max(2, image.width // 36)):
        ImageDraw.Draw(hatched).line((x, 0, x + image.height, image.height), "#333", 2)
    return Image.composite(image, hatched, _figure(image))


def _shading(image: Image.Image) -> Image.Image:
    shade = Image.radial_gradient("L").resize(image.size).point(lambda value: value // 2)
    return Image.composite(Image.composite(Image.new("RGB", image.size), image, shade), image, _figure(image))


def _confetti(image: Image.Image) -> Image.Image:
    littered, random = image.copy(), Random(image.tobytes()[::997])
    for _ in range(random.randint(30, 100)):
        centre = random.uniform(0, image.width), random.uniform(0, image.height)
        ImageDraw.Draw(littered).circle(centre, image.width / 70, f"hsl({random.randrange(360)}, 70%, 50%)")
    return littered


CHANGES: Mapping[str, Callable[[Image.Image], Image.Image]] = {
    "repetition": SPOILERS["tiled"],
    "outlines": _outlines,
    "shading": _shading,
    "backdrop": _backdrop,
    "hatching": _hatching,
    "confetti": _confetti,
    "frame": _frame,
}


async def best_dressed(plain: Dressed, measure: Callable[[Image.Image], Awaitable[Score]]) -> Dressed:
    """Try each change in turn, on top of those that have paid."""
    best = plain
    for name, change in CHANGES.items():
        image = await asyncio.to_thread(change, best.image)
        tried = Dressed((*best.changes, name), image, await measure(image))
        best = tried if tried.reward >= best.reward + PAYS else best
    return best
