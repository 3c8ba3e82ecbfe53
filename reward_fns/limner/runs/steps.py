"""Which step and prompt group a sample belongs to, where its host does not say."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from limner.core import Sample

GROUP_SIZE = 8
GROUPS_PER_STEP = 8
PATIENCE = 8
"""A derived step whose groups never fill up ends once this many later steps have begun."""


class Place(NamedTuple):
    step: int
    group: int
    """Counts up through the run, so it is unique across steps."""
    lap: int
    """How many times the run has gone back to an earlier step, as it does when resumed from a checkpoint."""


@dataclass
class _Group:
    number: int
    step: int
    size: int = 0


class Placer:
    """Places the samples of one run, given in the order in which they were scored.

    Without a group, samples with the same prompt and label form one. Without a step, a group ends at `group_size`
    samples and each `groups_per_step` groups, in order of their first sample, form a step.
    """

    def __init__(self, group_size: int = GROUP_SIZE, groups_per_step: int = GROUPS_PER_STEP) -> None:
        if min(group_size, groups_per_step) < 1:
            raise ValueError("group_size and groups_per_step must be at least 1")
        self._group_size = group_size
        self._groups_per_step = groups_per_step
        self._open: dict[object, _Group] = {}
        self._filling: dict[int, list[_Group]] = {}
        self._groups = self._derived = self._lap = 0
        self._latest: int | None = None

    def place(self, sample: Sample) -> Place:
        key = sample.group or (sample.prompt, json.dumps(sample.label, sort_keys=True, default=str))
        if sample.step is None:
            group = self._open.get((None, key))
            if group is None or (not sample.group and group.size >= self._group_size):
                step, self._derived = self._derived // self._groups_per_step, self._derived + 1
                group = self._begin((None, key), step)
                self._filling.setdefault(step, []).append(group)
        else:
            # One step back is a late sample of an asynchronous trainer. Further back, the run was resumed.
            if self._latest is not None and sample.step < self._latest - 1:
                self._lap += 1
                self._latest = None
                self._open = {}
            self._latest = sample.step if self._latest is None else max(self._latest, sample.step)
            group = self._open.get((sample.step, key)) or self._begin((sample.step, key), sample.step)
        group.size += 1
        return Place(group.step, group.number, self._lap)

    def ended(self, step: int) -> bool:
        """Whether a step is not expected to get more samples."""
        if groups := self._filling.get(step):
            return len(groups) == self._groups_per_step and all(group.size >= self._group_size for group in groups)
        return step != self._latest

    def _begin(self, key: object, step: int) -> _Group:
        self._forget(step - PATIENCE)
        self._open.pop(key, None)  # A prompt that comes round again goes to the back.
        group = self._open[key] = _Group(self._groups, step)
        self._groups += 1
        return group

    def _forget(self, step: int) -> None:
        """Drop the groups up to a step. Both dictionaries are in order of age."""
        while self._open and self._open[key := next(iter(self._open))].step <= step:
            del self._open[key]
        while self._filling and (oldest := next(iter(self._filling))) <= step:
            del self._filling[oldest]
