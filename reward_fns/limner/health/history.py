"""A run's steps and the report of each. Neither depends on the order in which the samples come."""

import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from limner.core import Sample, Score
from limner.health.alarms import KINDS, Alarm, Baseline, diagnose, improved
from limner.health.dependence import dependence_on_fields
from limner.health.similarity import Appearance
from limner.health.tally import EPISODE_METRICS, RATES, StepSamples, Tally, pooled
from limner.runs.steps import Place

FIGURES = ("reward_mean", "group_spread", "flat_groups", "sameness", *RATES, *EPISODE_METRICS)
METRICS = (*FIGURES, "alarms", *(f"alarm_{kind}" for kind in KINDS))

RECENT = 256
"""Alarms look at the fewest latest steps that hold this many samples."""
LONGER = 1024
"""The same for rates by style, and for the earlier steps that a rising rate is compared with."""


@dataclass(frozen=True)
class Report:
    """One step's health."""

    step: int
    samples: int
    metrics: dict[str, float]
    """By the names in METRICS, in that order."""
    unmeasured: frozenset[str]
    """The metrics that are 0 only because this step had nothing to measure them on."""
    terms: dict[str, float]
    spreads: dict[str, float]
    """Each term's mean standard deviation within a group."""
    rejections: dict[str, int]
    """The rejected samples by reason, commonest first."""
    alarms: list[Alarm]
    raised: list[Alarm]
    """The alarms that neither the step before nor an earlier report of this step had."""


class History:
    """Not safe across threads."""

    def __init__(self) -> None:
        self._samples: dict[int, dict[int, StepSamples]] = {}
        """By step, then by resume count."""
        self._replaced_from: Sequence[float] = ()
        self._steps: list[int] = []
        """In order, the steps that have samples which no resume has replaced."""
        self._tallies: dict[int, Tally] = {}
        self._reported: dict[int, tuple[Report, Baseline]] = {}
        self._changed_from = math.inf

    def __contains__(self, step: int) -> bool:
        return bool(self._current(step))

    def add(self, place: Place, sample: Sample, score: Score, appearance: Appearance | None) -> None:
        known = place.step in self
        launches = self._samples.setdefault(place.step, {})
        if place.resume_count not in launches:
            launches[place.resume_count] = StepSamples()
        launches[place.resume_count].add(place.group, sample, score, appearance)
        if not known and place.step in self:
            insort(self._steps, place.step)
        self._tallies.pop(place.step, None)
        self._changed_from = min(self._changed_from, place.step)

    def leave_out(self, replaced_from: Sequence[float]) -> None:
        """Leave out what resumes have replaced, as `StepAssigner.replaced_from` gives it."""
        if replaced_from == self._replaced_from:
            return
        before = {step: self._current(step) for step in self._samples}
        self._replaced_from = replaced_from
        for step in [step for step, samples in before.items() if samples != self._current(step)]:
            self._tallies.pop(step, None)
            self._reported.pop(step, None)
            self._changed_from = min(self._changed_from, step)
        self._steps = sorted(step for step in self._samples if step in self)

    def was_reported(self, step: int) -> bool:
        return step in self._reported

    def report(self, step: int) -> Report:
        """One step's report as things stand. Later steps are compared with it."""
        tally = self._tally(step)
        earlier_reports = (self._reported[key] for key in self._backwards(step - 1) if key in self._reported)
        previous, baseline = next(earlier_reports, (None, Baseline()))
        latest = self._window(self._backwards(step), RECENT)
        recent, longer = pooled(latest), self._window(self._backwards(step), LONGER)
        earlier = self._window(islice(self._backwards(step), len(latest), None), LONGER)
        fields = dependence_on_fields([look for each in reversed(longer) for look in each.looks])
        best = improved(baseline, earlier, recent, fields)
        alarms = diagnose(recent, longer, best, fields)

        values = {name: mean.value for name, mean in tally.overall.items() if mean.count}
        if similarity := tally.similarity():
            values["sameness"] = similarity.across
        values["alarms"] = len(alarms)
        values |= {f"alarm_{kind}": any(alarm.kind == kind for alarm in alarms) for kind in KINDS}
        same_step = self._reported[step][0] if step in self._reported else None
        known = {(alarm.kind, alarm.subject) for report in (previous, same_step) if report for alarm in report.alarms}
        report = Report(
            step=step,
            samples=tally.samples,
            metrics={name: float(values.get(name, 0)) for name in METRICS},
            unmeasured=frozenset(METRICS).difference(values),
            terms={name: mean.value for name, mean in tally.terms.items()},
            spreads={name: mean.value for name, mean in tally.spreads.items()},
            rejections=dict(tally.rejections.most_common()),
            alarms=alarms,
            raised=[alarm for alarm in alarms if (alarm.kind, alarm.subject) not in known],
        )
        # A low rate over few samples may be luck, so it is compared with now but not kept as the run's best.
        enough = sum(each.samples for each in earlier) >= LONGER
        self._reported[step] = report, best if enough else best._replace(rates=baseline.rates)
        return report

    def reports(self) -> list[Report]:
        """Every step's report, in order. Those from the lowest step that has changed are made again."""
        for step in self._steps[bisect_left(self._steps, self._changed_from) :]:
            self.report(step)
        self._changed_from = math.inf
        return [self._reported[step][0] for step in self._steps]

    def forget_before(self, step: int, keep: int) -> None:
        """Free the steps before this one, except the last `keep` and any that alarms still look at."""
        needed = len(self._window(self._backwards(step), RECENT + LONGER))
        old = self._steps[: max(0, bisect_left(self._steps, step) - max(keep, needed))]
        del self._steps[: len(old)]
        for key in old:
            del self._samples[key]
            self._tallies.pop(key, None)
            self._reported.pop(key, None)

    def _current(self, step: int) -> list[StepSamples]:
        limits = self._replaced_from
        launches = self._samples.get(step, {})
        return [samples for count, samples in launches.items() if count >= len(limits) or step < limits[count]]

    def _tally(self, step: int) -> Tally:
        if step not in self._tallies:
            self._tallies[step] = pooled(samples.tally() for samples in self._current(step))
            self._tallies[step].looks = [look for samples in self._current(step) for look in samples.looks()]
        return self._tallies[step]

    def _backwards(self, step: int) -> Iterator[int]:
        """This step and those before it, latest first."""
        return (self._steps[index] for index in reversed(range(bisect_right(self._steps, step))))

    def _window(self, steps: Iterator[int], samples: int) -> list[Tally]:
        """The tallies of the first steps, until they hold enough samples."""
        taken = []
        for step in steps:
            taken.append(self._tally(step))
            if (samples := samples - taken[-1].samples) <= 0:
                break
        return taken
