"""Is there more than one plain shape?"""

import asyncio
import re
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from limner.core import Attempt, Label, Reading, Term
from limner.terms.gate import smoothstep
from limner.terms.pixels import SIDE, Pixels, pixels_of

from ..claims import caption_of, claims_of

_ON_OUTLINE = 3.5
"""Pixels."""
_FAINTEST_EDGE = 0.01
"""The steps of a gradient are smaller."""
_MARGIN = SIDE // 12
"""A backdrop may stop this far short of the border."""
_ASKS_FOR_BACKDROP = re.compile(r"\b(?:gradient|ombr[eé]|blank|solid colou?r|plain colou?r)\b", re.I)


class PlainShape(Term):
    """The share of the edges that lie inside the convex outline of them all. Near 0, the reward is capped at 0.1.

    An embedder takes a red disc for an apple. The cap applies only if a claim names a thing that is no shape. It also
    takes a purple fill for a purple forest, so a bare backdrop is capped under any caption that does not ask for one.
    """

    stage: ClassVar[int] = 0

    def check(self, label: Label) -> None:
        claims_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        points = await asyncio.to_thread(_edge_points, await pixels_of(attempt.require_picture()))
        things = claims_of(attempt.sample.label).things
        is_bare = not ((points >= _MARGIN) & (points < SIDE - _MARGIN)).all(axis=1).any()
        may_be_bare = _ASKS_FOR_BACKDROP.search(caption_of(attempt.sample.label)) or any(t.is_a_shape for t in things)
        if is_bare and not may_be_bare:
            return Reading(0.0, "saw only a backdrop", cap=0.1)
        share = await asyncio.to_thread(_inner_share, points)
        needs_more = any(thing.separate and thing.is_wanted and not thing.is_a_shape for thing in things)
        clear = smoothstep(share, 0.02, 0.1) if needs_more else 1
        note = f"{share:.0%} of the edges lie inside one convex outline"
        return Reading(share, note, cap=0.1 + 0.9 * clear if clear < 1 else None)


def _edge_points(pixels: Pixels) -> NDArray[np.intp]:
    dx, dy = pixels.slopes
    contrast = np.sqrt((dx * dx + dy * dy).max(axis=0))
    return np.argwhere(contrast > np.clip(0.3 * contrast.max(), _FAINTEST_EDGE, 0.07))  # A wash has no strong edge.


def _inner_share(points: NDArray[np.intp]) -> float:
    from scipy.spatial import ConvexHull

    # Leave out a horizon: rows with an edge nearly all the way to both sides of the canvas.
    rows = [set(points[side, 0]) for side in (points[:, 1] < 4, points[:, 1] >= SIDE - 5)]
    if 0 < len(horizon := rows[0] & rows[1]) <= 6:
        points = points[[row not in horizon for row in points[:, 0]]]
    if len(points) < 8:
        return 0.0
    sides = ConvexHull(points, qhull_options="QJ").equations  # QJ accepts points that lie in one line.
    distances = np.einsum("sa,ap->sp", sides[:, :2], points.T.astype(float, order="C")) + sides[:, 2:]
    return float((distances.max(axis=0) < -_ON_OUTLINE).mean())
