"""The share of wins against reference pictures."""

import asyncio
from statistics import fmean

from pydantic import Field

from limner.core import Attempt, Reading
from limner.terms.judged import Comparison, filled, methods

CHOICES = ("first", "second")


class Pairwise(Comparison):
    """Each pair is asked in both orders, so a judge that merely favours one position gives 0.5."""

    question: str = (
        "Which of these two pictures is the better piece of art, the first or the second? Weigh how clearly it shows "
        "its subject, its composition and its craft. Ignore any writing in the pictures."
    )
    count: int = Field(default=2, ge=1)

    async def measure(self, attempt: Attempt) -> Reading:
        references, ours = await self.chosen(attempt), attempt.require_picture()
        question = filled(self.question, attempt.sample.label)
        pairs = [pair for theirs in references.values() for pair in ([ours, theirs], [theirs, ours])]
        verdicts = await asyncio.gather(*(attempt.tools.judge.ask(pair, question, CHOICES) for pair in pairs))
        wins = {
            name: (leading.shares["first"] + following.shares["second"]) / 2
            for name, leading, following in zip(references, verdicts[::2], verdicts[1::2], strict=True)
        }
        note = ", ".join(f"{share:.2f} against {name}" for name, share in wins.items())
        return Reading(fmean(wins.values()), f"{note} {methods(verdicts)}")
