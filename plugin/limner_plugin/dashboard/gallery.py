"""Finding samples: filters and orders, the median strip, and the queue of pictures to rate."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from limner.health.tally import style_of
from limner.models.picking import most_informative
from limner.runs.log import Record
from limner.runs.ratings import RATINGS
from limner_plugin.dashboard.index import RunIndex, marks_of
from limner_plugin.dashboard.table import Table

PAGE = 64
STRIP = 12
CANDIDATES = 600
QUEUE = 12

Json = dict[str, Any]


class Query(BaseModel):
    step: int | None = None
    until: int | None = None
    """With it, `step` is the first of a range."""
    style: str = ""
    label: list[str] = []
    """Other fields of the label, each as `field=value`."""
    status: str = ""
    """A status, a reason for rejection, a mark or a rating."""
    term: str = ""
    """What `low`, `high` and the order `term` go by. The default is the reward."""
    low: float | None = None
    high: float | None = None
    order: Literal["step", "reward", "advantage", "term", "style", "status"] = "step"
    ascending: bool = False
    offset: int = Field(default=0, ge=0)
    among: int | None = Field(default=None, ge=0)
    """Only the first so many samples, so that later pages fit the first while the run grows."""


def search(run: RunIndex, query: Query) -> Json:
    """One page. In the order of steps it ends with a whole group, each group's best sample first."""
    table = run.table()
    among = len(table) if query.among is None else min(query.among, len(table))
    value = _value(table, query)
    rows = np.flatnonzero(_matching(run, table, query, value)[:among])
    rows = rows[np.lexsort([key[rows] for key in reversed(_keys(table, query, value))])]
    end = query.offset + PAGE
    if query.order == "step" and end < len(rows):
        end += int((table["group"][rows[end : end + 3 * PAGE]] == table["group"][rows[end - 1]]).sum())
    return {
        "cards": [card(run, table, int(row), run.record(row)) for row in rows[query.offset : end]],
        "total": len(rows),
        "next": end if end < len(rows) else None,
        "among": among,
    }


def matching_rows(run: RunIndex, query: Query) -> list[int]:
    table = run.table()
    return [int(row) for row in np.flatnonzero(_matching(run, table, query, _value(table, query)))]


def _value(table: Table, query: Query) -> NDArray[np.float64]:
    return table.terms.get(query.term, np.full(len(table), np.nan)) if query.term else table.reward


def _matching(run: RunIndex, table: Table, query: Query, value: NDArray[np.float64]) -> NDArray[np.bool_]:
    mask = np.ones(len(table), np.bool_)
    if query.step is not None:
        mask &= table["step"] >= query.step
    if (last := query.step if query.until is None else query.until) is not None:
        mask &= table["step"] <= last
    if query.style:
        mask &= table.labelled("style", query.style)
    for field, _, wanted in (pair.partition("=") for pair in query.label):
        mask &= table.labelled(field, wanted)
    if query.status in RATINGS:
        mask &= _with_pictures(run, table, [name for name, rating in run.ratings().items() if rating == query.status])
    elif query.status:
        mask &= table.tagged(query.status)
    if query.low is not None:
        mask &= value >= query.low
    if query.high is not None:
        mask &= value <= query.high
    return mask


def _keys(table: Table, query: Query, value: NDArray[np.float64]) -> list[NDArray[Any]]:
    """Sort keys, the deciding one first. NaN sorts last either way."""
    sign = 1 if query.ascending else -1
    if query.order == "step":
        return [table.replaced, sign * table["step"], table["evaluation"], sign * table["group"], -table.reward]
    if query.order == "style":
        styles = table.labels["style"]
        ranks = np.append(np.argsort(np.argsort(styles.values)), -1)
        return [-sign * ranks[styles.codes], -table.reward]
    if query.order == "status":
        return [-sign * (table.tagged("rejected") + 2 * table.tagged("unscored")), -table.reward]
    return [sign * {"reward": table.reward, "advantage": table.advantage, "term": value}[query.order], -table["step"]]


def _with_pictures(run: RunIndex, table: Table, pictures: list[str]) -> NDArray[np.bool_]:
    return np.isin(table["picture"], [run.pictures.find(name) for name in pictures])


def card(run: RunIndex, table: Table, row: int, record: Record) -> Json:
    sample, score = record.sample, record.score
    advantage = float(table.advantage[row])
    return {
        "row": row,
        "id": record.id,
        "step": int(table["step"][row]),
        "group": int(table["group"][row]),
        "style": style_of(sample),
        "labels": _labels(table, row),
        "brief": _brief(record)[:300],
        "picture": record.picture,
        "text": "" if record.picture else (score.reason or sample.completion)[:200],
        "status": score.status,
        "gate": score.gate,
        "reward": score.reward,
        "advantage": None if math.isnan(advantage) else advantage,
        "terms": score.terms,
        "turnRewards": score.turn_rewards,
        "marks": marks_of(record),
        "rating": run.ratings().get(record.picture or ""),
    }


def _labels(table: Table, row: int) -> list[str]:
    """What sets the row's group apart: its style, the other fields that vary, and whether curves leave it out."""
    apart = {"evaluation": table["evaluation"][row], "replaced": table.replaced[row]}
    return [*table.label_of(row), *(name for name, applies in apart.items() if applies)]


def _brief(record: Record) -> str:
    """What was asked for. Of a prompt it is the last line of the user's turn, since the rest is the same for all."""
    label = record.sample.label
    turn = record.sample.prompt.rpartition("<|im_start|>user")[2].partition("<|im_end|>")[0]
    return str(label.get("brief") or label.get("caption") or turn.strip().rpartition("\n")[2] or record.sample.name)


def strip(run: RunIndex, style: str) -> list[Json]:
    """For steps spread over the run, the picture whose reward is the median of that step's pictures."""
    table = run.table()
    mask = (table["picture"] >= 0) & ~np.isnan(table.reward) & table.in_curves()
    if style:
        mask &= table.labelled("style", style)
    steps = np.unique(table["step"][mask])
    medians = []
    for step in steps[np.linspace(0, len(steps) - 1, min(STRIP, len(steps))).round().astype(int)]:
        rows = np.flatnonzero(mask & (table["step"] == step))
        medians.append(int(rows[np.argsort(table.reward[rows], kind="stable")[(len(rows) - 1) // 2]]))
    return [card(run, table, row, run.record(row)) for row in medians]


def queue(run: RunIndex, skipped: list[str]) -> Json:
    """Unrated pictures that passed the gates, since the taste probe is never asked about the others."""
    table = run.table()
    rated = _with_pictures(run, table, list(run.ratings()))
    mask = table.tagged("ok") & (table["picture"] >= 0) & ~rated & ~_with_pictures(run, table, skipped)
    embedder = table["embedder"][mask].max(initial=-1)
    comparable = table["embedder"] == embedder
    rows = _distinct(table, mask & comparable)
    # Later samples get better odds: the policy will paint more like them than like the first ones.
    odds = np.random.default_rng(int(rated.sum())).exponential(size=len(rows)) / (rows + len(table) / 4)
    rows = rows[np.argsort(odds)[:CANDIDATES]]
    if embedder >= 0:
        rows, candidates = _vectors(run, rows)
        known = _vectors(run, _distinct(table, rated & comparable)[-1000:])[1]
        if len(rows):
            rows = rows[most_informative(candidates, known.reshape(-1, candidates.shape[1]), QUEUE)]
    return {
        "cards": [card(run, table, int(row), run.record(row)) for row in rows[:QUEUE]],
        "ranked": bool(embedder >= 0),
    }


def _distinct(table: Table, mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """One row for each picture."""
    rows = np.flatnonzero(mask)
    return np.sort(rows[np.unique(table["picture"][rows], return_index=True)[1]])


def _vectors(run: RunIndex, rows: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    found = {row: vector for row in rows if (vector := run.record(row).vector()) is not None}
    return np.array(list(found), np.int64), np.array(list(found.values()), np.float32)
