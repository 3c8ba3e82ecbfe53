"""Whether the reward has fallen from its best. Groups are the unit, since their samples share a prompt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from limner.runs.tally import Mean, Tally

MIN_GROUPS = 12
LASTING_GROUPS = 24
STEEP_SHARE, LASTING_SHARE = 0.15, 0.2
"""How far below its best the reward must be: now, or on average ever since."""
SHORT_ERRORS, LONG_ERRORS = 5, 3.6
"""The standard errors by which the reward must lie below its best short stretch, or its best long one. A run has
many short stretches, so the best of them is more often luck."""


class Stretch(NamedTuple):
    """Consecutive steps, and the mean reward of their groups."""

    first: int
    last: int
    reward: Mean

    @classmethod
    def of(cls, backwards: Sequence[Tally]) -> "Stretch":
        return cls(backwards[-1].step, backwards[0].step, sum(map(_group_reward, backwards), Mean()))

    @property
    def at_least(self) -> float:
        """What the mean is fairly sure to exceed, so that a few lucky groups do not pass for the best."""
        return self.reward.value - 2 * self.reward.deviation / math.sqrt(self.reward.count)


class Peak(NamedTuple):
    """The best stretches so far. The short one shows a steep fall soon, and the long one a small fall that lasts."""

    short: Stretch | None = None
    long: Stretch | None = None

    def after(self, latest: Sequence[Tally], longer: Sequence[Tally]) -> "Peak":
        """Both begin with the newest step."""
        return Peak(_better(self.short, Stretch.of(latest)), _better(self.long, Stretch.of(longer)))

    def fallen_from(self, now: Mean, longer: Sequence[Tally]) -> Stretch | None:
        """The best steps, if the reward is clearly below them."""
        best = self.short or self.long
        if best is None or not now.count:
            return None
        if now.count >= MIN_GROUPS and _is_below(now, best.reward, SHORT_ERRORS, STEEP_SHARE):
            return best
        for stretch, errors in (self.short, SHORT_ERRORS), (self.long, LONG_ERRORS):
            # One good run of prompts does not end a lasting fall, but a recovery does.
            if stretch and now.value < stretch.reward.value * (1 - LASTING_SHARE / 2):
                since = sum((_group_reward(tally) for tally in longer if tally.step > stretch.last), Mean())
                if since.count >= LASTING_GROUPS and _is_below(since, stretch.reward, errors, LASTING_SHARE):
                    return best
        return None


def _group_reward(tally: Tally) -> Mean:
    return tally.overall.get("group_reward", Mean())


def _better(best: Stretch | None, new: Stretch) -> Stretch | None:
    return new if new.reward.count >= MIN_GROUPS and (best is None or new.at_least >= best.at_least) else best


def _is_below(low: Mean, high: Mean, errors: float, share: float) -> bool:
    freedom = low.count + high.count - 2
    variance = (low.count * low.deviation**2 + high.count * high.deviation**2) / freedom
    error = math.sqrt(variance * (1 / low.count + 1 / high.count))
    errors *= 1 + errors**2 / (4 * freedom)  # Student's t, nearly: few groups say little of their own deviation.
    return high.value - low.value >= max(0.03, share * high.value, errors * error)
