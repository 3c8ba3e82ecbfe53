"""Finding the asked things in a picture: each piece and area is named from the patch tokens under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limner.core import Polygon, Vector

from ..claims.types import Claims, Thing
from .colours import colour_match
from .figure import SIDE, Figure, Mask, is_near, patch_shares, pieces_of, union
from .vocabulary import GROUNDS, OTHERS, SHAPES, Vocabulary, drawn

RIVALS = OTHERS + SHAPES + GROUNDS
SYNONYM = 0.93
"""A rival whose phrase is this close to the thing's is another word for it."""
ALIKE = 0.012
"""A piece is one more of a thing if it reads within this cosine of the best piece, or clearly as the thing."""
TWIN_ALIKE = 0.06
"""The same for a piece of like size and colours. The embedder puts most of what it knows into one of several copies."""


@dataclass(frozen=True)
class Naming:
    """How much one region reads as one name."""

    lead: float
    """The cosine to the name, less the mean cosine to the rivals."""
    margin: float
    """The same, less the cosine to the nearest rival."""
    rival: str
    over_shapes: float
    """The same, less the cosine to the nearest bare shape."""


@dataclass(frozen=True, eq=False)
class Found:
    """One asked thing in one picture."""

    thing: Thing
    instances: list[Mask]
    """Empty if no region of its own was found."""
    vector: Vector
    """Of the instances together, or else of the whole picture."""
    in_region: Naming
    in_whole: Naming

    @cached_property
    def mask(self) -> Mask:
        return union(self.instances)

    @property
    def outlines(self) -> list[Polygon]:
        return [_outline(instance) for instance in self.instances]


@dataclass(frozen=True, eq=False)
class Scene:
    claims: Claims
    figure: Figure
    things: list[Found]
    """One for each of the claims' things."""
    vector: Vector
    """Of the asked things together."""
    whole: Vector
    writing: Vector
    """Each patch's chance of holding writing."""
    writing_vector: Vector
    vocabulary: Vocabulary

    def cosine(self, phrase: str, vector: Vector | None = None) -> float:
        return float(self.vocabulary[phrase] @ (self.vector if vector is None else vector))


def find_scene(
    claims: Claims, figure: Figure, pool: Callable[[Vector], Vector], writing: Vector, vocabulary: Vocabulary
) -> Scene:
    namer = _Namer(claims, pool, writing, vocabulary)
    by_name = namer.share_out(figure)
    for base in {claims.things[place.other].name for place in claims.places if place.side == "on"}:
        by_name[base] = namer.on_the_ground(base, by_name.get(base, []), figure)
    instances = _among_namesakes(claims.things, by_name, figure)
    everything = np.ones((SIDE, SIDE), bool)
    masks = [
        everything if thing.is_scenery or not own else union(own)
        for thing, own in zip(claims.things, instances, strict=True)
    ]
    asked = [
        mask
        for thing, own, mask in zip(claims.things, instances, masks, strict=True)
        if thing.least and (own or thing.is_scenery)
    ]
    *vectors, together, whole = namer.vectors([*masks, union(asked) if asked else everything, everything])
    things = [
        Found(thing, own, vector, namer.naming(thing, vector), namer.naming(thing, whole))
        for thing, own, vector in zip(claims.things, instances, vectors, strict=True)
    ]
    writing_vector = pool(writing[None])[0] if claims.writing else whole
    return Scene(claims, figure, things, together, whole, writing, writing_vector, vocabulary)


class _Namer:
    def __init__(
        self, claims: Claims, pool: Callable[[Vector], Vector], writing: Vector, vocabulary: Vocabulary
    ) -> None:
        self._pool, self._unwritten = pool, (1 - writing) ** 2
        self._things = {thing.name: thing for thing in reversed(claims.things) if not thing.is_scenery}
        self._names = list(dict.fromkeys(thing.name for thing in claims.things))
        self._asked = np.stack([vocabulary[drawn(name)] for name in self._names])
        self._rivals = np.stack([vocabulary[drawn(name)] for name in RIVALS])
        is_mentioned = np.array([any(rival in name.split() for name in self._names) for rival in RIVALS])
        self._is_rival = ~is_mentioned & ((self._asked @ self._rivals.T).max(axis=0) < SYNONYM)

    def vectors(self, masks: list[Mask]) -> Vector:
        """Embedders read, so writing has no share in any region."""
        return self._pool(patch_shares(masks) * self._unwritten)

    def naming(self, thing: Thing, vector: Vector) -> Naming:
        own, others = float(self._asked[self._names.index(thing.name)] @ vector), self._rivals @ vector
        margins = np.where(self._is_rival, own - others, 1)
        over_shapes = float(margins[len(OTHERS) : len(OTHERS + SHAPES)].min())
        return Naming(own - float(others.mean()), float(margins.min()), RIVALS[margins.argmin()], over_shapes)

    def share_out(self, figure: Figure) -> dict[str, list[Mask]]:
        """The instances of each name."""
        if not (figure.pieces and self._things):
            return {}
        pieces = self._split(figure)
        asked, rivals = self._cosines(pieces)
        sizes = np.array([piece.sum() for piece in pieces])
        result: dict[str, list[Mask]] = {}
        for column, name in enumerate(self._names):
            own = np.flatnonzero(asked.argmax(axis=1) == column)
            if name not in self._things or not len(own):
                continue
            cosines, margins = asked[own, column], asked[own, column] - rivals[own]
            # A small piece is named less surely, and is more often a sun or a cloud that nobody asked for.
            best = ((cosines + margins) / 2 + 0.015 * np.log(sizes[own])).argmax()
            is_twin = np.array([_are_twins(figure, pieces[index], pieces[own[best]]) for index in own])
            behind = np.minimum(cosines[best] - cosines, min(margins[best], 0.01) - margins)
            is_instance = (behind < np.where(is_twin, TWIN_ALIKE, ALIKE)) & (sizes[own] >= 0.15 * sizes[own[best]])
            instances = [pieces[index] for index in own[is_instance]]
            if not self._things[name].is_counted and self._things[name].most == 1:
                instances = self._with_loose_parts(
                    column, pieces[own[best]], [pieces[index] for index in own[~is_twin]], instances
                )
            result[name] = instances
        return result

    def _with_loose_parts(self, column: int, best: Mask, others: list[Mask], instances: list[Mask]) -> list[Mask]:
        """A flower's leaf may stand apart from it. It belongs to the flower if the two together read no worse."""
        near = [piece for piece in others if is_near(piece, best)]
        if not near:
            return instances
        joined = union([best, *near])
        alone, together = self._cosines([best, joined])[0][:, column]
        return (
            [joined, *(each for each in instances if not (each & joined).any())]
            if together > alone - 0.005
            else instances
        )

    def on_the_ground(self, name: str, instances: list[Mask], figure: Figure) -> list[Mask]:
        """What another thing stands on may run from side to side, and so be taken for backdrop."""
        if len(figure.grounds) < 2:
            return instances
        candidates = [instances] * bool(instances) + [[ground] for ground in figure.grounds]
        cosines = self.vectors([union(candidate) for candidate in candidates]) @ self._asked[self._names.index(name)]
        return candidates[int(cosines.argmax())]

    def _cosines(self, masks: list[Mask]) -> tuple[Vector, Vector]:
        """For each mask, its cosine to each asked name that can have a region, and to the nearest rival."""
        vectors = self.vectors(masks)
        has_region = np.array([name in self._things for name in self._names])
        return np.where(has_region, vectors @ self._asked.T, -1), (vectors @ self._rivals[self._is_rival].T).max(axis=1)

    def _split(self, figure: Figure) -> list[Mask]:
        """The figure's pieces, with any that holds two of the asked things cut between them."""
        if len(self._things) < 2:
            return figure.pieces
        votes = self._cosines(figure.areas)[0].argmax(axis=1)
        by_name = [
            union([area for area, vote in zip(figure.areas, votes, strict=True) if vote == column])
            for column in range(len(self._names))
        ]
        pieces = []
        for piece in figure.pieces:
            parts = {
                column: piece & mask
                for column, mask in enumerate(by_name)
                if (piece & mask).sum() >= 0.04 * piece.sum()
            }
            if len(parts) > 1:
                asked, _ = self._cosines(list(parts.values()))
                parts = {
                    column: part
                    for (column, part), row in zip(parts.items(), asked, strict=True)
                    if row[column] - np.delete(row, column).max() > 0.01
                }
            pieces += [each for part in parts.values() for each in pieces_of(part)] if len(parts) > 1 else [piece]
        return pieces or figure.pieces


def _are_twins(figure: Figure, piece: Mask, other: Mask) -> bool:
    if not 0.6 < piece.sum() / other.sum() < 1.67:
        return False
    ours, theirs = (
        np.bincount((figure.rgb[mask & figure.painted] >> 6) @ [16, 4, 1], minlength=64) for mask in (piece, other)
    )
    return bool(np.minimum(ours / max(ours.sum(), 1), theirs / max(theirs.sum(), 1)).sum() > 0.65)


def _among_namesakes(things: Sequence[Thing], by_name: dict[str, list[Mask]], figure: Figure) -> list[list[Mask]]:
    """Each thing's instances. In "a red apple and a green apple", an instance goes to the colour that it has."""
    shared: list[list[Mask]] = [[] for _ in things]
    for name, instances in by_name.items():
        namesakes = [index for index, thing in enumerate(things) if thing.name == name]
        for instance in instances:

            def suits(index: int, instance: Mask = instance) -> float:
                match = colour_match(figure, instance, things[index].colours) if things[index].colours else 0.5
                return match - 0.3 * (len(shared[index]) >= things[index].least)

            shared[max(namesakes, key=suits) if len(namesakes) > 1 else namesakes[0]].append(instance)
    return shared


def _outline(mask: Mask) -> Polygon:
    """The mask's furthest point in each of 16 directions."""
    points = (np.argwhere(mask[::2, ::2])[:, ::-1] * 2 + 1) / SIDE
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    corners = points[(points @ np.stack([np.cos(angles), np.sin(angles)])).argmax(axis=0)] if len(points) else []
    return list(dict.fromkeys((round(float(x), 3), round(float(y), 3)) for x, y in corners))
