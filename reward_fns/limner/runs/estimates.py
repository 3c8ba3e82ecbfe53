"""Pass rates and intervals. Prompts are the independent unit, and not samples."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, pstdev, stdev
from typing import Literal, NamedTuple, get_args

MIN_SPREAD = 0.02
"""The least standard deviation of a prompt's rewards from which a policy learns much."""
PASS = 0.5
"""The least reward that is a pass, unless the user gives another."""

Verdict = Literal["useful", "too hard", "too easy"]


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


def share(by_prompt: Iterable[Sequence[float]]) -> Estimate | None:
    """Where all the prompts agree, their spread says nothing, so the interval is at least as wide as Wilson's."""
    from scipy.stats import binomtest

    by_prompt = list(by_prompt)
    if (found := estimate(by_prompt)) is None:
        return None
    count = sum(map(len, by_prompt))
    least = binomtest(round(found.mean * count), count).proportion_ci(method="wilson")
    low, high = found.interval or least
    return found._replace(interval=(max(0.0, float(min(low, least.low))), min(1.0, float(max(high, least.high)))))


class Lesson(NamedTuple):
    """What one prompt's rewards teach. A policy learns only from the differences between them."""

    mean: float | None
    spread: float | None
    verdict: Verdict | None
    """None with fewer than two rewards."""


def lesson(rewards: Iterable[float | None], threshold: float = PASS) -> Lesson:
    scored = [reward for reward in rewards if reward is not None]
    if len(scored) < 2:
        return Lesson(scored[0] if scored else None, None, None)
    mean, spread = fmean(scored), pstdev(scored)
    return Lesson(mean, spread, "useful" if spread >= MIN_SPREAD else "too hard" if mean < threshold else "too easy")


def count_verdicts(lessons: Iterable[Lesson]) -> dict[Verdict, int]:
    verdicts = [each.verdict for each in lessons]
    return {verdict: verdicts.count(verdict) for verdict in get_args(Verdict)}


def pass_at(k: int, attempts: int, passes: int) -> float:
    """The chance that k of the attempts, drawn without replacement, include a pass."""
    return 1 - math.comb(attempts - passes, k) / math.comb(attempts, k)
