"""What the Rate tab asks about: single pictures, or two of one group."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow.compute import field

from limner.models.picking import most_informative
from limner_plugin.dashboard.gallery import Json, card, shows
from limner_plugin.dashboard.index import RunIndex

CANDIDATES = 600
QUEUE = 12

_ACCEPTED = (field("status") == "ok") & field("picture").is_valid()
"""The taste probe is never asked about a picture that failed a gate."""


def pictures_to_rate(run: RunIndex, skipped: Collection[str]) -> Json:
    """Each question is a list of one card."""
    table, ratings = run.table.select(["row", "status", "picture", "embedder"]), run.ratings()
    unrated = table.filter(_ACCEPTED & ~shows([*ratings, *skipped]))
    embedder = pc.last(unrated["embedder"]).as_py()
    comparable = field("embedder") == embedder if embedder else pc.scalar(True)
    rows = _shuffled(_distinct(unrated.filter(comparable)), len(table), seed=len(ratings))
    if embedder:
        rows, candidates = _vectors(run, rows)
        known = _vectors(run, _distinct(table.filter(shows(ratings) & comparable))[-1000:])[1]
        if len(rows):
            rows = rows[most_informative(candidates, known.reshape(-1, candidates.shape[1]), QUEUE)]
    return {"questions": [[card(run, int(row))] for row in rows[:QUEUE]], "ranked": bool(embedder)}


def pairs_to_compare(run: RunIndex, skipped: Collection[str]) -> Json:
    """Each question is two cards of one group, in random order. A skipped one is its pictures with a space between."""
    table, choices = run.table.select(["row", "id", "group", "status", "picture"]).filter(_ACCEPTED), run.chosen_pairs()
    compared = table.filter(field("id").isin(pa.array([id for pair in choices for id in pair], pa.string())))
    picture_of = dict(zip(compared["id"].to_pylist(), compared["picture"].to_pylist(), strict=True))
    asked = {frozenset(map(picture_of.get, pair)) for pair in choices} | {frozenset(each.split()) for each in skipped}
    sizes = table.group_by("group").aggregate([("picture", "count_distinct")])
    groups = np.sort(sizes.filter(field("picture_count_distinct") > 1)["group"])
    random, questions = np.random.default_rng(len(asked)), []
    for group in _shuffled(groups, groups.max(initial=0) + 1, seed=len(asked)):
        members = table.filter(pc.equal(table["group"], group))
        rows = dict(zip(members["picture"].to_pylist(), members["row"].to_pylist(), strict=True))
        pairs = combinations(random.permutation(list(rows)).tolist(), 2)
        if pair := next((pair for pair in pairs if frozenset(pair) not in asked), None):
            asked.add(frozenset(pair))
            questions.append([card(run, rows[picture]) for picture in pair])
        if len(questions) == QUEUE:
            break
    return {"questions": questions, "ranked": False}


def _shuffled(numbers: NDArray[np.int64], count: int, seed: int) -> NDArray[np.int64]:
    """Some of a run's rows or groups. Later ones get better odds, since the policy will paint more like them."""
    odds = np.random.default_rng(seed).exponential(size=len(numbers)) / (numbers + count / 4)
    return numbers[np.argsort(odds)[:CANDIDATES]]


def _distinct(table: pa.Table) -> NDArray[np.int64]:
    """The first row of each picture."""
    return np.sort(table.group_by("picture").aggregate([("row", "min")])["row_min"])


def _vectors(run: RunIndex, rows: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    found = {row: vector for row in rows if (vector := run.record(row).vector()) is not None}
    return np.array(list(found), np.int64), np.array(list(found.values()), np.float32)
