"""How exactly a drawing matches a picture: its edges and its colours, from single pixels up to large regions.

Each distance is a root of summed squares. So noise that is faint everywhere counts little, and one wrong detail much.
"""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor
from scipy import ndimage

from limner.media.svg.clear import Size, centred

from .reference import Reference

Planes = NDArray[np.float32]
"""Indexed by plane, row and column."""

MAX_PIXELS = 288 * 288
"""Pictures are compared at this size, or at the reference's if that is less."""
LEVELS = 6
"""Each has half the resolution of the one before. The coarse ones tell a shape that is near from one that is far."""
FAINTEST_EDGE = 0.03
"""As a share of the reference's contrast. The ripples that JPEG leaves beside a line are fainter."""
SOFT_SHARE = 0.8
"""How much of the edge around a pixel is taken from its own. A blurred edge then counts little."""
FAINT = 0.0005
"""An amount of edge under this counts in proportion, and a larger one by its root, so that small details matter."""
STRAY_EDGE = 3
"""So many pixels of edge are noise, in a picture that has no others."""
NEARBY = 3
"""In cells of a level."""
SLIGHT = 0.03
"""An error under this share of a region's edge counts less. Two renderers differ by that much."""
STAIRS = 0.3
"""A copy earns half if this share of its edge has turned from curved or slanted to level or upright, as in a mosaic."""
HUE_BLUR = 1.0
"""In pixels. JPEG keeps hues less sharply than lightness, as the eye does."""
LEAST_COMPLEXITY = 2000
"""In bytes. Even the plainest picture leaves room for an ordinary file."""
COLOUR_NOISE = 0.02
"""A difference in colour under this counts less than in proportion."""

_OPPONENTS = np.array([[0.299, 0.587, 0.114], [-0.22, -0.43, 0.65], [0.65, -0.544, -0.106]], np.float32) / 255
"""From RGB to lightness, blue against yellow, and red against green."""


@dataclass(frozen=True)
class Fidelity:
    """Each is 1 for an exact copy."""

    edges: float
    colours: float
    smoothness: float
    """Less where curves and slopes have become stairs."""


@dataclass(frozen=True)
class Edges:
    levels: list[Planes]
    """How much sharp edge each region has in each of four directions."""
    level_or_upright: float
    curved_or_slanted: float


@dataclass(frozen=True)
class Target:
    """What every copy of one reference is compared with."""

    reference: Reference
    size: Size
    background: Planes
    colours: Planes
    """Less the background."""
    contrast: float
    edges: Edges
    complexity: int
    """The bytes of a small PNG of it. People's SVG files are shorter."""

    def compare(self, square: Image.Image) -> Fidelity:
        """`square` has the copy in its middle, on the reference's ground."""
        colours = _planes(square.crop(centred(self.reference.size)), self.size, self.reference) - self.background
        ours, theirs = _edges(colours, self.contrast), self.edges
        stray = STRAY_EDGE * self.contrast
        levels = enumerate(zip(ours.levels, theirs.levels, strict=True), 1)
        edge_error = fmean(_edge_error(one, other, stray / 4**level) for level, (one, other) in levels)
        gained, lost = (
            ours.level_or_upright - theirs.level_or_upright,
            theirs.curved_or_slanted - ours.curved_or_slanted,
        )
        stairs = max(0, min(gained, lost)) / (theirs.level_or_upright + theirs.curved_or_slanted + stray)
        return Fidelity(1 - edge_error, 1 - _colour_error(colours, self.colours), 1 / (1 + (stairs / STAIRS) ** 2))


def target_of(reference: Reference) -> Target:
    with reference.lock:
        return _target_of(reference)


@lru_cache(maxsize=32)
def _target_of(reference: Reference) -> Target:
    image = reference.picture.image
    scale = min(1, math.sqrt(MAX_PIXELS / (image.width * image.height)))
    size = max(1, round(scale * image.width)), max(1, round(scale * image.height))
    planes = _planes(image, size, reference)
    background = _ground(reference) if reference.is_transparent else np.median(planes, axis=(1, 2), keepdims=True)
    colours = planes - background
    contrast = max(0.05, float(np.abs(colours).max()))
    art = Image.fromarray(np.abs(colours[:, 2:-2, 2:-2]).max(axis=0) > contrast / 10).resize(image.size)
    complexity = _complexity(image.crop(art.getbbox()))
    return Target(reference, size, background, colours, contrast, _edges(colours, contrast), complexity)


def _complexity(art: Image.Image) -> int:
    """The art is given the same area whatever its size, so that wide margins do not make it seem simple."""
    scale = math.sqrt(256 * 256 / (art.width * art.height))
    small = art.resize((math.ceil(scale * art.width), math.ceil(scale * art.height)), Image.Resampling.BICUBIC)
    small.point(lambda value: value & 0xF8).save(png := io.BytesIO(), "PNG")
    return max(png.tell(), LEAST_COMPLEXITY)


def _ground(reference: Reference) -> Planes:
    return np.asarray(_OPPONENTS @ ImageColor.getrgb(reference.ground), np.float32)[:, None, None]


def _planes(image: Image.Image, size: Size, reference: Reference) -> Planes:
    """With a margin, so that transparent art which reaches the side has an edge there."""
    channels = np.array(image.resize(size, Image.Resampling.HAMMING).split(), np.float32)
    planes = np.einsum("pc,cyx->pyx", _OPPONENTS, channels)
    margin = (0, 0), (2, 2), (2, 2)
    if reference.is_transparent:
        planes = np.pad(planes - _ground(reference), margin) + _ground(reference)
    else:
        planes = np.pad(planes, margin, "edge")
    planes[1:] = ndimage.gaussian_filter(planes[1:], (0, HUE_BLUR, HUE_BLUR), truncate=2)
    return np.asarray(planes)


def _edges(colours: Planes, contrast: float) -> Edges:
    across, down = colours[:, :, 2:] - colours[:, :, :-2], colours[:, 2:] - colours[:, :-2]
    across = (across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]) / 8
    down = (down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]) / 8
    xx, yy, xy = (np.einsum("pyx,pyx->yx", a, b) for a, b in ((across, across), (down, down), (across, down)))
    strength = np.sqrt(xx + yy)
    sharp = np.maximum(strength - SOFT_SHARE * ndimage.uniform_filter(strength, 5) - FAINTEST_EDGE * contrast, 0)
    # The cosine and sine of twice the edge's angle.
    upright, slanted = (part / (xx + yy + np.float32(1e-9)) for part in (xx - yy, 2 * xy))
    amounts = sharp * np.square(np.maximum(np.stack([upright, slanted, -upright, -slanted]), 0))
    levels = [np.sqrt(level + FAINT) - math.sqrt(FAINT) for level in _levels(amounts)]
    on_an_axis = float((sharp * np.maximum(10 * np.abs(upright) - 9, 0)).sum())
    return Edges(levels, on_an_axis, float(sharp.sum()) - on_an_axis)


def _edge_error(ours: Planes, theirs: Planes, stray: float) -> float:
    """1 if they have no edge in common. Errors that lie together, as in a wrong detail, count more than spread ones."""
    errors, most = np.square(ours - theirs).sum(axis=0), (np.square(ours) + np.square(theirs)).sum(axis=0)
    errors, most = (ndimage.uniform_filter(each, NEARBY, mode="constant") for each in (errors, most))
    errors *= (1 + SLIGHT) * errors / (errors + SLIGHT * most + np.float32(1e-12))
    return math.pow(_squares(errors) / (_squares(most) + (stray / NEARBY) ** 2), 1 / 4)


def _colour_error(ours: Planes, theirs: Planes) -> float:
    """1 for the background alone."""
    difference = ours - theirs
    length = np.sqrt(np.einsum("pyx,pyx->yx", difference, difference))
    difference *= length / (length + np.float32(COLOUR_NOISE))
    errors = []
    for level in _levels(np.concatenate([difference, ours, theirs])):
        error, one, other = (math.sqrt(_squares(part)) for part in np.split(level, 3))
        errors.append(min(1, error / (one + other + 1e-3 * math.sqrt(level[0].size))))
    return float(np.mean(errors))


def _levels(planes: Planes) -> Iterator[Planes]:
    for _ in range(LEVELS):
        planes = _halved(_halved(planes).swapaxes(1, 2)).swapaxes(1, 2)
        yield planes


def _halved(planes: Planes) -> Planes:
    """Half as many rows, each a weighted mean of four."""
    rows = np.pad(planes, ((0, 0), (1, 1 + planes.shape[1] % 2), (0, 0)), "edge")
    halved: Planes = (rows[:, :-3:2] + rows[:, 3::2] + 3 * (rows[:, 1:-2:2] + rows[:, 2:-1:2])) / 8
    return halved


def _squares(planes: Planes) -> float:
    return float(np.square(planes).sum())
