"""How alike two pictures are, from 0 to 1. Both are squeezed to one square, so their sizes need not agree."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grid = NDArray[np.float64]

_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
_HUE_GAIN = np.array([1.0, 2.0, 2.0])
_UNSEEN = 0.02
"""About the least difference in Oklab that can be seen."""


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


def _oklab(image: Image.Image, cells: int) -> Grid:
    rgb = np.asarray(image.resize((cells, cells), Image.Resampling.BILINEAR), np.float64) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    grid: Grid = np.cbrt(linear @ _TO_CONES.T) @ _TO_OKLAB.T * _HUE_GAIN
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
