"""Four operations of `scipy.ndimage` on small masks, with the same results.

Importing scipy takes as long as embedding a picture, and nothing else in the eye's reward needs it.
"""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def label(mask: Mask) -> NDArray[np.intp]:
    """Areas that are connected through the sides of pixels, numbered from 1 in reading order. The rest is 0."""
    starts = mask.copy()
    starts[:, 1:] &= ~mask[:, :-1]
    runs = np.cumsum(starts).reshape(mask.shape) * mask
    touching = mask[:-1] & mask[1:] & (starts[:-1] | starts[1:])
    upper, lower = runs[:-1][touching], runs[1:][touching]
    first = np.arange(runs.max() + 1)  # For each run of pixels, the first that it is known to be connected to.
    while (first[upper] != first[lower]).any():
        np.minimum.at(first, np.maximum(first[upper], first[lower]), np.minimum(first[upper], first[lower]))
        while (first[first] != first).any():
            first = first[first]
    labels: NDArray[np.intp] = np.unique(first, return_inverse=True)[1][runs]
    return labels


def fill_holes(mask: Mask) -> Mask:
    return np.asarray(label(~np.pad(mask, 1))[1:-1, 1:-1] != 1)


def erode(mask: Mask) -> Mask:
    padded = np.pad(mask, 1)
    return mask & padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]


def distance_to(mask: Mask) -> NDArray[np.float64]:
    """From each pixel to the nearest one of a mask that is not empty."""
    rows, columns = (np.arange(side, dtype=np.int32) for side in mask.shape)
    marked = np.where(mask, rows[:, None], np.int32(sum(mask.shape) * 2))
    below = np.minimum.accumulate(marked[::-1])[::-1] - rows[:, None]
    above = rows[:, None] - np.maximum.accumulate(np.where(mask, marked, -marked))
    within_column = np.minimum(below, above) ** 2
    squares = (within_column[:, :, None] + (columns[:, None] - columns) ** 2).min(axis=1)
    return np.asarray(np.sqrt(squares, dtype=np.float64))
