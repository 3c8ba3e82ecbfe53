"""Pass rates and intervals. Prompts are the independent unit, and not samples."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    mean: float
    interval: tuple[float, float] | None
    """At 95%. None for a single prompt."""
    prompts: int

    @property
    def could_be_zero(self) -> bool:
        return self.interval is None or self.interval[0] <= 0 <= self.interval[1]


def estimate(by_prompt: Iterable[Sequence[float]]) -> Estimate | None:
    """The mean of all the values, given for each prompt. None if there are none."""
    from scipy.special import stdtrit

    prompts = [values for values in by_prompt if values]
    if not prompts:
        return None
    mean = fmean(value for values in prompts for value in values)
    if len(prompts) == 1:
        return Estimate(mean, None, 1)
    # A prompt pulls the mean away in proportion to its number of values.
    usual_count = fmean(map(len, prompts))
    pulls = [(fmean(values) - mean) * len(values) / usual_count for values in prompts]
    reach = float(stdtrit(len(prompts) - 1, 0.975)) * stdev(pulls) / math.sqrt(len(prompts))
    return Estimate(mean, (mean - reach, mean + reach), len(prompts))


def pass_at(k: int, attempts: int, passes: int) -> float:
    """The chance that k of the attempts, drawn without replacement, include a pass."""
    return 1 - math.comb(attempts - passes, k) / math.comb(attempts, k)
