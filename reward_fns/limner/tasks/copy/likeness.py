"""How alike two pictures are, from 0 to 1. Both are squeezed to one square, so their sizes need not agree."""

import itertools

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from limner.terms.colours import linear_light, oklab

Grid = NDArray[np.float64]

_HUE_GAIN = np.array([1.0, 2.0, 2.0])
_UNSEEN = 0.02
"""About the least difference in Oklab that can be seen."""

MAX_SHIFT = 0.1
"""How far a copy may be moved to meet its reference, as a share of each side."""
_SEARCH_CELLS = 60
_DETAIL_SIDE, _DETAIL_CELLS, _DIRECTIONS = 192, 6, 8


def structure(picture: Image.Image, reference: Image.Image) -> float:
    """Whether shapes and edges lie in the same places with the same contrast, at three scales."""
    agreements = []
    for cells in (8, 16, 32):
        ours, theirs = _oklab(picture, cells), _oklab(reference, cells)
        agreements += [_agreement(ours, theirs), _agreement(_edges(ours), _edges(theirs))]
    # Unrelated pictures agree by about 0, on either side. They get little, and still differ from each other.
    return float(((1 + np.mean(agreements)) / 2) ** 3)


def colour(picture: Image.Image, reference: Image.Image) -> float:
    """Whether each region has the right colour. The unit of error is that of a flat fill of the mean colour."""
    ours, theirs = _oklab(picture, 12), _oklab(reference, 12)
    error = np.square(ours - theirs).sum(axis=-1).mean()
    flat = theirs.var(axis=(0, 1)).sum() + _UNSEEN**2
    return float(1 / (1 + 2 * error / flat))


def detail(picture: Image.Image, reference: Image.Image) -> float:
    """Whether each region has as much sharp edge in each direction. A blur has none, and a mosaic the wrong kind."""
    ours, theirs = _directions(picture), _directions(reference)
    steady = 1e-3 * ours.size  # Two pictures with no edges at all are alike.
    return float((np.minimum(ours, theirs).sum() + steady) / (np.maximum(ours, theirs).sum() + steady))


def best_shift(picture: Image.Image, reference: Image.Image) -> tuple[float, float]:
    """The move right and down, as shares of the sides, that makes the picture's colours most like the reference's."""
    cells, reach = _SEARCH_CELLS, round(MAX_SHIFT * _SEARCH_CELLS)
    ours = np.pad(_oklab(picture, cells), ((reach, reach), (reach, reach), (0, 0)), mode="edge")
    theirs = _oklab(reference, cells)

    def error(move: tuple[int, ...]) -> tuple[float, int]:
        left, top = reach - move[0], reach - move[1]
        squares = float(np.square(ours[top : top + cells, left : left + cells] - theirs).sum())
        return round(squares, 6), abs(move[0]) + abs(move[1])  # Of equal moves, the shortest.

    right, down = min(itertools.product(range(-reach, reach + 1), repeat=2), key=error)
    return right / cells, down / cells


def shifted(picture: Image.Image, right: float, down: float) -> Image.Image:
    """The picture moved by these shares of its sides. Its outermost pixels fill the gap."""
    rows = np.clip(np.arange(picture.height) - round(down * picture.height), 0, picture.height - 1)
    columns = np.clip(np.arange(picture.width) - round(right * picture.width), 0, picture.width - 1)
    return Image.fromarray(np.asarray(picture).take(rows, axis=0).take(columns, axis=1))


def _directions(image: Image.Image) -> Grid:
    """For each region and direction, the square root of the amount of edge that a slight blur would remove."""
    small = image.resize((_DETAIL_SIDE, _DETAIL_SIDE), Image.Resampling.BILINEAR)
    sharp, soft = (np.gradient(np.asarray(i) / 255, axis=(0, 1)) for i in (small, small.filter(ImageFilter.BoxBlur(3))))
    strength = np.sqrt((sharp[0] ** 2 + sharp[1] ** 2).sum(-1)) - np.sqrt((soft[0] ** 2 + soft[1] ** 2).sum(-1))
    doubled_angle = np.arctan2((2 * sharp[0] * sharp[1]).sum(-1), (sharp[1] ** 2 - sharp[0] ** 2).sum(-1))
    nearest = np.round(doubled_angle / (2 * np.pi) * _DIRECTIONS) % _DIRECTIONS
    strength = np.clip(strength - _UNSEEN / 2, 0, 0.1).astype(np.float32)
    planes = (Image.fromarray(strength * (nearest == direction)) for direction in range(_DIRECTIONS))
    regions = [plane.resize((_DETAIL_CELLS, _DETAIL_CELLS), Image.Resampling.BILINEAR) for plane in planes]
    amounts: Grid = np.sqrt(np.array(regions, np.float64))
    return amounts


def _oklab(image: Image.Image, cells: int) -> Grid:
    rgb = np.asarray(image.resize((cells, cells), Image.Resampling.BILINEAR), np.float64) / 255
    grid: Grid = oklab(linear_light(rgb)) * _HUE_GAIN
    return grid


def _edges(grid: Grid) -> Grid:
    down, across = np.gradient(grid, axis=(0, 1))
    strength: Grid = np.sqrt((down**2 + across**2).sum(axis=-1, keepdims=True))
    return strength


def _agreement(ours: Grid, theirs: Grid) -> float:
    """SSIM's contrast and structure factor over the whole grid, from -1 to 1."""
    ours, theirs = ours - ours.mean(axis=(0, 1)), theirs - theirs.mean(axis=(0, 1))
    steady = (_UNSEEN / 8) ** 2
    return float((2 * (ours * theirs).mean() + steady) / (np.square(ours).mean() + np.square(theirs).mean() + steady))
