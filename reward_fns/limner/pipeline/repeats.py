"""Noticing that a reply repeats another's drawing, so that the work is done once."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from limner.core import Drawing, Rejected, Sample, Task
from limner.core.term import is_built_in
from limner.pipeline.step import Known, Step
from limner.replies.answer import require_answer


class Repeats:
    """Of the samples that are being scored at once, those with one prompt and one drawing share their readings.

    A user's task or term may read any part of a sample, so it still sees each one.
    """

    def __init__(self) -> None:
        self._firsts: dict[Hashable, asyncio.Future[Known]] = {}

    @asynccontextmanager
    async def join(self, step: Step, sample: Sample) -> AsyncIterator[tuple[Known, Callable[[Known], object]]]:
        """Gives what an earlier sample found out, once that is done, and a function to pass on what this one finds."""
        if (key := _key(step, sample)) is None:
            yield Known(), lambda known: None
        elif key in self._firsts:
            yield _shareable(step, await asyncio.shield(self._firsts[key])), lambda known: None
        else:
            first = self._firsts[key] = asyncio.get_running_loop().create_future()
            try:
                yield Known(), first.set_result
            finally:
                del self._firsts[key]
                if not first.done():
                    first.set_result(Known())


def _key(step: Step, sample: Sample) -> Hashable:
    """None for a sample that shares nothing."""
    if sample.picture is None and is_built_in(type(step.task)) and step.task.medium_for(sample.label):
        with suppress(Exception):  # Drawing it will meet the same fault, and report it.
            require_answer(sample)
            source = _source(step.task, sample, sample.completion, sample.truncated)
            return step.name, source, sample.truncated, repr(sample.label), sample.prompt
    return None


def _shareable(step: Step, known: Known) -> Known:
    """After a failure of ours, each sample makes its own try."""
    if known.drawing is None or not isinstance(known.drawing.failure, Rejected | None):
        return Known()
    own = {name for name, term in step.terms.items() if is_built_in(type(term))}
    readings = {name: reading for name, reading in known.readings.items() if name in own}
    return Known(replace(known.drawing, seconds=0), readings, known.embedding)


def repeated_drawing(task: Task, sample: Sample) -> Drawing | None:
    """The previous turn's drawing, if this turn's source is the same."""
    if not sample.earlier or (before := sample.earlier[-1]).score.status == "unscored" or before.reduced:
        return None
    with suppress(Rejected):
        require_answer(sample)
        if _source(task, sample, sample.completion, sample.truncated) == _source(
            task, sample, before.completion, False
        ):
            drawing = replace(Drawing.stored(before.score, before.score.png), truncated=sample.truncated)
            if drawing.picture:
                return drawing
            if before.score.cause in ("cannot run", "over budget", "not allowed"):
                return replace(drawing, failure=Rejected(before.score.reason, cause=before.score.cause))
    return None


def _source(task: Task, sample: Sample, reply: str, truncated: bool) -> str:
    """A user's task may draw from any part of the reply."""
    medium = task.medium_for(sample.label) if is_built_in(type(task)) else None
    return (medium.extract(reply, truncated) if medium else reply).strip()
