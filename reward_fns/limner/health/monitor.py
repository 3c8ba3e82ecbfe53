"""Watching a run as it is scored: metrics and alarms for each training step."""

import logging
import threading

import numpy as np
from numpy.typing import NDArray

from limner.core import Sample, Score, printable
from limner.health.alarms import Alarm
from limner.health.history import LONGER, METRICS, History, Report
from limner.runs.appearance import appearance_of
from limner.runs.steps import GROUP_SIZE, GROUPS_PER_STEP, StepAssigner
from limner.runs.tallies import RECENT, StepTallies, window
from limner.runs.tally import Counted, category_of

logger = logging.getLogger("limner.health")

KEPT_STEPS = 256
"""A sample that is up to this many steps late is reported with the rest of its step."""


class Monitor:
    """Follows one run, given its samples in the order in which they were scored. Safe across threads.

    Only training samples count. The sizes matter only for those without a step. Steps and new alarms go to the logger
    `limner.health`.
    """

    def __init__(self, *, group_size: int = GROUP_SIZE, groups_per_step: int = GROUPS_PER_STEP) -> None:
        self._steps = StepAssigner(group_size, groups_per_step)
        self._tallies = StepTallies()
        self._history = History()
        self._lock = threading.Lock()
        self._resume_count = 0
        self._unreported: set[int] = set()
        self._latest: Report | None = None

    def observe(
        self, sample: Sample, score: Score, embedding: NDArray[np.float32] | None = None, group_by: str | None = None
    ) -> list[Report]:
        """The reports of the steps that this sample ended. An embedding or `score.png` sharpens the collapse alarm."""
        if sample.purpose != "train":
            return []
        category, appearance = category_of(sample.label, group_by), appearance_of(sample, score, embedding)
        with self._lock:
            place, reports = self._steps.place(sample), []
            if place.resume_count > self._resume_count:
                reports, self._resume_count = self._end(self._unreported), place.resume_count
            self._history.forget(self._tallies.leave_out(self._steps.replaced_from()))
            self._tallies.add(place, Counted("", category, sample, score, appearance))
            self._unreported.add(place.step)
            ended = set(filter(self._steps.ended, self._unreported))
            # A late sample's step is reported again with the next one, instead of once for each such sample.
            if not all(map(self._history.was_reported, ended)):
                reports += self._end(ended)
            return reports

    def flush(self) -> list[Report]:
        """End the open steps now. One that gets more samples afterwards is reported again, whole."""
        with self._lock:
            return self._end(self._unreported)

    def metrics(self) -> dict[str, float]:
        """The metrics of the highest step that has ended: always the names in METRICS, and zeros until one has."""
        return self._latest.metrics if self._latest else dict.fromkeys(METRICS, 0.0)

    def alarms(self) -> list[Alarm]:
        """The alarms of the same step."""
        return list(self._latest.alarms) if self._latest else []

    def _end(self, steps: set[int]) -> list[Report]:
        replaced = self._latest is None or not self._history.was_reported(self._latest.step)
        tallies = self._tallies.in_order()
        reports = [self._history.report(tallies[at::-1]) for at, tally in enumerate(tallies) if tally.step in steps]
        self._unreported = self._unreported - steps
        if not reports:
            return []
        if replaced or self._latest is None or reports[-1].step >= self._latest.step:
            self._latest = reports[-1]
        first_open = min([self._latest.step, *self._unreported])
        earlier = [tally for tally in reversed(tallies) if tally.step < first_open]
        old = [tally.step for tally in earlier[max(KEPT_STEPS, len(window(earlier, RECENT + LONGER))) :]]
        self._tallies.forget(old)
        self._history.forget(old)
        for report in reports:
            _log(report)
        return reports


def _log(report: Report) -> None:
    figures = ", ".join(f"{name} {value:.3f}" for name, value in report.tally.figures.items())
    reasons = ", ".join(f"{reason} {count}" for reason, count in report.tally.rejections.most_common(3))
    line = f"step {report.step}: {report.tally.samples} samples, {figures}, alarms {len(report.alarms)}"
    logger.info("%s", printable(f"{line}; rejected for: {reasons}" if reasons else line))
    for alarm in report.raised:
        logger.log(
            logging.WARNING if alarm.is_harmful else logging.INFO, "step %d: %s", report.step, printable(str(alarm))
        )
