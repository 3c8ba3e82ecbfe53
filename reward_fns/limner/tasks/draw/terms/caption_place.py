"""Is each thing where the caption puts it?"""

import numpy as np

from limner.core import Reading
from limner.terms.gate import smoothstep

from ..claims.types import Relation
from ..finder.scene import Scene
from .base import SceneTerm, joined

_DIRECTIONS = {"left of": (0, -1), "right of": (0, 1), "above": (-1, 0), "below": (1, 0)}
"""Down and across."""


class CaptionPlace(SceneTerm):
    """The step from one thing's centre to the other's must point the asked way, and be long beside their sizes."""

    def read(self, scene: Scene) -> Reading:
        return joined([_read(scene, place) for place in scene.claims.places if scene.claims.has_outlines(place)])


def _read(scene: Scene, place: Relation) -> Reading:
    pair = scene.things[place.thing], scene.things[place.other]
    asked = f"asked {pair[0].thing.name} {place.side} {pair[1].thing.name}"
    if not all(found.instances for found in pair):
        # What a thing stands on is often the ground, which has no outline. `subject` charges for a missing thing.
        return Reading(float(place.side == "on"), f"{asked}, but did not find both")
    ours, theirs = (np.argwhere(found.mask) for found in pair)
    step, spread = ours.mean(axis=0) - theirs.mean(axis=0), ours.std(axis=0) + theirs.std(axis=0)

    def towards(side: str, strictness: float = 1) -> float:
        direction = np.array(_DIRECTIONS[side])
        along = float(step @ direction)
        apart = along / float(spread @ np.abs(direction) + 1)
        straight = along / (float(np.hypot(*step)) + 1e-6)
        return smoothstep(apart, 0, 0.8 * strictness) * smoothstep(straight, 0.25 * strictness, 0.65 * strictness)

    if place.side == "on":  # On top of it, or in front of it as a beetle is on a leaf.
        in_front = 1 - smoothstep(float((np.abs(step) / (spread + 1)).max()), 0.7, 1.3)
        value = 0.5 + 0.5 * max(towards("above", strictness=0.3), in_front)
    else:
        value = max(map(towards, ("left of", "right of") if place.side == "beside" else (place.side,)))
    seen = max(_DIRECTIONS, key=towards)
    return Reading(value, f"{asked}, saw " + (f"it {seen} that" if towards(seen) > 0.3 else "them in one place"))
