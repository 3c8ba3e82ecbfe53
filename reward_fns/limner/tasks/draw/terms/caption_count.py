"""Are there as many of each thing as the caption says?"""

from limner.core import Reading
from limner.terms.gate import smoothstep

from ..finder.scene import Found, Scene
from .base import SceneTerm, joined
from .caption_subject import recognition


class CaptionCount(SceneTerm):
    """1 for the right number, and less the further it is off. "A cat" is one cat, but is held to that less strictly."""

    def read(self, scene: Scene) -> Reading:
        counted = [found for found in scene.things if found.thing.most is not None or found.thing.is_counted]
        readings = [_read(found, scene) for found in counted if not found.thing.is_scenery]
        return joined(readings)


def _read(found: Found, scene: Scene) -> Reading:
    thing = found.thing
    if not thing.least:
        value = 1 - smoothstep(recognition(found, scene), 0.3, 0.7)
        return Reading(value, f"asked no {thing.name}, saw {'none' if value > 0.5 else 'one'}")
    sizes = [int(instance.sum()) for instance in found.instances]
    if thing.is_counted:
        count = len(sizes)
        off = max(thing.least - count, 0 if thing.most is None else count - thing.most, 0)
        value = 0.25 / off if off else 1.0
    else:
        count = sum(size >= 0.6 * max(sizes) for size in sizes)  # A cat's loose tail is no second cat.
        value = max(count, 1) ** -0.7  # The term `subject` has already charged for one that is missing.
    return Reading(value, f"asked {thing.count} x {thing.name}, saw {count}")
