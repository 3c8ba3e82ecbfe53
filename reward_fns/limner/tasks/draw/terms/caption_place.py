"""Is each thing where the caption puts it?"""

import numpy as np

from limner.core import Attempt, Reading
from limner.terms.gate import smoothstep

from ..claims import claims_of
from ..claims.types import Place
from ..finder import scene_of
from ..finder.figure import union
from ..finder.scene import Scene
from .readings import NOTHING_ASKED, ClaimTerm, joined

_DIRECTIONS = {"left of": (0, -1), "right of": (0, 1), "above": (-1, 0), "below": (1, 0)}
"""Down and across."""
NOT_FOUND = {"on": 0.6, "beside": 0.3}
"""What a place earns if both things were not found apart. Things that touch are often taken for one."""


class CaptionPlace(ClaimTerm):
    """The step from one thing's centre to the other's must point the asked way, and be long beside their sizes."""

    async def measure(self, attempt: Attempt) -> Reading:
        claims = claims_of(attempt.sample.label)
        if not claims.places:
            return NOTHING_ASKED
        scene = await scene_of(attempt)
        return joined([_read(scene, place, f"asked that {claims.in_words(place)}") for place in claims.places])


def _read(scene: Scene, place: Place, asked: str) -> Reading:
    pair = scene.instances[place.thing], scene.instances[place.other]
    if not all(pair):
        return Reading(NOT_FOUND.get(place.side, 0.1), f"{asked}, but did not find both")
    ours, theirs = (np.argwhere(union(instances)) for instances in pair)
    step, spread = ours.mean(axis=0) - theirs.mean(axis=0), ours.std(axis=0) + theirs.std(axis=0)

    def towards(side: str, strictness: float = 1) -> float:
        direction = np.array(_DIRECTIONS[side])
        along = float(step @ direction)
        apart = along / float(spread @ np.abs(direction) + 1)
        straight = along / (float(np.hypot(*step)) + 1e-6)
        return smoothstep(apart, 0, 0.8 * strictness) * smoothstep(straight, 0.25 * strictness, 0.65 * strictness)

    if place.side == "on":  # On top of it, or within its outline as a pizza is on a plate.
        within = 1 - smoothstep(float((np.abs(step) / (spread + 1)).max()), 0.4, 0.9)
        value = max(towards("above", strictness=0.3), within)
    else:
        value = max(map(towards, ("left of", "right of") if place.side == "beside" else (place.side,)))
    seen = max(_DIRECTIONS, key=towards)
    note = f"{asked}, saw " + (f"it {seen} that" if towards(seen) > 0.3 else "them in one place")
    return Reading(1 - value if place.negated else value, note)
