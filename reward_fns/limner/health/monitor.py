"""Watching a run as it is scored: metrics and alarms for each step."""

import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from limner.core import Sample, Score
from limner.health.alarms import KINDS, MIN_SAMPLES, Alarm, Past, diagnose
from limner.health.similarity import Evidence, look_of
from limner.health.tally import EVENTS, Mean, OpenStep, Tally, pooled
from limner.runs.steps import GROUP_SIZE, GROUPS_PER_STEP, PATIENCE, Place, Placer

__all__ = ["METRICS", "Alarm", "Monitor", "Report"]

logger = logging.getLogger("limner.health")

METRICS = ("reward_mean", "group_spread", "flat_groups", "sameness", *EVENTS, "alarms", *(f"alarm_{k}" for k in KINDS))

RECENT = 256
"""Alarms look at the fewest latest steps that hold this many samples."""
LONGER = 1024
"""The same for rates by style, and for the earlier stretch that a rising rate is compared with."""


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
    alarms: list[Alarm]
    raised: list[Alarm]
    """The alarms that the step before did not have."""


class Monitor:
    """Follows one run, given its samples in the order in which they were scored. Safe across threads.

    The sizes matter only for samples without a step. Unless `quiet`, steps and new alarms go to the logger
    `limner.health`.
    """

    def __init__(
        self, *, group_size: int = GROUP_SIZE, groups_per_step: int = GROUPS_PER_STEP, quiet: bool = False
    ) -> None:
        self._placer = Placer(group_size, groups_per_step)
        self._quiet = quiet
        self._lock = threading.Lock()
        self._lap = 0
        self._open: dict[int, OpenStep] = {}
        self._unreported: set[int] = set()
        self._history: dict[int, Tally] = {}
        self._past = Past({}, {})
        self._latest: Report | None = None

    def observe(self, sample: Sample, score: Score, embedding: NDArray[np.float32] | None = None) -> list[Report]:
        """The reports of the steps that this sample ended. An embedding or `score.png` sharpens the collapse alarm."""
        return self.follow(sample, score, embedding)[1]

    def follow(
        self, sample: Sample, score: Score, embedding: NDArray[np.float32] | None = None
    ) -> tuple[Place, list[Report]]:
        """`observe`, which also says where the sample belongs."""
        look = look_of(sample, score, embedding)
        with self._lock:
            place = self._placer.place(sample)
            reports = []
            if place.lap != self._lap:
                reports = [self._end(step) for step in sorted(self._unreported)]
                self._lap, self._open = place.lap, {}
                self._history = {step: tally for step, tally in self._history.items() if step < place.step}
            if place.step not in self._open:
                self._open[place.step] = OpenStep()
            self._open[place.step].add(place.group, sample, score, look)
            self._unreported.add(place.step)
            # A late sample's step is reported again with the next one, instead of once for each such sample.
            if any(self._placer.ended(step) and step not in self._history for step in self._unreported):
                reports += [self._end(step) for step in sorted(self._unreported) if self._placer.ended(step)]
            return place, reports

    def flush(self) -> list[Report]:
        """End the open steps now. One that gets more samples afterwards is reported again, whole."""
        with self._lock:
            return [self._end(step) for step in sorted(self._unreported)]

    def peek(self) -> list[Report]:
        """Reports of the open steps as they stand. They stay open, and nothing is logged."""
        with self._lock:
            history = self._history | {step: self._open[step].tally() for step in self._unreported}
            return [self._report(step, history)[0] for step in sorted(self._unreported)]

    def metrics(self) -> dict[str, float]:
        """The metrics of the last step that ended: always the names in METRICS, and zeros until one has."""
        return dict(self._latest.metrics) if self._latest else dict.fromkeys(METRICS, 0.0)

    def _end(self, step: int) -> Report:
        self._unreported.remove(step)
        self._history[step] = self._open[step].tally()
        report, self._past = self._report(step, self._history)
        self._latest = report
        needed = _stretch(_backwards(self._history, max(self._history)), 2 * (RECENT + LONGER))
        self._history = {key: self._history[key] for key in sorted(self._history)[-max(len(needed), PATIENCE + 1) :]}
        self._open = {
            key: held for key, held in self._open.items() if key >= step - PATIENCE or key in self._unreported
        }
        if not self._quiet:
            figures = ", ".join(f"{name} {report.metrics[name]:.3f}" for name in METRICS[: METRICS.index("alarms")])
            logger.info("step %d: %d samples, %s, alarms %d", step, report.samples, figures, len(report.alarms))
            for alarm in report.raised:
                logger.warning("step %d: %s", step, "".join(c if c.isprintable() else " " for c in str(alarm)))
        return report

    def _report(self, step: int, history: dict[int, Tally]) -> tuple[Report, Past]:
        tally = history[step]
        latest = _stretch(_backwards(history, step), RECENT)
        recent, longer = pooled(latest), pooled(_stretch(_backwards(history, step), LONGER))
        earlier = _stretch(islice(_backwards(history, step), len(latest), None), LONGER)
        now, lasting = _best(self._past, earlier, recent)
        alarms = diagnose(recent, longer, now)

        values = {name: mean.value for name, mean in tally.overall.items() if mean.count}
        if likeness := tally.likeness():
            values["sameness"] = likeness.across
        values["alarms"] = len(alarms)
        values |= {f"alarm_{kind}": any(alarm.kind == kind for alarm in alarms) for kind in KINDS}
        known = {(alarm.kind, alarm.subject) for alarm in self._latest.alarms} if self._latest else set()
        return Report(
            step=step,
            samples=tally.samples,
            metrics={name: float(values.get(name, 0)) for name in METRICS},
            unmeasured=frozenset(METRICS).difference(values),
            terms={name: mean.value for name, mean in tally.terms.items()},
            spreads={name: mean.value for name, mean in tally.spreads.items()},
            alarms=alarms,
            raised=[alarm for alarm in alarms if (alarm.kind, alarm.subject) not in known],
        ), lasting


def _backwards(history: dict[int, Tally], step: int) -> Iterator[Tally]:
    return (history[key] for key in sorted(history, reverse=True) if key <= step)


def _stretch(tallies: Iterator[Tally], samples: int) -> list[Tally]:
    """The first tallies, until they hold enough samples."""
    taken = []
    for tally in tallies:
        taken.append(tally)
        if (samples := samples - tally.samples) <= 0:
            break
    return taken


def _best(past: Past, earlier: list[Tally], recent: Tally) -> tuple[Past, Past]:
    """The past to compare with now, and the past to keep. Only a full stretch is kept: a short one may be luck."""
    rates = dict(past.rates)
    for kind in EVENTS:
        rate = Mean()
        for tally in earlier:
            rate.add(tally.overall[kind].total, tally.overall[kind].count)
        if rate.count >= MIN_SAMPLES and (kind not in rates or rate.value < rates[kind].value):
            rates[kind] = rate
    variety: dict[Evidence, float] = dict(past.variety)
    if (likeness := recent.likeness()) and likeness.samples >= MIN_SAMPLES:
        variety[likeness.evidence] = max(variety.get(likeness.evidence, 0), 1 - likeness.across)
    full = sum(tally.samples for tally in earlier) >= LONGER
    return Past(rates, variety), Past(rates if full else past.rates, variety)
