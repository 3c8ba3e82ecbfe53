"""Is it one eye, the right way up, with its iris inside its opening?"""

import math

from pydantic import Field

from limner.core import Attempt, Reading
from limner.terms.gate import smoothstep

from ..finder.found import FoundEye
from .base import EyeTerm

ONE_PART = 0.08
"""What an opening or an iris earns alone, so that a policy can find them one at a time."""


class Parts(EyeTerm):
    """The product of one factor for each way in which an eye can be broken. It also caps the reward."""

    lowest_cap: float = Field(default=0.2, ge=0, le=1)
    """The cap at a value of 0. It rises evenly to 1."""

    async def measure(self, attempt: Attempt) -> Reading:
        eye = await self.eye(attempt)
        if eye.shape.is_whole:
            factors = _factors(eye)
            value = ONE_PART + (1 - ONE_PART) * math.prod(factors.values())
            faults = [fault for fault in sorted(factors, key=factors.__getitem__) if factors[fault] < 0.95]
            note = "; ".join(faults) or "one upright eye, with its iris inside its opening"
        elif eye.shape.openings or eye.shape.irises:
            value, note = ONE_PART, "an opening with no iris" if eye.shape.openings else "an iris with no opening"
        else:
            value, note = 0.0, "found no opening and no iris"
        cap = self.lowest_cap + (1 - self.lowest_cap) * value
        return Reading(value, note, cap=cap if cap < 0.999 else None, outlines=eye.shape.outlines)


def _factors(eye: FoundEye) -> dict[str, float]:
    """From 0 to 1, by what the note says if it is low."""
    shape = eye.shape
    turn = max(("upside down", "sideways"), key=eye.turns.__getitem__)
    slanted = smoothstep(shape.tilt, 24, 44) * smoothstep(shape.elongation, 1.2, 1.5)
    white = float((shape.opening & ~shape.iris).sum() / shape.opening.sum())
    pupil = float(shape.pupil.sum() / shape.iris.sum())
    return {
        f"{max(len(shape.openings), len(shape.irises))} eyes or irises": 1 - smoothstep(shape.rival, 0.15, 0.5),
        f"looks {turn}": smoothstep(eye.turns["upright"], 0.15, 0.55),
        f"tilted by {shape.tilt:.0f} degrees": 1 - slanted,
        f"{1 - shape.iris_inside:.0%} of the iris lies outside the opening": smoothstep(shape.iris_inside, 0.45, 0.82),
        f"the eye spans only {shape.width:.0%} of the canvas": smoothstep(shape.width, 0, 0.45),
        "hardly any white": smoothstep(white, 0, 0.25),
        "no pupil": 0.6 + 0.4 * smoothstep(pupil, 0, 0.03),
    }
