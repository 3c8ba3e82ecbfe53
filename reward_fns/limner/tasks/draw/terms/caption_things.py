"""Is each named thing there, and each forbidden thing not?"""

from functools import cache
from itertools import product

import numpy as np

from limner.core import Attempt, Reading, Vector

from ..calibration import calibration
from ..claims import claims_of
from ..finder.figure import GRID
from ..wording import with_and_without
from .readings import NOTHING_ASKED, ClaimTerm, joined

UNSEEN_PART = 0.4
"""What a part or a setting earns if it is not seen. The embedder often misses a plain one, such as a branch."""


class CaptionThings(ClaimTerm):
    """The evidence for a thing is the mean of its name's lead in the best window on the picture, and of how much better
    the picture fits a phrase with the thing than one without.

    A caption's only thing is left to `subject`, unless asked words could stand in for it.
    """

    async def measure(self, attempt: Attempt) -> Reading:
        claims, tools, picture = claims_of(attempt.sample.label), attempt.tools, attempt.require_picture()
        things = list({thing.name: thing for thing in claims.things}.values())
        if not things or (len(things) == 1 and things[0].is_wanted and not claims.writing):
            return NOTHING_ASKED
        fitted, windows = calibration(), _windows()
        if claims.writing:
            windows = windows * (1 - fitted.writing_chances(await tools.patches(picture))) ** 2
        pool = await tools.region_pool(picture)
        regions = await tools.on_one_core(lambda: pool(windows))
        supports = [claims.things[place.other] for place in claims.places if place.side == "on"]
        readings = []
        for thing in things:
            alone, *contrast = await tools.patch_texts(with_and_without(thing, claims))
            evidence = float((regions @ alone).max()) - fitted.baseline(alone)
            if contrast:
                evidence = (evidence + float(regions[0] @ (contrast[0] - contrast[1]))) / 2
            is_faint = thing.is_wanted and (not thing.separate or thing in supports)
            sure = (fitted.constants.part_present if is_faint else fitted.constants.present)(evidence)
            seen = f"saw the {thing.name}" if sure > 0.5 else f"saw no {thing.name}"
            paid = UNSEEN_PART + (1 - UNSEEN_PART) * sure if is_faint else sure
            readings.append(Reading(paid, seen) if thing.is_wanted else Reading(1 - sure, f"asked for none, {seen}"))
        return joined(readings)


@cache
def _windows() -> Vector:
    """The whole picture first, then squares of 8 and of 5 patches."""
    squares = [(side, *corner) for side in (GRID, 8, 5) for corner in product(range(0, GRID - side + 1, 3), repeat=2)]
    windows = np.zeros((len(squares), GRID, GRID), np.float32)
    for window, (side, top, left) in zip(windows, squares, strict=True):
        window[top : top + side, left : left + side] = 1
    return windows.reshape(len(squares), -1)
