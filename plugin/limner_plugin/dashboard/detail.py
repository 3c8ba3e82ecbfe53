"""One sample in full: its code, and for an episode each turn and what it changed."""

import difflib
import re
from itertools import pairwise

from limner.core import Score
from limner.pipeline.formula import own_score
from limner.runs.log import Record
from limner.runs.sources import source_of
from limner_plugin.dashboard.gallery import Json, card
from limner_plugin.dashboard.index import RunIndex

LONG_LINE = 200
"""Longer lines are compared statement by statement or tag by tag, since a whole drawing may be on one."""
MAX_COMPARED_LINES = 3000


def detail(run: RunIndex, row: int) -> Json:
    record = run.record(row)
    return card(run, row) | {
        "task": record.task,
        "time": record.time,
        "sample": record.sample.model_dump(exclude={"image", "picture", "earlier"}),
        "score": _shown(record.score),
        "code": source_of(run.folder, record),
        "turns": _turns(run, record) if record.sample.earlier else [],
    }


def _shown(score: Score) -> Json:
    return score.model_dump(exclude={"png", "last_turn"})


def _turns(run: RunIndex, record: Record) -> list[Json]:
    sample, pictures = record.sample, dict(enumerate(record.earlier_pictures))
    turns: list[Json] = [
        {"picture": pictures.get(at), "score": _shown(turn.score), "reply": turn.completion, "feedback": turn.feedback}
        for at, turn in enumerate(sample.earlier)
    ]
    last = _shown(own_score(record.score))
    turns.append({"picture": record.picture, "score": last, "reply": sample.completion, "feedback": ""})
    for number, turn in enumerate(turns, 1):
        turn.update(code=source_of(run.folder, record, number), changes=None)
    for before, after in pairwise(turns):
        if before["code"] is not None and after["code"] is not None:
            after["changes"] = changes(before["code"], after["code"])
    return turns


def changes(before: str, after: str) -> list[str] | None:
    """The lines of a unified diff, which each begin with `+`, `-`, a space or `@`. None if the code is too long."""
    old, new = _lines(before), _lines(after)
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        return None
    return list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]


def _lines(code: str) -> list[str]:
    lines = code.strip().splitlines()
    if max(map(len, lines), default=0) <= LONG_LINE:
        return lines
    return [part for line in lines for part in (re.split(r"(?<=[;>])(?=.)", line) if len(line) > LONG_LINE else [line])]
