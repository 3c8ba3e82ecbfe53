"""A run's figures, and the differences between two runs. Prompts are the independent unit, and not samples."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from limner.health.history import RECENT
from limner.health.tally import rejection_reason
from limner.runs.log import Record, read_settings
from limner.runs.timeline import Timeline
from limner_plugin.evaluation import journal
from limner_plugin.evaluation.passing import interval
from limner_plugin.hosts.samples import EVALUATION_KEY
from limner_plugin.training.state import State


class Reported(NamedTuple):
    """What a report needs of one sample."""

    prompt: str
    """Equal for the same question in any run."""
    brief: str
    name: str
    step: int
    is_training: bool
    reward: float | None
    terms: dict[str, float]
    rejection: str | None
    picture: str | None
    settings: str | None


class Estimate(NamedTuple):
    mean: float
    interval: tuple[float, float] | None
    """At 95%. None for a single prompt."""
    prompts: int

    @property
    def could_be_zero(self) -> bool:
        return self.interval is None or self.interval[0] <= 0 <= self.interval[1]


Measure = Callable[[Reported], float | None]


@dataclass(frozen=True)
class Results:
    folder: Path
    name: str
    model: str | None
    entries: list[Reported]
    """Those that the figures are made of."""
    scope: str
    """Which ones they are, in words."""
    training: dict[int, list[Reported]]
    """By step. Empty unless the run has several training steps."""
    rewards: frozenset[str]
    """A digest of each reward that scored the entries."""

    def estimate(self, measure: Measure) -> Estimate | None:
        return _estimate(list(_prompt_means(self.entries, measure).values()))

    def rejected(self, reason: str | None = None) -> Estimate | None:
        """Where all the prompts agree, their spread says nothing, so it is at least as wide as Wilson's interval."""
        from scipy.stats import binomtest

        measure = is_rejected(reason)
        found = self.estimate(measure)
        if found is None:
            return None
        flags = [flag for flag in map(measure, self.entries) if flag is not None]
        least = binomtest(int(sum(flags)), len(flags)).proportion_ci(method="wilson")
        low, high = found.interval or least
        return found._replace(interval=(min(low, least.low), max(high, least.high)))


def is_rejected(reason: str | None) -> Measure:
    """For one reason, or for any."""
    return lambda entry: None if entry.reward is None else bool(entry.rejection and reason in (None, entry.rejection))


def difference(results: Results, baseline: Results, measure: Measure) -> Estimate | None:
    """Paired by prompt. None if they share none."""
    ours, theirs = (_prompt_means(each.entries, measure) for each in (results, baseline))
    return _estimate([mean - theirs[prompt] for prompt, mean in ours.items() if prompt in theirs])


def entry_of(record: Record, step: int) -> Reported:
    sample, score = record.sample, record.score
    label = {key: value for key, value in sample.label.items() if key not in ("task", "medium", EVALUATION_KEY)}
    asked = sample.messages[-1]["content"] if sample.messages else sample.prompt
    brief = label.get("brief") or label.get("caption")
    prompt = json.dumps([record.task, label, "" if brief else asked], sort_keys=True, default=str)
    words = str(brief or asked.strip() or ", ".join(map(str, label.values())) or record.task)
    is_training = sample.purpose == "train"
    return Reported(
        prompt,
        words[:300],
        sample.name,
        step,
        is_training,
        score.reward,
        score.terms,
        rejection_reason(score),
        record.picture,
        record.settings,
    )


def read_results(folder: Path, name: str) -> Results:
    timeline = Timeline(folder)
    placed = [(entry_of(stored.record, place.step), place) for stored, place in timeline.follow()]
    return results_of(folder, name, [entry for entry, place in placed if not timeline.steps.is_replaced(place)])


def results_of(folder: Path, name: str, entries: list[Reported]) -> Results:
    """A training run's figures are those of its last steps."""
    evaluation, state = journal.read_settings(folder), _state(folder)
    training: dict[int, list[Reported]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.step):
        if entry.is_training:
            training[entry.step].append(entry)
    scope = "all its samples"
    if len(training) < 2 or not (state or any(not entry.name for entry in training[min(training)])):
        training = {}  # Files that were scored by name are no training, though they are counted in steps.
    else:
        last: list[Reported] = []
        for step in list(training)[: -1 - max(1, len(training) // 4) : -1]:
            last = training[step] + last if len(last) < RECENT else last
        entries, scope = last, f"its last training steps, {last[0].step} to {last[-1].step}"
    settings = [read_settings(folder, each) for each in {entry.settings for entry in entries}]
    model = evaluation["the model"] if evaluation else state and f"{state.model}, in training"
    rewards = frozenset(each.reward for each in settings if each)
    return Results(folder, name, model or None, entries, scope, dict(training), rewards)


def by_prompt(entries: Iterable[Reported]) -> dict[str, list[Reported]]:
    """In the order of their names, which says nothing of their rewards."""
    groups = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (len(entry.name), entry.name)):
        groups[entry.prompt].append(entry)
    return groups


def _state(folder: Path) -> State | None:
    """A stage's log lies two folders inside its run."""
    inside = folder.resolve().parent
    return State.load(folder) or (State.load(inside.parent) if inside.name == "stages" else None)


def _prompt_means(entries: Iterable[Reported], measure: Measure) -> dict[str, float]:
    values = defaultdict(list)
    for entry in entries:
        if (value := measure(entry)) is not None:
            values[entry.prompt].append(value)
    return {prompt: fmean(each) for prompt, each in values.items()}


def _estimate(means: Sequence[float]) -> Estimate | None:
    return Estimate(fmean(means), interval(means), len(means)) if means else None
