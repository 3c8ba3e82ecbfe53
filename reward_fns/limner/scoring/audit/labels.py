"""The labels that prompts carry, and the fields in which they differ."""

import json
import re
from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from limner.core import Label

MAX_VALUES = 8
"""How many of a field's values are tried."""
MAX_ROWS = 16


def text_for(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)


class Labels:
    def __init__(self, task: str, labels: Sequence[Label], group_by: str | None) -> None:
        self.task, self.group_by = task, group_by
        self._labels = [{**label, "task": task} for label in labels] or [{"task": task}]
        values: dict[str, dict[str, Any]] = {}
        for label in self._labels:
            for field, value in label.items():
                values.setdefault(field, {})[text_for(value)] = value
        self._values = {field: found for field, found in values.items() if len(found) > 1 and field != "medium"}
        self.fields = sorted(self._values, key=lambda field: (len(self._values[field]), field))
        """Those that vary, the one with the fewest values first. The medium asks nothing of the picture."""

    def some(self) -> list[dict[str, Any]]:
        """The labels of a few prompts, picked at random but always the same."""
        return Random(0).sample(self._labels, min(len(self._labels), MAX_ROWS)) if self.fields else []

    def named_in(self, name: str) -> dict[str, Any]:
        """The values that a file's name spells out, as in `woodcut-amber-2`. Numbers in a name only count files."""
        words = f" {' '.join(_words(name))} "
        named = {}
        for field, values in self._values.items():
            spelled = [text for text in values if _words(text) and f" {' '.join(_words(text))} " in words]
            if spelled:
                named[field] = values[max(spelled, key=len)]
        return named

    def nearest(self, stated: Label) -> dict[str, Any]:
        """A whole label with these values: the rest come from the prompt that shares most of them."""
        closest = max(self._labels, key=lambda label: sum(label.get(key) == value for key, value in stated.items()))
        return {**closest, **stated}

    def to_try(self, field: str, label: Label) -> list[Any]:
        """The label's own value, then others from all over the field's range."""
        values = [self._values[field][text] for text in sorted(self._values[field])]
        count = min(len(values), MAX_VALUES)
        others = (values[index * len(values) // count] for index in range(count))
        own = [label[field]] if field in label else []
        return [*own, *(value for value in others if value not in own)]

    def restates(self, field: str, others: Collection[str]) -> bool:
        """Whether a field says what `others` say and no more, as a prompt's text does once its parts have fields."""
        return self._decide(others, field) and any(self._decide([field], other) for other in others)

    def _decide(self, fields: Collection[str], other: str) -> bool:
        seen: dict[tuple[str, ...], str] = {}
        for label in self._labels:
            value = text_for(label.get(other))
            if seen.setdefault(tuple(text_for(label.get(field)) for field in fields), value) != value:
                return False
        return True


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())
