"""Noticing that a turn of an episode repeats the one before, so that it is not rendered again."""

from contextlib import suppress
from dataclasses import replace

from limner.core import Drawing, Rejected, Sample, Task
from limner.core.term import is_built_in
from limner.replies.answer import require_answer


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
