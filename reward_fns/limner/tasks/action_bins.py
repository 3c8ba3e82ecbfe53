"""An answer that is a robot's action, as a row of whole numbers."""

import re

from pydantic import Field, field_validator

from limner.core import Reading
from limner.tasks._text import Gold, Match, TextTask

_ITEM = re.compile(r"[^\s,;:=()\[\]{}`*]+")
_NUMBER = re.compile(r"([+-]?[0-9]{1,18})\.?")


class BinGold(Gold):
    """Matches by position, over the longer of the two rows, so that missing and surplus numbers both cost."""

    gold_action_bins: tuple[int, ...] = Field(min_length=1)

    @field_validator("gold_action_bins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return _ITEM.findall(str(value)) if isinstance(value, str | int) else value

    def read(self, answer: str) -> Reading:
        # Words are skipped. Anything else with a digit in it, such as 1.5 or --5, is a wrong bin in its position.
        numbers = [_NUMBER.fullmatch(item) for item in _ITEM.findall(answer) if re.search("[0-9]", item)]
        bins = [int(number[1]) if number else None for number in numbers]
        right = sum(given == wanted for given, wanted in zip(bins, self.gold_action_bins, strict=False))
        length = max(len(bins), len(self.gold_action_bins))
        return Reading(right / length, f"{right} of {length} positions match")


class BinMatch(Match):
    gold = BinGold


class ActionBins(TextTask):
    name = "action_bins"
    term = BinMatch
