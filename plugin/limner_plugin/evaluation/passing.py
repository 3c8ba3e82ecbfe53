"""Pass rates and intervals."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev


def pass_at(k: int, attempts: int, passes: int) -> float:
    """The chance that k of the attempts, drawn without replacement, include a pass."""
    return 1 - math.comb(attempts - passes, k) / math.comb(attempts, k)


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """The 95% interval of the mean of independent values, such as the means of prompts. None for fewer than two."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    reach = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - reach, fmean(values) + reach
