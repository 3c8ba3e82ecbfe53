"""A run's samples as an Arrow table, with one row for each in the order of scoring. Their texts stay in the log."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from limner.runs.log import Record, Stored
from limner.runs.steps import Place, StepAssigner
from limner.runs.tally import Category, rejection_reason, was_truncated

MARKS = ("repaired", "capped", "partial", "truncated", "unchanged")
APART = ("evaluation", "replaced")
"""The samples that the training curves leave out."""
TERM, LABEL = "term.", "label."
"""Each term and each field of the labels has a column, whose name begins like this."""

MESSAGE_LENGTH = 160
REQUEST_LENGTH = 1000
MAX_FIELDS = 24
MAX_CHOICES = 100
MAX_CHOICE_LENGTH = 40
"""A field with more or longer values than these is free text, and has no column, unless its task groups by it."""

_BATCH = 2048
_DESCRIPTIONS = ("brief", "caption")
"""The fields in which a label may say in words what is asked for."""
_TEXTS = ("id", "task", "name", "status", "rejection", "message", "category", "picture", "embedder", "settings", "file")
_TYPES = {
    **dict.fromkeys(("row", "step", "group", "resume_count", "prompt", "offset"), pa.int64()),
    **dict.fromkeys(("evaluation", *MARKS), pa.bool_()),
    **dict.fromkeys(_TEXTS, pa.string()),
    "reward": pa.float64(),
}


def request_of(record: Record) -> str:
    """What was asked for, in words: the label's description, or else the user's last message."""
    sample = record.sample
    return _description(record) or (sample.messages[-1]["content"] if sample.messages else sample.prompt).strip()


def main_of(rows: pa.Table) -> pa.Table:
    """The rows that belong in one mean: the training samples, or else the evaluations, or else the replaced ones."""
    for column in reversed(APART):
        if not compute.all(rows[column]).as_py():
            rows = rows.filter(compute.invert(rows[column]))
    return rows


def _description(record: Record) -> str:
    label = record.sample.label
    return next((str(label[field]) for field in _DESCRIPTIONS if label.get(field)), "")


def _prompt_key(record: Record) -> int:
    """Equal for the same question in any run that this process reads."""
    label = {field: value for field, value in record.sample.label.items() if field not in ("task", "medium")}
    return hash((record.task, json.dumps(label, sort_keys=True), request_of(record), *record.prompt_images))


class GrowingTable:
    """Not safe across threads."""

    def __init__(self) -> None:
        self.count = 0
        self.requests: dict[int, str] = {}
        """The end of what each prompt asks for, by the value in the column `prompt`."""
        self._types = dict(_TYPES)
        self._batches: list[pa.Table] = []
        self._waiting: list[dict[str, Any]] = []
        self._choices: dict[str, set[str]] = {}
        self._free_text = set(_DESCRIPTIONS)

    def add(self, stored: Stored, place: Place, category: Category | None) -> None:
        record, score = stored.record, stored.record.score
        rejection = rejection_reason(score)
        label = self._short_fields(record.sample.label | {"task": record.task}, category)
        terms = {TERM + name: value for name, value in score.terms.items()}
        if not terms.keys() <= self._types.keys():
            self._types |= dict.fromkeys(terms, pa.float64())
        if (prompt := _prompt_key(record)) not in self.requests:
            self.requests[prompt] = request_of(record)[-REQUEST_LENGTH:]
        row = {
            "row": self.count,
            "id": record.id,
            "task": record.task,
            "name": record.sample.name,
            "prompt": prompt,
            "category": category.value if category else None,
            "status": score.status,
            "reward": score.reward,
            "rejection": rejection,
            "message": (score.reason or "")[:MESSAGE_LENGTH] if rejection else None,
            "repaired": bool(score.repairs),
            "capped": bool(score.caps),
            "partial": score.partial,
            "truncated": was_truncated(record.sample, score),
            "unchanged": score.unchanged,
            "picture": record.picture,
            "embedder": record.embedder,
            "settings": record.settings,
            "file": stored.file.name,
            "offset": stored.offset,
        }
        self._waiting.append(row | place._asdict() | terms | label)
        self.count += 1
        if len(self._waiting) >= _BATCH:
            self._end_batch()

    def choices(self) -> dict[str, list[str]]:
        """The values of each field of the labels that has a column."""
        return {field: sorted(values) for field, values in self._choices.items()}

    def table(self, steps: StepAssigner) -> pa.Table:
        """With two more columns, which later samples can change: `advantage`, and `replaced` by a resume."""
        self._end_batch()
        table = pa.concat_tables(self._batches, promote_options="default").combine_chunks()
        self._batches = [table]
        limits = np.array([steps.replaced_from(evaluation) for evaluation in (False, True)])
        limit = limits[table["evaluation"].to_numpy().astype(int), table["resume_count"].to_numpy()]
        replaced = pa.array(table["step"].to_numpy() >= limit)
        return table.append_column("replaced", replaced).append_column("advantage", _advantages(table))

    def _end_batch(self) -> None:
        types = self._types | {LABEL + field: pa.string() for field in self._choices}
        self._batches.append(pa.Table.from_struct_array(pa.array(self._waiting, pa.struct(types))))
        self._waiting = []

    def _short_fields(self, label: Mapping[str, object], category: Category | None) -> dict[str, str]:
        """The label's columns. A field that turns out to be free text loses its own."""
        columns = {}
        for field, value in label.items():
            is_category = category is not None and field == category.field
            has_room = field in self._choices or (len(self._choices) < MAX_FIELDS and field not in self._free_text)
            if value in (None, "") or not (is_category or has_room):
                continue
            text = columns[LABEL + field] = str(value)
            values = self._choices.setdefault(field, set())
            values.add(text)
            is_free_text = isinstance(value, dict | list) or len(text) > MAX_CHOICE_LENGTH or len(values) > MAX_CHOICES
            if is_free_text and not is_category:
                self._free_text.add(field)
                del self._choices[field]
        return columns


def _advantages(table: pa.Table) -> pa.Array:
    """GRPO's: the distance from the group's mean in sample standard deviations, leaving out unscored samples."""
    reward, group = table["reward"].to_numpy(), table["group"].to_numpy()
    unscored = np.isnan(reward)
    count = np.bincount(group, ~unscored)
    centred = reward - (np.bincount(group, np.nan_to_num(reward)) / np.maximum(count, 1))[group]
    deviation = np.sqrt(np.bincount(group, np.nan_to_num(centred) ** 2) / np.maximum(count - 1, 1))
    return pa.array(centred / (deviation[group] + 1e-6), mask=unscored)
