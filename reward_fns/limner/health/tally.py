"""Sums over the samples of a step, which add up over several steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limner.core import Sample, Score
from limner.health.similarity import Evidence, Look

EVENTS = ("rejected", "repaired", "truncated", "unscored")
NO_SPREAD = 2 / 1024
"""Rewards that lie this close together differ by rounding alone."""


@dataclass(slots=True)
class Mean:
    total: float = 0.0
    count: int = 0

    def add(self, total: float, count: int = 1) -> None:
        self.total += total
        self.count += count

    @property
    def value(self) -> float:
        return self.total / self.count if self.count else 0.0


class Likeness(NamedTuple):
    """Mean cosines between two pictures asked for in different styles, and in the same style."""

    evidence: Evidence
    across: float
    within: float
    samples: int


@dataclass
class Tally:
    samples: int = 0
    overall: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """Each of EVENTS, with `reward_mean`, `group_spread`, `flat_groups` and `flat_reward`."""
    terms: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    spreads: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """Each term's standard deviation within a group, averaged over groups."""
    weighted: set[str] = field(default_factory=set)
    drawn: Counter[str] = field(default_factory=Counter)
    """By style, the samples that came before the gates."""
    gated: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By gate and style."""
    looks: dict[tuple[Evidence, str], tuple[NDArray[np.float32], int]] = field(default_factory=dict)
    """By style, the sum and number of unit vectors."""

    def add_look(self, key: tuple[Evidence, str], total: NDArray[np.float32], count: int) -> None:
        before, seen = self.looks.get(key, (None, 0))
        self.looks[key] = (total, count) if before is None else (before + total, seen + count)

    def likeness(self) -> Likeness | None:
        """By the evidence that most samples had. None until two styles have two pictures each."""
        counts = Counter[Evidence]()
        for (evidence, _), (_, count) in self.looks.items():
            counts[evidence] += count
        if not counts:
            return None
        ((best, samples),) = counts.most_common(1)
        styles = [entry for (evidence, _), entry in self.looks.items() if evidence == best]
        if sum(count > 1 for _, count in styles) < 2:
            return None
        # The square of a sum of unit vectors is the sum of their cosines, pair by pair.
        sums = np.array([total for total, _ in styles], np.float64)
        same_style, same_pairs = float((sums**2).sum()), sum(count**2 for _, count in styles)
        across = (float((sums.sum(0) ** 2).sum()) - same_style) / (samples**2 - same_pairs)
        return Likeness(best, across, (same_style - samples) / (same_pairs - samples), samples)


def pooled(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.samples += tally.samples
        for ours, theirs in (
            (result.overall, tally.overall),
            (result.terms, tally.terms),
            (result.spreads, tally.spreads),
        ):
            for name, mean in theirs.items():
                ours[name].add(mean.total, mean.count)
        result.weighted |= tally.weighted
        result.drawn.update(tally.drawn)
        result.gated.update(tally.gated)
        for key, (total, count) in tally.looks.items():
            result.add_look(key, total, count)
    return result


def style_of(sample: Sample) -> str:
    return str(sample.label.get("style") or "")


def was_truncated(sample: Sample, score: Score) -> bool:
    """Some hosts do not say, but the sketch extractor recognises a reply that was cut off."""
    return sample.truncated or (score.status == "rejected" and (score.reason or "").startswith("truncated"))


class OpenStep:
    """A step that may still get samples."""

    def __init__(self) -> None:
        self._counts = Tally()
        self._rewards: defaultdict[int, list[float]] = defaultdict(list)
        self._terms: defaultdict[int, list[dict[str, float]]] = defaultdict(list)

    def add(self, group: int, sample: Sample, score: Score, look: Look | None) -> None:
        counts, style = self._counts, style_of(sample)
        counts.samples += 1
        counts.overall["rejected"].add(score.status == "rejected")
        counts.overall["unscored"].add(score.status == "unscored")
        counts.overall["truncated"].add(was_truncated(sample, score))
        if score.reward is None:
            return
        self._rewards[group].append(score.reward)
        if not score.terms:
            return
        self._terms[group].append(score.terms)
        counts.overall["repaired"].add(bool(score.repairs))
        counts.weighted.update(score.weights)
        if style:
            counts.drawn[style] += 1
            if score.gate:
                counts.gated[score.gate, style] += 1
            if look:
                counts.add_look((look.evidence, style), look.vector, 1)

    def tally(self) -> Tally:
        tally = pooled([self._counts])
        for rewards in self._rewards.values():
            tally.overall["reward_mean"].add(sum(rewards), len(rewards))
            if len(rewards) > 1:
                flat = max(rewards) - min(rewards) <= NO_SPREAD
                tally.overall["group_spread"].add(_deviation(rewards))
                tally.overall["flat_groups"].add(flat)
                if flat:
                    tally.overall["flat_reward"].add(rewards[0])
        for group in self._terms.values():
            for name in dict.fromkeys(name for terms in group for name in terms):
                values = [terms[name] for terms in group if name in terms]
                tally.terms[name].add(sum(values), len(values))
                if len(values) > 1:
                    tally.spreads[name].add(_deviation(values))
        return tally


def _deviation(values: list[float]) -> float:
    return math.dist(values, [sum(values) / len(values)] * len(values)) / math.sqrt(len(values))
