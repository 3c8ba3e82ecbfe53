"""Are there as many of each thing as the caption says?"""

from limner.core import Reading
from limner.terms.gate import smoothstep

from ..finder.scene import Found, Scene
from .base import NOTHING_ASKED, SceneTerm, weakest_and_mean
from .caption_subject import recognition


class CaptionCount(SceneTerm):
    """1 for the right number, and less the further it is off. "A cat" is one cat, though it is held to that less strictly."""

    def read(self, scene: Scene) -> Reading:
        counted = [found for found in scene.things if found.thing.most is not None or found.thing.is_counted]
        counted = [found for found in counted if not found.thing.is_scenery]
        if not counted:
            return NOTHING_ASKED
        seen = [_count(found) for found in counted]
        notes = [
            f"asked {each.thing.count} x {each.thing.name}, saw {count}"
            for each, count in zip(counted, seen, strict=True)
        ]
        return Reading(weakest_and_mean(list(map(_value, counted, seen))), "; ".join(notes))


def _count(found: Found) -> int:
    if not found.thing.least:
        return len(found.instances) * (recognition(found) > 0.5)
    sizes = [instance.sum() for instance in found.instances]
    least_share = 0 if found.thing.is_counted else 0.6  # A cat's loose tail is no second cat.
    return sum(bool(size >= least_share * max(sizes)) for size in sizes)


def _value(found: Found, count: int) -> float:
    thing = found.thing
    if not thing.least:
        return 1 - smoothstep(recognition(found), 0.3, 0.7)
    if not thing.is_counted:
        return 1 / max(count, 1) ** 0.7  # The term `subject` has already charged for one that is missing.
    off = max(thing.least - count, 0 if thing.most is None else count - thing.most, 0)
    return 0.35 / off if off else 1.0
