"""A grade for the picture beside a reference."""

import asyncio
from statistics import fmean

from limner.core import Attempt, Reading
from limner.terms.judged import Comparison, Pay, filled, grade, methods


class Graded(Comparison):
    """The expected pay of the judge's grade. The reference is shown first and the sample second."""

    question: str = (
        "The first picture is a reference that sets the standard. Grade the second picture's craft against it; it need "
        "not look the same. 0: its subject cannot be recognised. 1: recognisable but crude. 2: competent, yet clearly "
        "below the reference. 3: nearly as good. 4: as good or better. Ignore any writing in the pictures."
    )
    pay: Pay = (0.0, 0.08, 0.35, 0.7, 1.0)

    async def measure(self, attempt: Attempt) -> Reading:
        references, ours = await self.chosen(attempt), attempt.require_picture()
        question = filled(self.question, attempt.sample.label)
        work = (grade(attempt.tools.judge, [theirs, ours], question, self.pay) for theirs in references.values())
        values, verdicts = zip(*await asyncio.gather(*work), strict=True)
        note = ", ".join(f"grade {v.likeliest} beside {name}" for name, v in zip(references, verdicts, strict=True))
        return Reading(fmean(values), f"{note} {methods(verdicts)}")
