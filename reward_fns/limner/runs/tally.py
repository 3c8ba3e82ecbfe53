"""Sums over the samples of a step, which add up over several steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limner.core import Label, Sample, Score
from limner.runs.appearance import Appearance, Evidence, GroupLook

RATES = ("rejected", "repaired", "truncated", "unscored")
EPISODE_METRICS = ("first_turn_reward", "last_turn_reward", "unchanged", "revision_gain")
FIGURES = ("reward_mean", "group_spread", "flat_groups", "sameness", *RATES, *EPISODE_METRICS)
NO_SPREAD = 2 / 1024
"""Rewards that lie this close together differ by rounding alone."""


@dataclass(slots=True)
class Mean:
    total: float = 0.0
    squares: float = 0.0
    count: int = 0

    @classmethod
    def of_share(cls, hits: int, count: int) -> "Mean":
        return cls(hits, hits, count)

    def add(self, value: float) -> None:
        self.total += value
        self.squares += value * value
        self.count += 1

    def __add__(self, other: "Mean") -> "Mean":
        return Mean(self.total + other.total, self.squares + other.squares, self.count + other.count)

    @property
    def value(self) -> float:
        return self.total / self.count if self.count else 0.0

    @property
    def deviation(self) -> float:
        """The population standard deviation."""
        return math.sqrt(max(0.0, self.squares / self.count - self.value**2)) if self.count else 0.0


class Category(NamedTuple):
    """A sample's value of the field that its task groups by."""

    field: str
    value: str


class Counted(NamedTuple):
    """What a tally takes of a sample."""

    task: str
    category: Category | None
    sample: Sample
    score: Score
    appearance: Appearance | None


class Similarity(NamedTuple):
    """Mean cosines between two pictures of different categories, and of the same one."""

    evidence: Evidence
    across: float
    within: float
    samples: int


@dataclass
class Tally:
    step: int = 0
    samples: int = 0
    overall: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """The FIGURES other than `sameness`, and `flat_reward`, `group_reward` and `episode_gain`."""
    by_task: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    by_category: defaultdict[Category, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """The reward, as in `by_task`."""
    terms: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    spreads: defaultdict[str, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """Each term's standard deviation within a group, averaged over groups."""
    weighted: set[str] = field(default_factory=set)
    rejections: Counter[str] = field(default_factory=Counter)
    """By `rejection_reason`."""
    drawn: Counter[Category] = field(default_factory=Counter)
    """The samples that reached the gates."""
    gated: Counter[tuple[str, Category]] = field(default_factory=Counter)
    """By gate and category."""
    vectors: dict[tuple[Evidence, Category], tuple[NDArray[np.float32], int]] = field(default_factory=dict)
    """By evidence and category, the sum and number of the samples' unit vectors."""
    looks: list[GroupLook] = field(default_factory=list)
    """One for each group. They are not pooled."""

    @cached_property
    def figures(self) -> dict[str, float]:
        """Those of FIGURES that there was something to measure on. Ask only once the tally is whole."""
        found = {name: mean.value for name in FIGURES if (mean := self.overall.get(name)) and mean.count}
        similarity = self.similarity()
        return found | ({"sameness": similarity.across} if similarity else {})

    def add_vectors(self, key: tuple[Evidence, Category], total: NDArray[np.float32], count: int) -> None:
        before, seen = self.vectors.get(key, (None, 0))
        if before is None or before.shape != total.shape:  # A run that changes its embedder starts the sum again.
            self.vectors[key] = total, count
        else:
            self.vectors[key] = before + total, seen + count

    def similarity(self) -> Similarity | None:
        """By the evidence that most samples had. None until two categories have two pictures each."""
        counts = Counter[tuple[Evidence, int]]()
        for (evidence, _), (total, count) in self.vectors.items():
            counts[evidence, len(total)] += count
        if not counts:
            return None
        ((best, samples),) = counts.most_common(1)
        categories = [entry for (evidence, _), entry in self.vectors.items() if (evidence, len(entry[0])) == best]
        if sum(count > 1 for _, count in categories) < 2:
            return None
        # The square of a sum of unit vectors is the sum of their cosines, pair by pair.
        sums = np.array([total for total, _ in categories], np.float64)
        same_category, same_pairs = float((sums**2).sum()), sum(count**2 for _, count in categories)
        across = (float((sums.sum(0) ** 2).sum()) - same_category) / (samples**2 - same_pairs)
        return Similarity(best[0], across, (same_category - samples) / (same_pairs - samples), samples)


def pooled(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.samples += tally.samples
        for part in ("overall", "by_task", "by_category", "terms", "spreads"):
            ours = getattr(result, part)
            for name, mean in getattr(tally, part).items():
                ours[name] += mean
        result.weighted |= tally.weighted
        result.rejections.update(tally.rejections)
        result.drawn.update(tally.drawn)
        result.gated.update(tally.gated)
        for key, (total, count) in tally.vectors.items():
            result.add_vectors(key, total, count)
    return result


def category_of(label: Label, group_by: str | None) -> Category | None:
    return Category(group_by, str(label[group_by])) if group_by and label.get(group_by) else None


def was_truncated(sample: Sample, score: Score) -> bool:
    """The host said so, or the reply itself shows it."""
    return sample.truncated or score.truncated


def rejection_reason(score: Score) -> str | None:
    """The kind of a rejection in a few words, such as `no drawing` or `gate ink`. None for any other status."""
    if score.status != "rejected":
        return None
    return f"gate {score.gate}" if score.gate else score.cause or "other"


class StepSamples:
    """The samples of one step so far, by group."""

    def __init__(self) -> None:
        self._counts = Tally()
        self._rewards: defaultdict[int, list[float]] = defaultdict(list)
        self._terms: defaultdict[str, defaultdict[int, Mean]] = defaultdict(lambda: defaultdict(Mean))
        self._single_turns = Mean()
        self._looks: dict[int, tuple[GroupLook, int]] = {}

    def add(self, group: int, counted: Counted) -> None:
        task, category, sample, score, appearance = counted
        counts = self._counts
        counts.samples += 1
        counts.overall["rejected"].add(score.status == "rejected")
        counts.overall["unscored"].add(score.status == "unscored")
        counts.overall["truncated"].add(was_truncated(sample, score))
        if reason := rejection_reason(score):
            counts.rejections[reason] += 1
        if score.reward is None:
            return
        counts.overall["reward_mean"].add(score.reward)
        counts.by_task[task].add(score.reward)
        if category:
            counts.by_category[category].add(score.reward)
        self._rewards[group].append(score.reward)
        if turns := [reward for reward in score.turn_rewards if reward is not None]:
            self._add_episode(sample, score, turns)
        elif score.medium:
            self._single_turns.add(score.reward)
        if not score.terms:
            return
        for name, value in score.terms.items():
            self._terms[name][group].add(value)
        counts.overall["repaired"].add(bool(score.repairs))
        counts.weighted.update(score.weights)
        if appearance:
            self._add_look(group, sample, appearance.vector)
        if category:
            counts.drawn[category] += 1
            if score.gate:
                counts.gated[score.gate, category] += 1
            if appearance:
                counts.add_vectors((appearance.evidence, category), appearance.vector, 1)

    def _add_look(self, group: int, sample: Sample, vector: NDArray[np.float32]) -> None:
        look, count = self._looks.get(group) or (GroupLook(_short_fields(sample.label), vector.astype(np.float16)), 0)
        if look.vector.shape == vector.shape:
            mean = (look.vector.astype(np.float32) * count + vector) / (count + 1)
            self._looks[group] = GroupLook(look.fields, mean.astype(np.float16)), count + 1

    def looks(self) -> list[GroupLook]:
        ordered = sorted(self._looks.values(), key=lambda entry: sorted(entry[0].fields.items()))
        return [look for look, _ in ordered]

    def _add_episode(self, sample: Sample, score: Score, turns: list[float]) -> None:
        overall = self._counts.overall
        overall["first_turn_reward"].add(turns[0])
        overall["last_turn_reward"].add(turns[-1])
        if len(turns) > 1:
            overall["unchanged"].add(score.unchanged)
            overall["episode_gain"].add(turns[-1] - turns[0])
            if sample.earlier and sample.earlier[0].score.cause in (None, "gate"):
                overall["revision_gain"].add(turns[-1] - turns[0])

    def tally(self) -> Tally:
        tally = pooled([self._counts])
        if "first_turn_reward" in tally.overall:
            # Among episodes, a drawing with one turn is an episode that was cut off there.
            tally.overall["first_turn_reward"] += self._single_turns
            tally.overall["last_turn_reward"] += self._single_turns
        for rewards in self._rewards.values():
            mean = sum(rewards) / len(rewards)
            tally.overall["group_reward"].add(mean)
            if len(rewards) > 1:
                flat = max(rewards) - min(rewards) <= NO_SPREAD
                tally.overall["group_spread"].add(math.dist(rewards, [mean] * len(rewards)) / math.sqrt(len(rewards)))
                tally.overall["flat_groups"].add(flat)
                if flat:
                    tally.overall["flat_reward"].add(rewards[0])
        for name, groups in self._terms.items():
            for values in groups.values():
                tally.terms[name] += values
                if values.count > 1:
                    tally.spreads[name].add(values.deviation)
        return tally


def _short_fields(label: Label) -> dict[str, str]:
    return {name: str(value) for name, value in label.items() if isinstance(value, str | int) and len(str(value)) <= 40}
