"""Telling what is drawn from its backdrop, and cutting it into areas of like colour. It reads pixels alone, so it works
for any medium, and no id or group in the source can mislead it."""

from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

T = TypeVar("T", bound=np.generic)
Mask = NDArray[np.bool_]
Numbers = NDArray[np.int32]

SIDE = 224
GRID = 14
"""The embedder's patches along each side."""
MAX_AREAS = 20
MAX_PIECES = 14

_EDGE = 9
"""Neighbouring pixels belong to one area if no channel differs by more than this, out of 255."""
_GROUND_BORDER = 0.14
"""An area or a colour that takes this share of the border is backdrop."""
_FRAME = 24
"""How far in from the border a frame may reach, in pixels."""
_EIGHT_WAYS = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Figure:
    rgb: NDArray[np.uint8]
    painted: Mask
    """Whatever is not of the backdrop's colour."""
    pieces: list[Mask]
    """Parts of the drawing that stand apart, with their holes filled, largest first."""
    regions: Numbers
    """A number for each stretch of like colour, and 0 on the edges between them."""

    def areas(self) -> list[Mask]:
        """The pieces again, cut along their edges."""
        return _areas(self.regions, self.pieces)


def find_figure(image: Image.Image) -> Figure:
    rgb = np.asarray(image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BOX))
    regions, count = ndimage.label(~edges(rgb))
    painted = ~_backdrop(rgb, regions, count)
    pieces = pieces_of(_without_clutter(painted))
    if pieces and pieces[0].mean() > 0.8:
        pieces = pieces_of(_inside_frame(painted, regions, count)) or pieces
    return Figure(rgb, painted, pieces, regions)


def union(masks: list[Mask]) -> Mask:
    return reduce(np.logical_or, masks, np.zeros((SIDE, SIDE), bool))


def patch_shares(masks: list[Mask]) -> NDArray[np.float32]:
    """For each mask, its share of each of the embedder's patches."""
    cell = SIDE // GRID
    rows = np.stack(masks).reshape(len(masks), GRID, cell, SIDE).sum(axis=2, dtype=np.int16)
    return np.asarray(rows.reshape(len(masks), GRID * GRID, cell).sum(axis=2) / cell**2, np.float32)


def pieces_of(mask: Mask) -> list[Mask]:
    """Strokes that nearly touch are one piece. A small part joins a large one that is near, or is dropped."""
    grown = _with_holes_filled(spread(mask, 3))
    numbers, count = ndimage.label(grown)
    sizes, boxes = np.bincount(numbers.ravel())[1:], ndimage.find_objects(numbers)
    owners = np.zeros(count + 1, np.int32)
    large: list[int] = []
    for index in np.argsort(-sizes, kind="stable")[:200]:
        is_small = sizes[index] < 0.22 * sizes[large[0]] if large else False
        hosts = [
            other
            for other in large
            if _overlap(boxes[index], boxes[other], 7 if is_small else 0) > (0 if is_small else 0.5)
        ]
        if hosts:
            owners[index + 1] = hosts[0] + 1
        elif len(large) < MAX_PIECES and sizes[index] >= max(100, 0.02 * sizes.max()):
            large.append(int(index))
            owners[index + 1] = index + 1
    owned = owners.take(numbers) * (~spread(~grown, 3) | mask)
    return [owned == index + 1 for index in large]


def spread(mask: Mask, size: int) -> Mask:
    """`ndimage.maximum_filter` for a mask, in a tenth of its time."""
    padded = np.zeros(np.add(mask.shape, size - 1), bool)
    padded[size // 2 : size // 2 + SIDE, size // 2 : size // 2 + SIDE] = mask
    rows = reduce(np.logical_or, (padded[shift : shift + SIDE] for shift in range(size)))
    return reduce(np.logical_or, (rows[:, shift : shift + SIDE] for shift in range(size)))


def _with_holes_filled(mask: Mask) -> Mask:
    gaps, count = ndimage.label(~mask)
    is_hole = np.bincount(ring(gaps), minlength=count + 1) == 0
    return np.asarray(mask | is_hole.take(gaps))


def _overlap(box: tuple[slice, slice], other: tuple[slice, slice], margin: int) -> float:
    """The share of a box that lies within another, or within a margin around it."""
    share = 1.0
    for ours, theirs in zip(box, other, strict=True):
        common = min(ours.stop, theirs.stop + margin) - max(ours.start, theirs.start - margin)
        share *= max(common, 0) / (ours.stop - ours.start)
    return share


def edges(rgb: NDArray[np.uint8]) -> Mask:
    values = rgb.transpose(2, 0, 1).astype(np.int16, order="C")
    across, down = (np.abs(np.diff(values, axis=axis)).max(axis=0) > _EDGE for axis in (2, 1))
    found = np.zeros(rgb.shape[:2], bool)
    found[:, :-1] |= across
    found[:, 1:] |= across
    found[:-1] |= down
    found[1:] |= down
    return found


def ring(values: NDArray[T], inset: int = 0) -> NDArray[T]:
    """The values along the border, or so many pixels inside it."""
    inner = values[inset : SIDE - inset, inset : SIDE - inset]
    return np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])


def _backdrop(rgb: NDArray[np.uint8], regions: Numbers, count: int) -> Mask:
    """Areas that run along the border or all round the picture, and other areas of the border's main colours."""
    sizes = np.bincount(regions.ravel(), minlength=count + 1)
    is_ground = np.bincount(ring(regions), minlength=count + 1) >= _GROUND_BORDER * 4 * SIDE
    for inset in range(4, _FRAME, 4):  # A frame, and the paper inside it.
        is_ground |= np.bincount(ring(regions, inset), minlength=count + 1) >= 0.8 * 4 * (SIDE - 2 * inset)
    for number, (rows, columns) in enumerate(ndimage.find_objects(regions), 1):
        is_ground[number] |= columns.stop - columns.start == SIDE and rows.stop - rows.start < SIDE // 2
    is_ground[0] = False
    ground = is_ground.take(regions)
    levels = (rgb >> 3).astype(np.int32)
    colours = (levels[..., 0] << 10) | (levels[..., 1] << 5) | levels[..., 2]
    is_common = np.bincount(ring(colours), minlength=1 << 15) >= _GROUND_BORDER * 4 * SIDE
    is_common |= np.bincount(colours[ground], minlength=1 << 15) >= 0.3 * max(sizes[is_ground].sum(), SIDE**2 / 4)
    return np.asarray(spread(ground, 3) | is_common.take(colours))


def _inside_frame(painted: Mask, regions: Numbers, count: int) -> Mask:
    """What is left without a frame, and without the areas that run along the frame's inner side."""
    is_ground = np.bincount(ring(regions, _FRAME), minlength=count + 1) >= _GROUND_BORDER * 4 * (SIDE - 2 * _FRAME)
    is_ground[0] = False
    inside = (painted & ~spread(is_ground.take(regions), 5))[_FRAME:-_FRAME, _FRAME:-_FRAME]
    return np.pad(inside, _FRAME)


def _without_clutter(painted: Mask) -> Mask:
    """Without frames, many dots, and thin lines that reach the border, such as hatching and horizons."""
    numbers, count = ndimage.label(painted, _EIGHT_WAYS)
    sizes = np.bincount(numbers.ravel())
    reaches_border = np.bincount(ring(numbers), minlength=count + 1) > 0
    inner = np.bincount(numbers[_FRAME:-_FRAME, _FRAME:-_FRAME].ravel(), minlength=count + 1)
    is_dropped = np.zeros(count + 1, bool)
    for number, box in enumerate(ndimage.find_objects(numbers), 1):
        is_dropped[number] = not inner[number] and max(side.stop - side.start for side in box) > 0.75 * SIDE
    is_dot = sizes < max(60, 0.02 * sizes[1:].max(initial=0))
    if is_dot.sum() > 30:
        is_dropped |= is_dot
    thick = spread(~spread(~painted, 4), 6)
    return np.asarray(painted & ~is_dropped.take(numbers) & (thick | ~reaches_border.take(numbers)))


def _areas(regions: Numbers, pieces: list[Mask]) -> list[Mask]:
    """The largest regions within the pieces. Each takes the edges and the small regions that are nearest to it."""
    mask = union(pieces)
    sizes = np.bincount(regions[mask], minlength=1)
    sizes[0] = 0
    kept = [number for number in np.argsort(-sizes, kind="stable")[:MAX_AREAS] if sizes[number] >= 40]
    if not kept:
        return pieces
    seeds = np.isin(regions, kept) & mask
    nearest = regions[tuple(ndimage.distance_transform_edt(~seeds, return_distances=False, return_indices=True))]
    areas = ((nearest == number) & piece for number in kept for piece in pieces)
    return [area for area in areas if np.count_nonzero(area) >= 40][: 2 * MAX_AREAS]
