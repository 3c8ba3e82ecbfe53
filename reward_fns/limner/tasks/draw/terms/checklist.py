"""How many of the caption's questions would the judge answer with yes?"""

import asyncio
from collections.abc import Iterable
from statistics import fmean

from pydantic import Field

from limner.core import Attempt, Label, Reading, Toolbox
from limner.terms.judged import JudgeTerm, methods

from ..claims import caption_of
from ..questions import REQUEST, Question, questions_in, questions_of

MAX_TOKENS = 400


class Checklist(JudgeTerm):
    """The mean P(yes). No question counts for more than its prerequisites do, so a missing dog cannot be small."""

    request: str = Field(default=REQUEST, pattern=r"\{caption\}")
    """What makes the judge write a caption's questions. It is asked once, and the run keeps them."""

    def questions(self) -> Iterable[str]:
        return ()

    def check(self, label: Label) -> None:
        caption_of(label)
        questions_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        label, pictures = attempt.sample.label, [attempt.require_picture()]
        questions = questions_of(label) or await self._written(caption_of(label), attempt.tools)
        verdicts = await asyncio.gather(*(attempt.tools.judge.ask(pictures, each.text) for each in questions))
        paid: list[float] = []
        for question, verdict in zip(questions, verdicts, strict=True):
            paid.append(min([verdict.shares["yes"], *(paid[need - 1] for need in question.needs)]))
        note = " ".join(f"{question.text} {share:.2f}" for question, share in zip(questions, paid, strict=True))
        return Reading(fmean(paid), f"{note} {methods(verdicts)}")

    async def _written(self, caption: str, tools: Toolbox) -> list[Question]:
        """If the judge writes no usable question, the caption itself is the one question."""
        request = self.request.replace("{caption}", caption)

        async def write() -> list[object]:
            reply = await tools.judge.write([], request, MAX_TOKENS)
            return [each.model_dump() for each in questions_in(reply, caption)]

        written = questions_of({"questions": await tools.stored("questions", request, write)})
        return written or [Question.model_construct(text=f'Does the picture match the caption "{caption}"?')]
