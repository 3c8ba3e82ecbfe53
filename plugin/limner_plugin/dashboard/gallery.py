"""Finding samples: filters and orders, the median strip, and the queue of pictures to rate."""

from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow.compute import field
from pydantic import BaseModel, Field

from limner.models.picking import most_informative
from limner.runs.ratings import RATINGS
from limner.runs.table import LABEL, MARKS, TERM, request_of
from limner_plugin.dashboard.index import RunIndex

PAGE = 64
STRIP = 12
CANDIDATES = 600
QUEUE = 12

Json = dict[str, Any]

_APART = ("evaluation", "replaced")
"""The samples that the training curves leave out."""


class Query(BaseModel):
    step: int | None = None
    until: int | None = None
    """With it, `step` is the first of a range."""
    label: list[str] = []
    """Fields of the label, each as `field=value`."""
    status: str = ""
    """A status, a reason for rejection, a mark or a rating."""
    term: str = ""
    """What `low`, `high` and the order `term` go by. The default is the reward."""
    low: float | None = None
    high: float | None = None
    order: Literal["step", "reward", "advantage", "term", "category", "status"] = "step"
    ascending: bool = False
    offset: int = Field(default=0, ge=0)
    among: int | None = Field(default=None, ge=0)
    """Only the first so many samples, so that later pages fit the first while the run grows."""

    @property
    def value_column(self) -> str:
        return TERM + self.term if self.term else "reward"


def rejection_tag(reason: str) -> str:
    """What the Status filter calls the samples that were rejected for a reason."""
    return reason if reason.startswith("gate ") else f"rejected: {reason}"


def tags(table: pa.Table) -> list[str]:
    """What the Status filter can find in the run, besides statuses and ratings."""
    marks = [mark for mark in (*MARKS, *_APART) if pc.any(table[mark]).as_py()]
    return sorted([*marks, *map(rejection_tag, table["rejection"].unique().drop_null().to_pylist())])


def search(run: RunIndex, query: Query) -> Json:
    """One page. In the order of steps it ends with a whole group, each group's best sample first."""
    among = len(run.table) if query.among is None else min(query.among, len(run.table))
    found = matching(run, query.model_copy(update={"among": among}))
    keys = [(column, order) for column, order in _sort_keys(query) if column in found.column_names]
    ordered = found.select(["row", "group"]).take(pc.sort_indices(found, keys))
    end = query.offset + PAGE
    if query.order == "step" and end < len(found):
        end += ordered["group"][end : end + 3 * PAGE].to_pylist().count(ordered["group"][end - 1].as_py())
    return {
        "cards": [card(run, row) for row in ordered["row"][query.offset : end].to_pylist()],
        "total": len(found),
        "next": end if end < len(found) else None,
        "among": among,
    }


def matching(run: RunIndex, query: Query) -> pa.Table:
    table = run.table[: query.among]

    def column(name: str) -> pc.Expression:
        return field(name) if name in table.column_names else pc.scalar(None)

    conditions = [column(LABEL + name) == value for name, _, value in (pair.partition("=") for pair in query.label)]
    if query.step is not None:
        conditions.append(field("step") >= query.step)
    if (last := query.step if query.until is None else query.until) is not None:
        conditions.append(field("step") <= last)
    if query.status:
        conditions.append(_tagged(run, query.status))
    if query.low is not None:
        conditions.append(column(query.value_column) >= query.low)
    if query.high is not None:
        conditions.append(column(query.value_column) <= query.high)
    return table.filter(reduce(and_, conditions)) if conditions else table


def _tagged(run: RunIndex, tag: str) -> pc.Expression:
    if tag in RATINGS:
        return _shows([picture for picture, rating in run.ratings().items() if rating == tag])
    if tag in (*MARKS, *_APART):
        return field(tag)
    return (field("status") == tag) | (field("rejection") == tag.removeprefix("rejected: "))


def _shows(pictures: Collection[str]) -> pc.Expression:
    return field("picture").isin(pa.array(list(pictures), pa.string()))


def _sort_keys(query: Query) -> list[tuple[str, str]]:
    """The deciding one first. A missing value sorts last either way."""
    up, down = "ascending", "descending"
    usual, alphabetical = (up, down) if query.ascending else (down, up)
    if query.order == "step":
        return [("replaced", up), ("step", usual), ("evaluation", up), ("group", usual), ("reward", down)]
    if query.order in ("category", "status"):
        return [(query.order, alphabetical), ("reward", down)]
    return [(query.value_column if query.order == "term" else query.order, usual), ("step", down)]


def card(run: RunIndex, row: int) -> Json:
    record, (cells,) = run.record(row), run.table[row : row + 1].to_pylist()
    sample, score = record.sample, record.score
    labels = filter(None, (cells.get(LABEL + name) for name in label_choices(run)))
    return {key: cells[key] for key in ("row", "id", "step", "group", "category", "advantage")} | {
        "labels": [*labels, *(name for name in _APART if cells[name])],
        # Of a prompt, only the last line differs from the others.
        "brief": (request_of(record).rpartition("\n")[2] or sample.name)[:300],
        "picture": record.picture,
        "text": "" if record.picture else (score.reason or sample.completion)[:200],
        "status": score.status,
        "gate": score.gate,
        "reward": score.reward,
        "terms": score.terms,
        "turnRewards": score.turn_rewards,
        "marks": [mark for mark in MARKS if cells[mark]],
        "rating": run.ratings().get(record.picture or ""),
    }


def label_choices(run: RunIndex) -> dict[str, list[str]]:
    """The values of the fields that tasks group by, and then of the others that tell samples apart."""
    grouped = {name: values for name, values in run.choices.items() if name in run.group_by}
    return grouped | {name: values for name, values in run.choices.items() if len(values) > 1}


def strip(run: RunIndex, label: list[str]) -> list[Json]:
    """For steps spread over the run, the picture whose reward is the median of that step's pictures."""
    drawn = field("picture").is_valid() & field("reward").is_valid() & ~field("replaced") & ~field("evaluation")
    table = matching(run, Query(label=label)).select(["row", "step", "reward", "picture", *_APART]).filter(drawn)
    steps = np.unique(table["step"])
    cards = []
    for step in steps[np.linspace(0, len(steps) - 1, min(STRIP, len(steps))).round().astype(int)]:
        rows = table.filter(pc.equal(table["step"], step)).sort_by("reward")["row"]
        cards.append(card(run, rows[(len(rows) - 1) // 2].as_py()))
    return cards


def queue(run: RunIndex, skipped: list[str]) -> Json:
    """Unrated pictures that passed the gates, since the taste probe is never asked about the others."""
    table, ratings = run.table.select(["row", "status", "picture", "embedder"]), run.ratings()
    unrated = table.filter((field("status") == "ok") & field("picture").is_valid() & ~_shows([*ratings, *skipped]))
    embedder = pc.last(unrated["embedder"]).as_py()
    comparable = field("embedder") == embedder if embedder else pc.scalar(True)
    rows = _distinct(unrated.filter(comparable))
    # Later samples get better odds: the policy will paint more like them than like the first ones.
    odds = np.random.default_rng(len(ratings)).exponential(size=len(rows)) / (rows + len(table) / 4)
    rows = rows[np.argsort(odds)[:CANDIDATES]]
    if embedder:
        rows, candidates = _vectors(run, rows)
        known = _vectors(run, _distinct(table.filter(_shows(ratings) & comparable))[-1000:])[1]
        if len(rows):
            rows = rows[most_informative(candidates, known.reshape(-1, candidates.shape[1]), QUEUE)]
    return {"cards": [card(run, int(row)) for row in rows[:QUEUE]], "ranked": bool(embedder)}


def _distinct(table: pa.Table) -> NDArray[np.int64]:
    """The first row of each picture."""
    return np.sort(table.group_by("picture").aggregate([("row", "min")])["row_min"])


def _vectors(run: RunIndex, rows: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    found = {row: vector for row in rows if (vector := run.record(row).vector()) is not None}
    return np.array(list(found), np.int64), np.array(list(found.values()), np.float32)
