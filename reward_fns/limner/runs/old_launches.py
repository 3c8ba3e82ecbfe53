"""Finding the resumes in logs from the first release, whose samples name no launch."""

from bisect import bisect_right
from pathlib import Path

from pydantic import BaseModel

from limner.core import Sample
from limner.runs.log import Record, Stored, last_record, read_lines

EVENTS = "events.jsonl"
RESTART_SECONDS = 10
"""No trainer loads a checkpoint and generates its first replies in less."""


class _Event(BaseModel):
    """A line that `limner train` wrote when it started or ended a trainer."""

    event: str
    time: float
    stage: str | None = None
    step: int


class OldLaunches:
    """Fills in `Sample.launch`, given a run's records in the order in which they were scored.

    `limner train` kept a list of its starts. Without that list, a resume is a return to a step that is already in the
    log, after steps that came in order, and either from a new process once all earlier ones have stopped or, on a
    server that outlived its trainer, after a pause. Anything else is a late sample, and replaces nothing.
    """

    def __init__(self, folder: Path) -> None:
        self._starts = _recorded_starts(folder.resolve())
        self._resume_count = 0
        self._begin_launch()

    def named(self, stored: Stored) -> Sample:
        """The record's sample, with a launch if it is from the first release."""
        record = stored.record
        if "launch" in record.sample.model_fields_set:
            return record.sample
        if index := bisect_right(self._starts, record.time, key=lambda start: start.time):
            found = {"launch": f"start {index}", "first_step": self._starts[index - 1].step}
            return record.sample.model_copy(update=found)
        if (step := record.sample.step) is not None:
            if self._is_resume(record, stored.file, step):
                self._resume_count += 1
                self._begin_launch()
            self._note(record, stored.file, step)
        return record.sample.model_copy(update={"launch": f"resume {self._resume_count}"})

    def _begin_launch(self) -> None:
        self._files: set[Path] = set()
        self._steps: set[tuple[str, int]] = set()
        self._last_step: int | None = None
        self._last_time = 0.0
        self._in_order = True

    def _note(self, record: Record, file: Path, step: int) -> None:
        last = step if self._last_step is None else self._last_step
        self._in_order &= step >= last - 1  # An asynchronous trainer's samples can be one step late.
        self._last_step, self._last_time = max(last, step), record.time
        self._files.add(file)
        self._steps.add((record.task, step))

    def _is_resume(self, record: Record, file: Path, step: int) -> bool:
        if self._last_step is None or step >= self._last_step or not self._in_order:
            return False
        if (record.task, step) not in self._steps:
            return False
        if file not in self._files:
            return all(last is None or last.time <= record.time for last in map(last_record, self._files))
        submitted = record.time - record.score.timings.get("total", 0)
        return step < self._last_step - 1 and submitted - self._last_time >= RESTART_SECONDS


def _recorded_starts(folder: Path) -> list[_Event]:
    """A curriculum has one list for all its stages, above their folders."""
    if (folder / EVENTS).is_file():
        return _starts_in(folder / EVENTS, "")
    if folder.parent.name == "stages" and (folder.parents[1] / EVENTS).is_file():
        return _starts_in(folder.parents[1] / EVENTS, folder.name)
    return []


def _starts_in(path: Path, stage: str) -> list[_Event]:
    starts = [event for event in read_lines(_Event, path) if event.event == "start" and (event.stage or "") == stage]
    return sorted(starts, key=lambda start: start.time)
