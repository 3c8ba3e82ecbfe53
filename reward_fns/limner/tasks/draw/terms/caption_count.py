"""Are there as many of each thing as the caption says?"""

from dataclasses import replace

from limner.core import Attempt, Reading

from ..calibration import calibration
from ..claims import claims_of
from ..claims.types import Thing
from ..finder import scene_of
from ..finder.figure import Figure, Mask
from ..finder.scene import are_twins, outline
from ..wording import counted, one_and_several
from .readings import NOTHING_ASKED, ClaimTerm, joined

OFF_BY_ONE = 0.25
UNCONFIRMED = 0.8
"""The most that a count earns if the pieces do not show it, as when things touch or fill the picture."""


class CaptionCount(ClaimTerm):
    """It counts a thing's separate pieces. If they are not as many as asked, the embedder may still see the number."""

    async def measure(self, attempt: Attempt) -> Reading:
        things = claims_of(attempt.sample.label).things
        if not any(thing.count and thing.separate for thing in things):
            return NOTHING_ASKED
        scene = await scene_of(attempt)
        readings, outlines = [], {}
        separate = [thing for thing in things if thing.separate and thing.is_wanted]
        may_hide_copies = all(thing.count == 1 for thing in separate) and len(scene.figure.pieces) > 1
        for thing, instances in zip(things, scene.instances, strict=True):
            if instances:
                outlines[" ".join([*thing.colours, thing.name])] = [outline(instance) for instance in instances]
            if thing.count and thing.separate:
                seen = _counted(thing, instances, scene.figure)
                may_repeat = seen == 1 and may_hide_copies and thing is separate[0]
                readings.append(
                    await (_repeats(thing, attempt) if may_repeat else _read(thing, thing.count, seen, attempt))
                )
        return replace(joined(readings), outlines=outlines)


def _counted(thing: Thing, instances: list[Mask], figure: Figure) -> int:
    """Where one is asked for, only copies of the largest piece count: a cat's loose tail is no second cat."""
    if thing.count != 1 or not instances:
        return len(instances)
    largest = max(instances, key=lambda instance: int(instance.sum()))
    return sum(instance is largest or are_twins(figure, instance, largest) for instance in instances)


async def _repeats(thing: Thing, attempt: Attempt) -> Reading:
    """Copies in a busy picture may not come apart as like pieces, but the embedder sees them."""
    embedding = await attempt.tools.patch_embedding(attempt.require_picture())
    one, four = await attempt.tools.patch_texts(one_and_several(thing))
    sure = calibration().constants.repeated(float((four - one) @ embedding))
    return Reading(1 - (1 - OFF_BY_ONE) * sure, f"asked 1 x {thing.name}, saw {'several' if sure > 0.5 else 1}")


async def _read(thing: Thing, asked: int, seen: int, attempt: Attempt) -> Reading:
    note = f"asked {asked} x {thing.name}, saw {seen}"
    if seen == asked or (asked == 1 and not seen):
        return Reading(1.0 if seen else UNCONFIRMED, note)
    embedding = await attempt.tools.patch_embedding(attempt.require_picture())
    rivals = {max(seen, 1), asked - 1, asked + 1} - {0, asked}
    own, *others = await attempt.tools.patch_texts([counted(thing.name, count) for count in (asked, *sorted(rivals))])
    sure = calibration().constants.number(float(own @ embedding) - max(float(other @ embedding) for other in others))
    low, high = (seen**-0.7, 1.0) if asked == 1 else (OFF_BY_ONE / abs(seen - asked), UNCONFIRMED)
    return Reading(low + (high - low) * sure, f"{note} pieces, but it looks like {asked}" if sure > 0.5 else note)
