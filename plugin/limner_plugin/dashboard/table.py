"""A few numbers for each sample of a run, in columns that can be filtered and sorted quickly."""

import math
from array import array
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from limner.runs.steps import StepAssigner

K = TypeVar("K", bound=Hashable)

MAX_FIELDS = 24
MAX_CHOICES = 100
MAX_CHOICE_LENGTH = 40
"""A label field with more or longer values than these is free text, and gets no filter. `style` always has one."""


class Codes(Generic[K]):
    """Numbers for repeated values."""

    def __init__(self) -> None:
        self.values: list[K] = []
        self._numbers: dict[K, int] = {}

    def add(self, value: K | None) -> int:
        """The value's number, or -1 for None."""
        if value is None:
            return -1
        if value not in self._numbers:
            self.values.append(value)
            self._numbers[value] = len(self.values) - 1
        return self._numbers[value]

    def find(self, value: K) -> int:
        """-2 for an unknown value, which matches no row."""
        return self._numbers.get(value, -2)


class LabelColumn(NamedTuple):
    values: list[str]
    codes: NDArray[np.int64]
    """For each row, an index into `values`, or -1 if its label lacks the field."""


@dataclass(frozen=True)
class Table:
    """A copy of the columns, one row a sample in the order of scoring. A missing number is NaN."""

    integers: dict[str, NDArray[np.int64]]
    reward: NDArray[np.float64]
    advantage: NDArray[np.float64]
    replaced: NDArray[np.bool_]
    """A later resume from a checkpoint has taken these rows' steps again."""
    terms: dict[str, NDArray[np.float64]]
    labels: dict[str, LabelColumn]
    tags: dict[str, NDArray[np.int64]]
    """The rows that have a status, a reason for rejection, or a mark such as `repaired`."""

    def __getitem__(self, column: str) -> NDArray[np.int64]:
        return self.integers[column]

    def __len__(self) -> int:
        return len(self.reward)

    def in_curves(self, evaluation: bool = False) -> NDArray[np.bool_]:
        """The rows that the training curves are made of, or the evaluation curves."""
        mask: NDArray[np.bool_] = ~self.replaced & (self["evaluation"] == evaluation)
        return mask

    def tagged(self, tag: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), np.bool_)
        mask[self.tags.get(tag, [])] = True
        return mask

    def tag_counts(self) -> dict[str, int]:
        return {tag: len(rows) for tag, rows in self.tags.items() if len(rows)}

    def labelled(self, field: str, value: str) -> NDArray[np.bool_]:
        column = self.labels.get(field)
        if column is None or value not in column.values:
            return np.zeros(len(self), np.bool_)
        mask: NDArray[np.bool_] = column.codes == column.values.index(value)
        return mask

    def label_choices(self) -> dict[str, list[str]]:
        """The values of each label field that tells samples apart, other than `style`."""
        return {
            field: sorted(column.values)
            for field, column in self.labels.items()
            if field != "style" and len(column.values) > 1
        }

    def label_of(self, row: int) -> list[str]:
        """A row's style, and its values of the fields that tell samples apart."""
        shown = (column for field, column in self.labels.items() if field == "style" or len(column.values) > 1)
        return [column.values[column.codes[row]] for column in shown if column.codes[row] >= 0]


class Columns:
    """The table as it grows. Not safe across threads."""

    def __init__(self, integers: Iterable[str]) -> None:
        self.integers = {name: array("q") for name in integers}
        self._reward = array("d")
        self._terms: dict[str, array[float]] = {}
        self._labels: dict[str, tuple[Codes[str], array[int]]] = {"style": (Codes(), array("q"))}
        self._free_text: set[str] = set()
        self._tags: dict[str, array[int]] = {}

    def __len__(self) -> int:
        return len(self._reward)

    def add(
        self,
        integers: Mapping[str, int],
        reward: float | None,
        terms: Mapping[str, float],
        label: Mapping[str, object],
        tags: Iterable[str],
    ) -> None:
        row = len(self)
        for name, column in self.integers.items():
            column.append(integers[name])
        for name in terms:
            if name not in self._terms:
                self._terms[name] = array("d", [math.nan]) * row
        for name, readings in self._terms.items():
            readings.append(terms.get(name, math.nan))
        self._add_label(label, row)
        for tag in tags:
            self._tags.setdefault(tag, array("q")).append(row)
        self._reward.append(math.nan if reward is None else reward)

    def table(self, steps: StepAssigner) -> Table:
        integers = {name: np.array(values) for name, values in self.integers.items()}
        reward = np.array(self._reward)
        limits = np.array([steps.replaced_from(evaluation) for evaluation in (False, True)])
        replaced = integers["step"] >= limits[integers["evaluation"], integers["resume_count"]]
        tags = {tag: np.array(rows) for tag, rows in self._tags.items()}
        return Table(
            integers,
            reward,
            _advantages(reward, integers["group"]),
            replaced,
            {name: np.array(values) for name, values in self._terms.items()},
            {name: LabelColumn(list(codes.values), np.array(rows)) for name, (codes, rows) in self._labels.items()},
            tags | {"replaced": np.flatnonzero(replaced), "evaluation": np.flatnonzero(integers["evaluation"])},
        )

    def _add_label(self, label: Mapping[str, object], row: int) -> None:
        for field in label:
            if field not in self._labels and field not in self._free_text and len(self._labels) < MAX_FIELDS:
                self._labels[field] = Codes(), array("q", [-1]) * row
        for field, (codes, rows) in list(self._labels.items()):
            value = label.get(field)
            text = None if value in (None, "") else str(value)
            rows.append(codes.add(text))
            too_long = isinstance(value, dict | list) or len(text or "") > MAX_CHOICE_LENGTH
            if field != "style" and (too_long or len(codes.values) > MAX_CHOICES):
                self._free_text.add(field)
                del self._labels[field]


def _advantages(reward: NDArray[np.float64], group: NDArray[np.int64]) -> NDArray[np.float64]:
    """GRPO's: the distance from the group's mean in sample standard deviations, leaving out unscored samples."""
    scored = ~np.isnan(reward)
    count = np.bincount(group, scored)
    centred = reward - (np.bincount(group, np.nan_to_num(reward)) / np.maximum(count, 1))[group]
    deviation = np.sqrt(np.bincount(group, np.nan_to_num(centred) ** 2) / np.maximum(count - 1, 1))
    advantages: NDArray[np.float64] = centred / (deviation[group] + 1e-6)
    return advantages
