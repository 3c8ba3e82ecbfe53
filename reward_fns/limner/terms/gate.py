"""What the gates share: a slope in place of a cliff."""

import math
from typing import Self

from pydantic import model_validator

from limner.core import Reading, Term


def logistic(x: float) -> float:
    return 0.5 + 0.5 * math.tanh(x / 2)


def smoothstep(x: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and level at both ends."""
    t = min(max((x - low) / (high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


class Gate(Term):
    """Rejects a measure under `reject_below`. From there to `clear_at` it caps the reward, less and less.

    Poor samples so keep their order, and a grey level here or there never moves a reward far.
    """

    reject_below: float
    clear_at: float

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.reject_below >= self.clear_at:
            raise ValueError(f"reject_below ({self.reject_below}) must be less than clear_at ({self.clear_at})")
        return self

    def reading(self, measure: float, note: str, value: float | None = None) -> Reading:
        """`value` is what a weight pays for. The default is the measure itself."""
        reject = measure < self.reject_below
        # The cap starts a little above zero, or the poorest samples would all tie at the task's floor.
        cap = 0.1 + 0.9 * smoothstep(measure, self.reject_below, self.clear_at)
        capped = not reject and measure < self.clear_at
        return Reading(measure if value is None else value, note, reject, cap if capped else None)
