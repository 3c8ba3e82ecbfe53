"""A few numbers for each sample of a run, kept in memory. Everything else is read from the log when it is shown."""

import math
import threading
from array import array
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from limner.health.monitor import Monitor, Report
from limner.health.tally import style_of, was_truncated
from limner.runs.log import Record, RunReader, Stored, read_at
from limner.runs.ratings import FILE, Rating, read_ratings
from limner.runs.steps import Place

K = TypeVar("K", bound=Hashable)

_COLUMNS = ("step", "group", "lap", "style", "picture", "embedder", "file", "offset")


class Codes(Generic[K]):
    """Numbers for repeated values."""

    def __init__(self) -> None:
        self.values: list[K] = []
        self._numbers: dict[K, int] = {}

    def add(self, value: K) -> int:
        if value not in self._numbers:
            self.values.append(value)
            self._numbers[value] = len(self.values) - 1
        return self._numbers[value]

    def find(self, value: K) -> int:
        """-2 for an unknown value, since -1 in a column stands for no value."""
        return self._numbers.get(value, -2)


@dataclass(frozen=True)
class Table:
    """A copy of the columns, one row a sample in the order of scoring. A missing number is NaN."""

    whole: dict[str, NDArray[np.int64]]
    reward: NDArray[np.float64]
    advantage: NDArray[np.float64]
    terms: dict[str, NDArray[np.float64]]
    tags: dict[str, NDArray[np.int64]]
    """The rows that have a status, or a mark such as `repaired`."""

    def __getitem__(self, column: str) -> NDArray[np.int64]:
        return self.whole[column]

    def __len__(self) -> int:
        return len(self.reward)

    def tagged(self, tag: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), np.bool_)
        mask[self.tags.get(tag, [])] = True
        return mask

    def current(self) -> NDArray[np.bool_]:
        """The rows that no later resume from a checkpoint has replaced."""
        keep = np.ones(len(self), np.bool_)
        for first in np.flatnonzero(np.diff(self["lap"])) + 1:
            keep[:first] &= self["step"][:first] < self["step"][first]
        return keep


class RunIndex:
    """One thread calls `catch_up`. Any number may read meanwhile."""

    def __init__(self, folder: Path, name: str, group_size: int, groups_per_step: int) -> None:
        self.folder = folder
        self.name = name
        self.reader = RunReader(folder)
        self.styles, self.pictures, self.embedders = Codes[str](), Codes[str](), Codes[str]()
        self.weights: dict[str, float] = {}
        self.derived_steps = False
        self.loaded = False
        self.revision = 0
        """Counts the changes to the rows and the reports."""
        self.problem: str | None = None
        self._monitor = Monitor(group_size=group_size, groups_per_step=groups_per_step, quiet=True)
        self._files = Codes[Path]()
        self._lock = threading.Lock()
        self._whole = {column: array("q") for column in _COLUMNS}
        self._reward = array("d")
        self._terms: dict[str, array[float]] = {}
        self._tags: dict[str, array[int]] = {}
        self._reports: dict[int, Report] = {}
        self._table: Table | None = None
        self._ratings: tuple[int, dict[str, Rating]] = (0, {})

    def catch_up(self, stop: threading.Event | None = None) -> None:
        """Read what has been written since the last call."""
        fresh = False
        for stored in self.reader.new():
            record, fresh = stored.record, True
            place, reports = self._monitor.follow(record.sample, record.score, record.vector())
            with self._lock:
                self._reports |= {report.step: report for report in reports}
                if self._reward and place.lap != self._whole["lap"][-1]:
                    self._reports = {step: report for step, report in self._reports.items() if step < place.step}
                self._add(stored, place)
                self.revision += 1
            if stop and stop.is_set():
                return
        if fresh:
            reports = self._monitor.peek()
            with self._lock:
                self._reports |= {report.step: report for report in reports}
                self.revision += 1
        self.loaded = True

    def table(self) -> Table:
        with self._lock:
            if self._table is None or len(self._table) != len(self._reward):
                whole = {column: np.array(values) for column, values in self._whole.items()}
                reward = np.array(self._reward)
                terms = {name: np.array(values) for name, values in self._terms.items()}
                tags = {tag: np.array(rows) for tag, rows in self._tags.items()}
                self._table = Table(whole, reward, _advantages(reward, whole["group"]), terms, tags)
            return self._table

    def reports(self) -> list[Report]:
        with self._lock:
            return [self._reports[step] for step in sorted(self._reports)]

    def record(self, row: int) -> Record:
        return read_at(self._files.values[self._whole["file"][row]], self._whole["offset"][row])

    def ratings(self) -> dict[str, Rating]:
        """Read again when the file has grown, which another viewer of the run may have made it do."""
        path = self.folder / FILE
        size = path.stat().st_size if path.exists() else 0
        if size != self._ratings[0]:
            self._ratings = size, read_ratings(self.folder)
        return self._ratings[1]

    def _add(self, stored: Stored, place: Place) -> None:
        record, row = stored.record, len(self._reward)
        sample, score = record.sample, record.score
        values = (
            *place,
            self.styles.add(style) if (style := style_of(sample)) else -1,
            self.pictures.add(record.picture) if record.picture else -1,
            self.embedders.add(record.embedder) if record.embedder else -1,
            self._files.add(stored.file),
            stored.offset,
        )
        for column, value in zip(self._whole.values(), values, strict=True):
            column.append(value)
        for name in score.terms:
            if name not in self._terms:
                self._terms[name] = array("d", [math.nan]) * row
        for name, readings in self._terms.items():
            readings.append(score.terms.get(name, math.nan))
        marks = {
            score.status: True,
            "repaired": score.repairs,
            "truncated": was_truncated(sample, score),
            "partial": score.partial,
            "capped": score.caps,
            f"gate {score.gate}": score.gate,
        }
        for tag, present in marks.items():
            if present:
                self._tags.setdefault(tag, array("q")).append(row)
        self._reward.append(math.nan if score.reward is None else score.reward)
        self.weights = self.weights | score.weights
        self.derived_steps |= sample.step is None


def _advantages(reward: NDArray[np.float64], group: NDArray[np.int64]) -> NDArray[np.float64]:
    """GRPO's: the distance from the group's mean in sample standard deviations, leaving out unscored samples."""
    scored = ~np.isnan(reward)
    count = np.bincount(group, scored)
    centred = reward - (np.bincount(group, np.nan_to_num(reward)) / np.maximum(count, 1))[group]
    deviation = np.sqrt(np.bincount(group, np.nan_to_num(centred) ** 2) / np.maximum(count - 1, 1))
    advantages: NDArray[np.float64] = centred / (deviation[group] + 1e-6)
    return advantages
