"""Pass rates."""

import math


def pass_at(k: int, attempts: int, passes: int) -> float:
    """The chance that k of the attempts, drawn without replacement, include a pass."""
    return 1 - math.comb(attempts - passes, k) / math.comb(attempts, k)
