"""Finding samples: filters and orders, and the median strip."""

from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.compute import field
from pydantic import BaseModel, Field

from limner.runs.ratings import RATINGS
from limner.runs.table import APART, LABEL, MARKS, TERM, main_of, request_of
from limner_plugin.dashboard.index import RunIndex

PAGE = 64
STRIP = 12

Json = dict[str, Any]


class Query(BaseModel):
    step: int | None = None
    until: int | None = None
    """With it, `step` is the first of a range."""
    label: list[str] = []
    """Fields of the label, each as `field=value`."""
    words: str = ""
    """Of the caption or the request."""
    follow: str = ""
    """The id of a sample, for all that answer the same prompt."""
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

    @property
    def last_step(self) -> int | None:
        return self.step if self.until is None else self.until

    def prompts_only(self) -> "Query":
        """The filters on what was asked, without those on when or how it was answered."""
        return Query(label=self.label, words=self.words, follow=self.follow)


def rejection_tag(reason: str) -> str:
    """What the Status filter calls the samples that were rejected for a reason."""
    return reason if reason.startswith("gate ") else f"rejected: {reason}"


def tags(table: pa.Table) -> list[str]:
    """What the Status filter can find in the run, besides statuses and ratings."""
    marks = [mark for mark in (*MARKS, *APART) if pc.any(table[mark]).as_py()]
    return sorted([*marks, *map(rejection_tag, table["rejection"].unique().drop_null().to_pylist())])


def search(run: RunIndex, query: Query) -> Json:
    """One page. In the order of steps it ends with a whole group, each group's best sample first."""
    among = len(run.table) if query.among is None else min(query.among, len(run.table))
    found = matching(run, query.model_copy(update={"among": among}))
    ordered = in_order(found, query, "row", "group")
    end = query.offset + PAGE
    if query.order == "step" and end < len(found):
        end += ordered["group"][end : end + 3 * PAGE].to_pylist().count(ordered["group"][end - 1].as_py())
    return {
        "cards": [card(run, row) for row in ordered["row"][query.offset : end].to_pylist()],
        "total": len(found),
        "next": end if end < len(found) else None,
        "among": among,
        "step": _step_figures(run, query),
    }


def _step_figures(run: RunIndex, query: Query) -> Json | None:
    """Those of the whole step, if the listing is of one."""
    steps = run.evaluation if query.status == "evaluation" else run.main_steps()
    tally = next((tally for tally in steps if tally.step == query.step == query.last_step), None)
    return {"step": tally.step, "samples": tally.samples, **tally.figures} if tally else None


def in_order(found: pa.Table, query: Query, *columns: str) -> pa.Table:
    keys = [(column, order) for column, order in _sort_keys(query) if column in found.column_names]
    return (found.select(columns) if columns else found).take(pc.sort_indices(found, keys))


def matching(run: RunIndex, query: Query) -> pa.Table:
    table = run.table[: query.among]

    def column(name: str) -> pc.Expression:
        return field(name) if name in table.column_names else pc.scalar(None)

    conditions = [column(LABEL + name) == value for name, _, value in (pair.partition("=") for pair in query.label)]
    if query.step is not None:
        conditions.append(field("step") >= query.step)
    if query.last_step is not None:
        conditions.append(field("step") <= query.last_step)
    if query.words.strip():
        conditions.append(field("prompt").isin(pa.array(run.prompts_with(query.words), pa.int64())))
    if query.follow:
        conditions.append(field("prompt").isin(table["prompt"].filter(pc.equal(table["id"], query.follow))))
    if query.status:
        conditions.append(_tagged(run, query.status))
    if query.low is not None:
        conditions.append(column(query.value_column) >= query.low)
    if query.high is not None:
        conditions.append(column(query.value_column) <= query.high)
    return table.filter(reduce(and_, conditions)) if conditions else table


def _tagged(run: RunIndex, tag: str) -> pc.Expression:
    if tag in RATINGS:
        return shows([picture for picture, rating in run.ratings().items() if rating == tag])
    if tag in (*MARKS, *APART):
        return field(tag)
    return (field("status") == tag) | (field("rejection") == tag.removeprefix("rejected: "))


def shows(pictures: Collection[str]) -> pc.Expression:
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
        "labels": [*labels, *(name for name in APART if cells[name])],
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


def strip(run: RunIndex, query: Query) -> list[Json]:
    """For steps spread over the run, the picture whose reward is the median of that step's pictures."""
    table = matching(run, query.prompts_only()).select(["row", "step", "reward", "picture", *APART])
    table = main_of(table.filter(field("picture").is_valid() & field("reward").is_valid()))
    steps = np.unique(table["step"])
    cards = []
    for step in steps[np.linspace(0, len(steps) - 1, min(STRIP, len(steps))).round().astype(int)]:
        rows = table.filter(pc.equal(table["step"], step)).sort_by("reward")["row"]
        cards.append(card(run, rows[(len(rows) - 1) // 2].as_py()))
    return cards
