"""The base of tasks that compare a text answer with gold fields in the label."""

import difflib
import re
import unicodedata
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from limner.core import Attempt, Label, Reading, Task, Term
from limner.replies import answer_of

GOLD_FIELDS = {
    "required_keywords": "keywords",
    "any_of_keywords": "keywords",
    "gold_phrase": "phrase",
    "gold_action_bins": "action_bins",
    "rubric": "rubric",
}
"""The task that each gold field belongs to."""

# Thai, Japanese and Chinese put no spaces between words, so their letters never extend a word.
_LETTER = re.compile(r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
# A number matches whole: 5 is not in 3.5, .5, 1/5, -5 or 5,000. It is in 5.0, in 3,5 and in 3-5.
_NUMBER_STARTS = r"(?<!\d[./^])(?!(?<=\d,)\d{3}(?!\d))(?<!(?<![\w.)])[.\-\u2013])"
_NUMBER_ENDS = r"(?![/^]\d|,\d{3}(?!\d)|\.0*[1-9]|\.0+\.\d)"


def _listed(value: object) -> object:
    if isinstance(value, str):
        value = re.split(r"[,;\n]", value)
    elif type(value) is int:
        value = [value]
    if isinstance(value, list | tuple):
        items = (item.strip() if isinstance(item, str) else item for item in value)
        return [item for item in items if item not in (None, "")]
    return value


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""A list, or text with commas or semicolons between its items. Blank items are dropped."""


class Fields(BaseModel):
    """Part of a label. A dataset's other columns are ignored, unless they look like a misspelt field."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _given(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = {key: value for key, value in data.items() if value not in (None, "", [])}
        for key in data.keys() - cls.model_fields.keys():
            if key in GOLD_FIELDS:
                raise ValueError(f"{key} belongs to the task {GOLD_FIELDS[key]}, and a row has one task")
            if meant := difflib.get_close_matches(str(key), cls.model_fields.keys() - data.keys(), 1, 0.85):
                raise ValueError(f"unknown field {key}: did you mean {meant[0]}?")
        return data


class Gold(Fields):
    """What a label asks of an answer."""

    forbidden_keywords: Words = ()
    substring: bool = False
    case_sensitive: bool = False

    def read(self, answer: str) -> Reading:
        """Score an answer that has been through `tidy`."""
        raise NotImplementedError

    def tidy(self, text: str) -> str:
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("\u2212", "-")
        return " ".join((text if self.case_sensitive else text.casefold()).split())

    def found(self, terms: tuple[str, ...], answer: str) -> list[str]:
        return [term for term in terms if re.search(self._pattern(self.tidy(term)), answer)]

    def _pattern(self, term: str) -> str:
        if self.substring:
            return re.escape(term)
        before = f"(?<!{_LETTER.pattern})" if _LETTER.match(term[:1]) or re.match(r"[-.]\d", term) else ""
        after = f"(?!{_LETTER.pattern})" if _LETTER.match(term[-1:]) else ""
        before += _NUMBER_STARTS if term[:1].isdecimal() else ""
        after += _NUMBER_ENDS if term[-1:].isdecimal() else ""
        return before + re.escape(term) + after

    @model_validator(mode="after")
    def _winnable(self) -> Self:
        wanted = [*getattr(self, "required_keywords", ()), getattr(self, "gold_phrase", "")]
        for text in wanted:
            if clash := self.found(self.forbidden_keywords, self.tidy(text)):
                raise ValueError(f"{text!r} is asked for, but {clash[0]!r} is forbidden")
        return self


class Match(Term):
    """Scores the answer by the label's gold fields, and rejects one that holds a forbidden term."""

    gold: ClassVar[type[Gold]]

    defaults: dict[str, Any] = {}

    def fields(self, label: Label) -> Gold:
        return self.gold.model_validate(self.defaults | {key: value for key, value in label.items() if value != ""})

    async def measure(self, attempt: Attempt) -> Reading:
        gold = self.fields(attempt.sample.label)
        answer = gold.tidy(answer_of(attempt.sample.completion))
        if forbidden := gold.found(gold.forbidden_keywords, answer):
            return Reading(0.0, f"forbidden: {', '.join(forbidden)}", reject=True)
        return gold.read(answer)


class TextTask(Task):
    """Starts no browser and loads no model. A label may override each option for its row."""

    name: ClassVar[str]
    term: ClassVar[type[Match]]
    scores_text = True

    substring: bool = False
    """Find terms inside longer words too."""
    case_sensitive: bool = False

    def terms(self) -> dict[str, Match]:
        defaults = self.model_dump(include=set(self.term.gold.model_fields))
        return {self.name: self.term(weight=1, defaults=defaults)}

    def check(self, label: Label) -> None:
        self.terms()[self.name].fields(label)
