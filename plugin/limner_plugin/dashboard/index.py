"""What the viewer keeps in memory about a run. Everything else is read from the log when it is shown."""

import threading
from pathlib import Path

from limner.health.history import History, Report
from limner.health.similarity import appearance_of
from limner.health.tally import rejection_reason, was_truncated
from limner.runs.log import Record, Stored, read_at
from limner.runs.ratings import FILE, Rating, read_ratings
from limner.runs.steps import Place
from limner.runs.timeline import Timeline
from limner_plugin.dashboard.table import Codes, Columns, Table

MESSAGE_LENGTH = 160
FIRST_SHOWN = 1024
"""A long log is shown after this many samples, and again each time that their number has doubled."""
PREVIEW_BYTES = 6_000_000
"""The end of a longer log is shown while the rest is read."""

_COLUMNS = (*Place._fields, "picture", "embedder", "message", "file", "offset")


class RunIndex:
    """One thread calls `catch_up`. Any number may read meanwhile, and see the run as it was last published."""

    def __init__(
        self, folder: Path, name: str, group_size: int | None = None, groups_per_step: int | None = None
    ) -> None:
        self.folder = folder
        self.name = name
        self.pictures, self.messages = Codes[str](), Codes[str]()
        self.weights: dict[str, float] = {}
        self.conditions: set[str] = set()
        self.derived_steps = False
        self.loaded = False
        self.problem: str | None = None
        self._timeline = Timeline(folder, group_size, groups_per_step)
        self.progress = self._timeline.reader.progress
        self._histories = {evaluation: History() for evaluation in (False, True)}
        self._embedders, self._files = Codes[str](), Codes[Path]()
        self._columns = Columns(_COLUMNS)
        self._rows_by_id: dict[str, int] = {}
        self._table = self._columns.table(self._timeline.steps)
        self._reports: dict[bool, list[Report]] = {False: [], True: []}
        self._ratings: tuple[int, dict[str, Rating]] = (0, {})

    def catch_up(self, stop: threading.Event | None = None) -> None:
        """Read what has been written since the last call."""
        try:
            for stored, place in self._timeline.follow():
                self._add(stored, place)
                if stop and stop.is_set():
                    return
                if len(self._columns) >= max(FIRST_SHOWN, 2 * len(self._table)):
                    self._publish()
        finally:
            if len(self._columns) > len(self._table):
                self._publish()
        self.loaded = True

    def preview(self) -> "RunIndex | None":
        """The newest samples of a long log, if they say which steps they belong to."""
        size = self._timeline.reader.size()
        if size < 4 * PREVIEW_BYTES:
            return None
        newest = RunIndex(self.folder, self.name)
        newest._timeline.reader.skip_to_last(PREVIEW_BYTES / size)
        newest.catch_up()
        newest.loaded, newest.progress = False, self.progress
        return None if newest.derived_steps else newest

    def table(self) -> Table:
        return self._table

    def reports(self, evaluation: bool = False) -> list[Report]:
        """Each step's report, in order, for the training samples or the evaluation samples."""
        return self._reports[evaluation]

    def row_of(self, record_id: str) -> int | None:
        row = self._rows_by_id.get(record_id)
        return row if row is not None and row < len(self._table) else None

    def record(self, row: int) -> Record:
        return read_at(self._files.values[self._table["file"][row]], int(self._table["offset"][row]))

    def ratings(self) -> dict[str, Rating]:
        """Read again whenever the file has grown, since another viewer may be rating the same run."""
        path = self.folder / FILE
        size = path.stat().st_size if path.exists() else 0
        if size != self._ratings[0]:
            self._ratings = size, read_ratings(self.folder)
        return self._ratings[1]

    def _add(self, stored: Stored, place: Place) -> None:
        record = stored.record
        sample, score = record.sample, record.score
        self._histories[place.evaluation].add(place, sample, score, appearance_of(sample, score, record.vector()))
        reason = rejection_reason(score)
        integers = place._asdict() | {
            "picture": self.pictures.add(record.picture),
            "embedder": self._embedders.add(record.embedder),
            "message": self.messages.add((score.reason or "")[:MESSAGE_LENGTH] if reason else None),
            "file": self._files.add(stored.file),
            "offset": stored.offset,
        }
        tags = [score.status, *marks_of(record), *([rejection_tag(reason)] if reason else [])]
        label = {field: value for field, value in sample.label.items() if field not in ("brief", "caption")}
        self._rows_by_id[record.id] = len(self._columns)
        self._columns.add(integers, score.reward, score.terms, label | {"task": record.task}, tags)
        self.weights = self.weights | score.weights
        self.conditions = self.conditions | score.factors.keys()
        self.derived_steps |= sample.step is None

    def _publish(self) -> None:
        for evaluation, history in self._histories.items():
            history.leave_out(self._timeline.steps.replaced_from(evaluation))
        self._reports = {evaluation: history.reports() for evaluation, history in self._histories.items()}
        self._table = self._columns.table(self._timeline.steps)


def marks_of(record: Record) -> list[str]:
    score = record.score
    marks = {
        "repaired": score.repairs,
        "capped": score.caps,
        "partial": score.partial,
        "truncated": was_truncated(record.sample, score),
        "unchanged": score.unchanged,
    }
    return [mark for mark, present in marks.items() if present]


def rejection_tag(reason: str) -> str:
    """What the Status filter calls the samples that were rejected for a reason."""
    return reason if reason.startswith("gate ") else f"rejected: {reason}"
