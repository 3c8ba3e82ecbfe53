"""An answer that should be, or contain, one phrase."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from limner.core import Reading
from limner.tasks._text import Gold, Match, TextTask

Mode = Literal["contains", "exact"]


class PhraseGold(Gold):
    gold_phrase: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    phrase_mode: Mode = "contains"

    def read(self, answer: str) -> Reading:
        if self.phrase_mode == "exact":
            met = _bare(answer) == _bare(self.tidy(self.gold_phrase))
            return Reading(float(met), "is the phrase" if met else "is not the phrase")
        met = bool(self.found((self.gold_phrase,), answer))
        return Reading(float(met), "contains the phrase" if met else "lacks the phrase")


def _bare(text: str) -> str:
    """Without the quotes, emphasis and closing punctuation around it."""
    around = " \"'`*\u201c\u201d"
    return text.lstrip(around).rstrip(around + ".!\u3002") or text


class PhraseMatch(Match):
    gold = PhraseGold


class Phrase(TextTask):
    name = "phrase"
    term = PhraseMatch

    phrase_mode: Mode = "contains"
