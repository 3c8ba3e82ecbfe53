"""Which step and prompt group a sample belongs to, and which steps a resume has replaced."""

import json
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from limner.core import Sample

GROUP_SIZE = 8
GROUPS_PER_STEP = 8
MAX_OPEN_STEPS = 8
"""A derived step whose groups never fill up ends once this many later steps have begun."""


class Place(NamedTuple):
    step: int
    group: int
    """Counts up through the run, so it is unique across steps."""
    resume_count: int
    """How many launches of the trainer began before this sample's own."""
    evaluation: bool = False


@dataclass
class _Group:
    number: int
    step: int
    named: bool
    size: int = 0


@dataclass
class _Launch:
    """The samples of one start of the trainer."""

    number: int
    named: bool
    """Samples that name no launch never count as a resume."""
    derived_step: int
    """The step that the next group joins if it comes without one."""
    first_step: int | None = None
    last_step: int | None = None
    """The lowest and highest training steps so far."""
    evaluated: set[int] = field(default_factory=set)
    first_successor: int = 0
    """The first launch that can replace this one. Any before it began while this one was still taking new steps."""
    numbered_groups: dict[int, int] = field(default_factory=dict)
    """For samples with a step: each group's number, by a hash of what identifies it. They may come in any order."""
    open_groups: dict[int, _Group] = field(default_factory=dict)
    """The same for samples without a step."""
    derived_steps: dict[int, list[_Group]] = field(default_factory=dict)

    def replaces_from(self, evaluation: bool) -> float:
        """The step from which this launch takes the place of earlier ones.

        An evaluation of the checkpoint that it began from still holds, unless it is repeated. Hosts give that
        evaluation either the number of the next training step or the one before.
        """
        if not self.named or self.first_step is None:
            return math.inf
        if not evaluation:
            return self.first_step
        return min(self.evaluated & {self.first_step - 1, self.first_step}, default=self.first_step + 1)


class StepAssigner:
    """Places the samples of one run, given in the order in which they were scored.

    Without a group, samples with the same prompt and label form one. Without a step, a group ends at `group_size`
    samples and each `groups_per_step` groups, in order of their first sample, form a step. Only a new `Sample.launch`
    marks a resume: the order of the steps never does.
    """

    def __init__(self, group_size: int = GROUP_SIZE, groups_per_step: int = GROUPS_PER_STEP) -> None:
        if min(group_size, groups_per_step) < 1:
            raise ValueError("group_size and groups_per_step must be at least 1")
        self.group_size = group_size
        self.groups_per_step = groups_per_step
        self._launches: list[_Launch] = []
        self._by_name: dict[str | None, _Launch] = {}
        self._training: _Launch | None = None
        self._group_count = 0
        self._replaced_from: dict[bool, tuple[float, ...]] = {}

    def place(self, sample: Sample) -> Place:
        launch, evaluation = self._launch_of(sample), sample.purpose != "train"
        identity = sample.group or (sample.prompt, json.dumps(sample.label, sort_keys=True, default=str))
        step = sample.step
        if step is None and evaluation:
            step = max(launch.derived_step - 1, 0) if launch.last_step is None else launch.last_step
        if step is None:
            group = self._derived_group(launch, hash(identity), bool(sample.group))
            step, number = group.step, group.number
        else:
            key = hash((evaluation, str(step), identity))  # As integers, -1 and -2 have the same hash.
            if key not in launch.numbered_groups:
                launch.numbered_groups[key] = self._next_group_number()
            number = launch.numbered_groups[key]
        self._note_step(launch, step, evaluation)
        return Place(step, number, launch.number, evaluation)

    def ended(self, step: int) -> bool:
        """Whether a training step is not expected to get more samples."""
        if self._training and (groups := self._training.derived_steps.get(step)):
            return len(groups) >= self.groups_per_step and all(group.size >= self.group_size for group in groups)
        return self._training is None or step != self._training.last_step

    def replaced_from(self, evaluation: bool = False) -> tuple[float, ...]:
        """For each `resume_count`, the step from which later launches replace its samples, or infinity."""
        if evaluation not in self._replaced_from:
            starts = [launch.replaces_from(evaluation) for launch in self._launches]
            lowest = (min(starts[launch.first_successor :], default=math.inf) for launch in self._launches)
            self._replaced_from[evaluation] = tuple(lowest)
        return self._replaced_from[evaluation]

    def is_replaced(self, place: Place) -> bool:
        """Whether the run has since been resumed from a checkpoint before this place."""
        return place.step >= self.replaced_from(place.evaluation)[place.resume_count]

    def _launch_of(self, sample: Sample) -> _Launch:
        name = sample.launch or None
        if name not in self._by_name:
            first = sample.first_step
            if first is None:  # With no word of a checkpoint, derived steps go on counting.
                first = 0 if self._training is None else (self._training.last_step or 0) + 1
            number = len(self._launches)
            self._launches.append(_Launch(number, name is not None, first, first_successor=number + 1))
            self._by_name.pop(None, None)  # A launch does not replace the unnamed samples that come after it.
            self._by_name[name] = self._launches[-1]
            self._replaced_from = {}
        return self._by_name[name]

    def _note_step(self, launch: _Launch, step: int, evaluation: bool) -> None:
        if evaluation:
            if step not in launch.evaluated:
                launch.evaluated.add(step)
                self._replaced_from = {}
            return
        self._training = launch
        if launch.first_step is None or step < launch.first_step:
            launch.first_step, self._replaced_from = step, {}
        if launch.last_step is None or step > launch.last_step:
            launch.last_step, launch.first_successor, self._replaced_from = step, len(self._launches), {}

    def _derived_group(self, launch: _Launch, key: int, named: bool) -> _Group:
        group = launch.open_groups.get(key)
        if group is None or self._is_closed(group, launch):
            group = launch.open_groups[key] = _Group(self._next_group_number(), launch.derived_step, named)
            groups = launch.derived_steps.setdefault(group.step, [])
            groups.append(group)
            launch.derived_steps.pop(group.step - MAX_OPEN_STEPS, None)
            if len(groups) >= self.groups_per_step:
                launch.derived_step += 1
        group.size += 1
        return group

    def _is_closed(self, group: _Group, launch: _Launch) -> bool:
        """A host may use a group's name again in a later epoch, so even a named group closes in the end."""
        full, old = group.size >= self.group_size, group.step <= launch.derived_step - MAX_OPEN_STEPS
        return (full and old) if group.named else (full or old)

    def _next_group_number(self) -> int:
        self._group_count += 1
        return self._group_count - 1
