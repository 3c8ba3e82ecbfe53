"""A checklist that is made from the caption, for the judge."""

import asyncio
from collections.abc import Iterable
from statistics import fmean

from pydantic import Field

from limner.core import Attempt, Label, Reading
from limner.terms.judged import JudgeTerm, methods

from ..captions import Caption, caption_of


class Checklist(JudgeTerm):
    """One question on the subject and one on each attribute. The value is p(subject) x the mean p(attribute)."""

    subject_question: str = Field(
        default="Does this picture clearly show {}, with its proper parts? Writing and bare shapes do not count.",
        pattern=r"\{\}",
    )
    attribute_question: str = Field(
        default='This picture should show {caption}. Look only at the part "{}". Is that part right?', pattern=r"\{\}"
    )

    def questions(self) -> Iterable[str]:
        return ()

    def check(self, label: Label) -> None:
        caption_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        items, pictures = self._items(caption_of(attempt.sample.label)), [attempt.require_picture()]
        verdicts = await asyncio.gather(*(attempt.tools.judge.ask(pictures, question) for _, question in items))
        seen = [verdict.shares["yes"] for verdict in verdicts]
        note = ", ".join(f"{name} {share:.2f}" for (name, _), share in zip(items, seen, strict=True))
        return Reading(seen[0] * fmean(seen[1:] or [1]), f"{note} {methods(verdicts)}")

    def _items(self, caption: Caption) -> list[tuple[str, str]]:
        """Each item's name and question, with the subject first."""
        parts = [attribute.asked for attribute in (*caption.colours, *caption.others)]
        asked = [(part, self.attribute_question.replace("{}", part)) for part in parts]
        return [
            (caption.subject, self.subject_question.replace("{}", caption.subject)),
            *((part, question.replace("{caption}", caption.text)) for part, question in asked),
        ]
