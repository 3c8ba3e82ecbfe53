"""The one reader of runs. The viewer, the plot, the report and the curriculum only show or apply what it gives."""

import json
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import pyarrow as pa
from pyarrow.compute import field

from limner.runs.appearance import appearance_of
from limner.runs.log import Record, Stored, read_at
from limner.runs.steps import Place
from limner.runs.table import APART, GrowingTable, main_of
from limner.runs.tallies import RECENT, StepTallies, window
from limner.runs.tally import Counted, Tally
from limner.runs.timeline import Timeline

FIRST_PUBLISHED = 1024
"""A long log is published after this many samples, and again each time that their number has doubled."""


class Run:
    """One thread calls `catch_up`. Any number may read meanwhile, and see the run as it was last published."""

    compares_pictures = False
    """Whether the tallies sum what the samples look like, which the alarms need."""

    def __init__(
        self, folder: Path, name: str = "", group_size: int | None = None, groups_per_step: int | None = None
    ) -> None:
        """Raises InputError if the folder is not a run log. The sizes are `Timeline`'s."""
        self.folder, self.name = folder, name
        self.timeline = Timeline(folder, group_size, groups_per_step)
        self.weights: dict[str, float] = {}
        self.conditions: frozenset[str] = frozenset()
        self.group_by: frozenset[str] = frozenset()
        """The fields of the labels that the run's tasks group by."""
        self.derived_steps = False
        self._only_files = True
        self._rows = GrowingTable()
        self._tallies = {evaluation: StepTallies() for evaluation in (False, True)}
        self._publish()

    @classmethod
    def read(
        cls, folder: Path, name: str = "", group_size: int | None = None, groups_per_step: int | None = None
    ) -> Self:
        """The run as it stands."""
        run = cls(folder, name, group_size, groups_per_step)
        run.catch_up()
        return run

    def catch_up(self, stop: threading.Event | None = None) -> None:
        """Read what has been written since the last call."""
        try:
            for stored, place in self.timeline.follow():
                self._add(stored, place)
                if stop and stop.is_set():
                    return
                if self._rows.count >= max(FIRST_PUBLISHED, 2 * len(self.table)):
                    self._publish()
        finally:
            if self._rows.count > len(self.table):
                self._publish()

    def record(self, row: int) -> Record:
        return read_at(self.folder / "samples" / self.table["file"][row].as_py(), self.table["offset"][row].as_py())

    @property
    def is_training(self) -> bool:
        """Files that were scored by name are no training, though they are counted in steps."""
        return len(self.training) > 1 and not self._only_files

    def main_steps(self) -> list[Tally]:
        """The training steps, or the evaluations of a run that has nothing else."""
        return self.training or self.evaluation

    def main_rows(self, *columns: str) -> pa.Table:
        """The samples of the main steps. Naming the columns that are needed spares a copy of the others."""
        return main_of(self.table.select([*columns, *APART]) if columns else self.table)

    def latest_steps(self) -> list[Tally]:
        """The steps that a run is judged by, in order: its recent ones if it trains, and else all its main steps."""
        return window(reversed(self.training), RECENT)[::-1] if self.is_training else self.main_steps()

    def latest_rows(self) -> pa.Table:
        """The samples of the latest steps."""
        first = min((tally.step for tally in self.latest_steps()), default=0)
        return self.main_rows().filter(field("step") >= first)

    def prompts_with(self, words: str) -> list[int]:
        """The prompts in whose request each of the words begins a word, in any letter case."""
        patterns = [re.compile(rf"(?<![a-z0-9]){re.escape(word)}") for word in words.casefold().split()]
        requests = ((prompt, request.casefold()) for prompt, request in self._rows.requests.copy().items())
        return [prompt for prompt, request in requests if all(pattern.search(request) for pattern in patterns)]

    def reward_digests(self, rows: pa.Table) -> frozenset[str]:
        """A digest of each reward that scored these samples, as far as the run records it."""
        stored = map(self.timeline.settings, rows["settings"].unique().to_pylist())
        return frozenset(settings.reward for settings in stored if settings)

    def model(self) -> str | None:
        """The model that `limner eval` or `limner train` says it ran. A stage's log lies two folders inside its run."""
        folder = self.folder.resolve()
        with suppress(OSError, ValueError, KeyError):
            return str(json.loads((folder / "evaluation.json").read_bytes())["settings"]["the model"])
        with suppress(OSError, ValueError, KeyError):
            top = folder.parents[1] if folder.parent.name == "stages" else folder
            return f"{json.loads((top / 'train.json').read_bytes())['model']}, in training"
        return None

    def _add(self, stored: Stored, place: Place) -> None:
        record, sample, score = stored.record, stored.record.sample, stored.record.score
        category = self.timeline.category(record)
        appearance = appearance_of(sample, score, record.vector()) if self.compares_pictures else None
        self._tallies[place.evaluation].add(place, Counted(record.task, category, sample, score, appearance))
        self._rows.add(stored, place, category)
        # Each is replaced and not changed, since another thread may be reading it.
        self.weights = self.weights | score.weights
        self.conditions = self.conditions.union(score.factors)
        self.group_by = self.group_by | {category.field} if category else self.group_by
        self.derived_steps |= sample.step is None
        self._only_files &= bool(sample.name) and sample.step is None and not sample.group

    def _publish(self) -> None:
        for evaluation, tallies in self._tallies.items():
            tallies.leave_out(self.timeline.steps.replaced_from(evaluation))
        self.table: pa.Table = self._rows.table(self.timeline.steps)
        self.choices = self._rows.choices()
        self.training, self.evaluation = self._tallies[False].in_order(), self._tallies[True].in_order()
