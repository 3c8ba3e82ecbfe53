"""A checklist that is made from the caption, for the judge."""

import asyncio
from collections.abc import Iterable
from statistics import fmean

from pydantic import Field

from limner.core import Attempt, Label, Reading
from limner.terms.judged import JudgeTerm, methods

from ..claims import claims_of
from ..claims.types import Claims
from ..claims.words import with_article


class Checklist(JudgeTerm):
    """One question on the things, and one on each other claim. The value is p(things) x the mean p(claim)."""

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
        claims_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        items, pictures = self._items(claims_of(attempt.sample.label)), [attempt.require_picture()]
        verdicts = await asyncio.gather(*(attempt.tools.judge.ask(pictures, question) for _, question in items))
        seen = [verdict.shares["yes"] for verdict in verdicts]
        note = ", ".join(f"{name} {share:.2f}" for (name, _), share in zip(items, seen, strict=True))
        return Reading(seen[0] * fmean(seen[1:] or [1]), f"{note} {methods(verdicts)}")

    def _items(self, claims: Claims) -> list[tuple[str, str]]:
        """Each item's name and question, the things first. The judge also gets what no other term checks."""
        by_term = claims.by_term()
        things = " and ".join(map(with_article, dict.fromkeys(by_term.pop("subject"))))
        parts = [*(claim for group in by_term.values() for claim in group), *claims.left_to_a_judge()]
        question = self.attribute_question.replace("{caption}", claims.text)
        return [
            (things, self.subject_question.replace("{}", things)),
            *((part, question.replace("{}", part)) for part in parts),
        ]
