"""An answer that should mention certain things."""

from typing import Self

from pydantic import model_validator

from limner.core import Reading
from limner.tasks._text import Gold, Match, TextTask, Words


class KeywordGold(Gold):
    """The share of requirements met. Each required keyword is one, and the whole any-of list is one more."""

    required_keywords: Words = ()
    any_of_keywords: Words = ()

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.required_keywords or self.any_of_keywords):
            raise ValueError("the task keywords needs required_keywords or any_of_keywords")
        return self

    def read(self, answer: str) -> Reading:
        needs = [(word,) for word in self.required_keywords] + [self.any_of_keywords] * bool(self.any_of_keywords)
        missing = [" or ".join(words) for words in needs if not self.found(words, answer)]
        return Reading(1 - len(missing) / len(needs), f"missing: {', '.join(missing)}" if missing else "all found")


class KeywordMatch(Match):
    gold = KeywordGold


class Keywords(TextTask):
    name = "keywords"
    term = KeywordMatch
