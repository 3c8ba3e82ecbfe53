"""An answer marked against weighted criteria."""

import json
from typing import Self

from pydantic import Field, field_validator, model_validator

from limner.core import Reading
from limner.tasks._text import Fields, Gold, Match, TextTask, Words


class Criterion(Fields):
    name: str = ""
    weight: float = Field(default=1.0, ge=0, le=1e9)
    required_keywords: Words = ()
    forbidden_keywords: Words = ()

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.required_keywords or self.forbidden_keywords):
            raise ValueError("a criterion needs required_keywords or forbidden_keywords")
        return self


class RubricGold(Gold):
    """The weighted mean of the criteria."""

    rubric: tuple[Criterion, ...]

    @field_validator("rubric", mode="before")
    @classmethod
    def _parse(cls, value: object) -> object:
        return json.loads(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _weighted(self) -> Self:
        if not any(criterion.weight for criterion in self.rubric):
            raise ValueError("rubric: no criterion has a weight above 0")
        return self

    def read(self, answer: str) -> Reading:
        marks = [(criterion, self._mark(criterion, answer)) for criterion in self.rubric]
        value = sum(criterion.weight * mark for criterion, mark in marks) / sum(c.weight for c in self.rubric)
        return Reading(value, ", ".join(f"{c.name or number} {mark:.2f}" for number, (c, mark) in enumerate(marks, 1)))

    def _mark(self, criterion: Criterion, answer: str) -> float:
        if not answer or self.found(criterion.forbidden_keywords, answer):
            return 0.0
        required = criterion.required_keywords
        return len(self.found(required, answer)) / len(required) if required else 1.0


class RubricMatch(Match):
    gold = RubricGold


class Rubric(TextTask):
    name = "rubric"
    term = RubricMatch
