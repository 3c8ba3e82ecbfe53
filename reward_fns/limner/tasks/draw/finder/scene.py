"""Finding the asked things in a picture: each piece and area is named from the patch tokens under it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from limner.core import Polygon, Vector

from ..calibration import calibration
from ..claims.types import Thing
from ..claims.words import listed
from .colours import colour_match
from .figure import SIDE, Figure, Mask, patch_shares, pieces_of, union

RIVALS = listed("""
cat, dog, fox, bear, rabbit, mouse, horse, pig, cow, bird, duck, fish, frog, dinosaur, insect, person, face, robot,
tree, flower, apple, cake, cup, bottle, house, tower, car, truck, boat, rocket, chair, lamp, hat, key, clock, mountain,
sun, cloud, moon, star, bush, tool, book, circle, ball, square, triangle, blob, geometric shape, scribble,
empty background, shadow on the ground, patch of grass, striped pattern
""")
"""What a region may be instead of the thing that was asked for."""
SMALLEST_INSTANCE = 0.15
"""As a share of the best piece's size."""
SMALLEST_CUT = 0.04
"""A piece is not cut for a thing that would get a smaller share of it."""


@dataclass(frozen=True, eq=False)
class Scene:
    figure: Figure
    instances: list[list[Mask]]
    """For each of the claims' things, its regions. None are looked for unless it is separate and wanted."""


def find_scene(
    things: Sequence[Thing], figure: Figure, pool: Callable[[Vector], Vector], phrases: Mapping[str, Vector]
) -> Scene:
    """`phrases` has a vector for each thing's name and each rival."""
    sought = {number: thing for number, thing in enumerate(things) if thing.separate and thing.is_wanted}
    names = list(dict.fromkeys(thing.name for thing in sought.values()))
    by_name = _Namer(names, pool, phrases).share_out(figure) if names and figure.pieces else {}
    instances: list[list[Mask]] = [[] for _ in things]
    for name, regions in by_name.items():
        namesakes = [number for number, thing in sought.items() if thing.name == name]
        if len(namesakes) == 1:
            instances[namesakes[0]] = regions
            continue
        for region in regions:
            fits = [_fit(things[number], instances[number], region, figure) for number in namesakes]
            instances[namesakes[int(np.argmax(fits))]].append(region)
    return Scene(figure, instances)


def _fit(thing: Thing, taken: list[Mask], region: Mask, figure: Figure) -> float:
    """In "a red apple and a green apple", an apple goes to the colour that it has, or to one that lacks any."""
    has_enough = len(taken) >= (thing.count or 1)
    return (colour_match(figure, region, thing.colours) if thing.colours else 0.5) - 0.3 * has_enough


class _Namer:
    def __init__(self, names: list[str], pool: Callable[[Vector], Vector], phrases: Mapping[str, Vector]) -> None:
        self._names, self._pool, self._constants = names, pool, calibration().constants
        self._asked = np.stack([phrases[name] for name in names])
        rivals = np.stack([phrases[rival] for rival in RIVALS if all(rival not in name.split() for name in names)])
        self._rivals = rivals[_dots(self._asked, rivals).max(axis=0) < self._constants.synonym]

    def share_out(self, figure: Figure) -> dict[str, list[Mask]]:
        """The instances of each name."""
        constants = self._constants
        pieces = self._split(figure)
        asked, rivals = self._cosines(pieces)
        all_sizes = np.array([piece.sum() for piece in pieces])
        instances = {}
        for column, name in enumerate(self._names):
            own = np.flatnonzero(asked.argmax(axis=1) == column)
            if not len(own):
                continue
            cosines, sizes = asked[own, column], all_sizes[own]
            margins = cosines - rivals[own]
            confidence = (cosines + margins) / 2
            best = (confidence + constants.size_weight * np.log(sizes)).argmax()
            behind = np.minimum(cosines[best] - cosines, min(margins[best], constants.clear_margin) - margins)
            is_twin = np.array(
                [index == own[best] or are_twins(figure, pieces[index], pieces[own[best]]) for index in own]
            )
            is_alike = behind < np.where(is_twin, constants.twin_alike, constants.alike)
            instances[name] = [pieces[index] for index in own[is_alike & (sizes >= SMALLEST_INSTANCE * sizes[best])]]
        return instances

    def _cosines(self, masks: list[Mask]) -> tuple[Vector, Vector]:
        """For each mask, its cosine to each asked name, and to the nearest rival."""
        vectors = self._pool(patch_shares(masks))
        return _dots(vectors, self._asked), _dots(vectors, self._rivals).max(axis=1, initial=-1)

    def _split(self, figure: Figure) -> list[Mask]:
        """The figure's pieces, with any that holds two of the asked things cut between them."""
        if len(self._names) < 2 or not (areas := figure.areas()):
            return figure.pieces
        votes = self._cosines(areas)[0].argmax(axis=1)
        by_name = [
            union([area for area, vote in zip(areas, votes, strict=True) if vote == column])
            for column in range(len(self._names))
        ]
        pieces = []
        for piece in figure.pieces:
            parts = {column: piece & mask for column, mask in enumerate(by_name)}
            least = SMALLEST_CUT * np.count_nonzero(piece)
            parts = {column: part for column, part in parts.items() if np.count_nonzero(part) >= least}
            sure = [part for column, part in parts.items() if len(parts) > 1 and self._is_surely(column, part)]
            pieces += [each for part in sure for each in pieces_of(part)] if len(sure) > 1 else [piece]
        return pieces or figure.pieces

    def _is_surely(self, column: int, part: Mask) -> bool:
        (cosines,), _ = self._cosines([part])
        return bool(cosines[column] - np.delete(cosines, column).max() > self._constants.clear_margin)


def _dots(rows: Vector, others: Vector) -> Vector:
    """`rows @ others.T` on this thread. With `@`, OpenBLAS wakes a thread on every core, and they spin afterwards."""
    return np.asarray(np.einsum("rw,ow->ro", rows, others))


def are_twins(figure: Figure, piece: Mask, other: Mask) -> bool:
    """Whether two pieces are of like size and colours."""
    if not 0.6 < piece.sum() / other.sum() < 1 / 0.6:
        return False
    ours, theirs = (
        np.bincount((figure.rgb[mask & figure.painted] >> 6) @ [16, 4, 1], minlength=64) for mask in (piece, other)
    )
    return bool(np.minimum(ours / max(ours.sum(), 1), theirs / max(theirs.sum(), 1)).sum() > 0.65)


def outline(mask: Mask) -> Polygon:
    """The mask's furthest point in each of 16 directions."""
    points = (np.argwhere(mask[::2, ::2])[:, ::-1] * 2 + 1) / SIDE
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    corners = points[(points @ np.stack([np.cos(angles), np.sin(angles)])).argmax(axis=0)] if len(points) else []
    return list(dict.fromkeys((round(float(x), 3), round(float(y), 3)) for x, y in corners))
