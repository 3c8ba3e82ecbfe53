"""The report of each step of a run, which compares it with the steps before."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from limner.health.alarms import KINDS, Alarm, Baseline, diagnose, improved
from limner.health.dependence import dependence_on_fields
from limner.runs.tallies import RECENT, window
from limner.runs.tally import FIGURES, Tally, pooled

METRICS = (*FIGURES, "alarms", *(f"alarm_{kind}" for kind in KINDS))

LONGER = 1024
"""The samples that rates by category are taken over, and the earlier ones that a rising rate is compared with."""


@dataclass(frozen=True)
class Report:
    """One step's health."""

    tally: Tally
    alarms: list[Alarm]
    raised: list[Alarm]
    """The alarms that neither the step before nor an earlier report of this step had."""
    baseline: Baseline
    """What the next step is compared with."""

    @property
    def step(self) -> int:
        return self.tally.step

    @property
    def metrics(self) -> dict[str, float]:
        """By the names in METRICS, in that order. What the step had nothing to measure on is 0."""
        values = self.tally.figures | {f"alarm_{alarm.kind}": 1 for alarm in self.alarms}
        values["alarms"] = len(self.alarms)
        return {name: float(values.get(name, 0)) for name in METRICS}


class History:
    """Not safe across threads."""

    def __init__(self) -> None:
        self._reported: dict[int, Report] = {}
        self._all: list[Report] = []

    def was_reported(self, step: int) -> bool:
        return step in self._reported

    def report(self, backwards: Sequence[Tally]) -> Report:
        """The report of a step, given its tally and then those of the steps before it, latest first."""
        tally = backwards[0]
        earlier_reports = (self._reported.get(each.step) for each in islice(backwards, 1, None))
        previous = next(filter(None, earlier_reports), None)
        baseline = previous.baseline if previous else Baseline()
        latest, longer = window(backwards, RECENT), window(backwards, LONGER)
        recent, earlier = pooled(latest), window(islice(backwards, len(latest), None), LONGER)
        fields = dependence_on_fields([look for each in reversed(longer) for look in each.looks])
        best = improved(baseline, earlier, recent, fields)._replace(reward=baseline.reward.after(latest, longer))
        alarms = diagnose(recent, longer, best, fields)

        known_from = filter(None, (previous, self._reported.get(tally.step)))
        known = {(alarm.kind, alarm.subject) for report in known_from for alarm in report.alarms}
        raised = [alarm for alarm in alarms if (alarm.kind, alarm.subject) not in known]
        # A low rate over few samples may be luck, so it is compared with now but not kept as the run's best.
        if sum(each.samples for each in earlier) < LONGER:
            best = best._replace(rates=baseline.rates)
        self._reported[tally.step] = Report(tally, alarms, raised, best)
        return self._reported[tally.step]

    def reports(self, tallies: Sequence[Tally]) -> list[Report]:
        """Every step's report, in order. They are made again from the first tally that is new since the last call."""
        kept = 0
        while kept < min(len(self._all), len(tallies)) and self._all[kept].tally is tallies[kept]:
            kept += 1
        # Each step has a sample, so no window reaches further back than this.
        windows = (tallies[max(0, at - RECENT - LONGER) : at + 1][::-1] for at in range(kept, len(tallies)))
        self._all = self._all[:kept] + [self.report(backwards) for backwards in windows]
        return self._all

    def forget(self, steps: Iterable[int]) -> None:
        for step in steps:
            self._reported.pop(step, None)
