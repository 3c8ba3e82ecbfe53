"""How well the eyelashes are drawn."""

from collections.abc import Iterable

from limner.core import Attempt, Reading
from limner.terms.judged import JudgeTerm, Pay, filled, grade, methods


class LashFan(JudgeTerm):
    """The expected pay of the judge's grade. With another question it grades anything in one picture."""

    question: str = (
        "Grade the eyelashes in this picture. 0: there are none. 1: there are a few, or they are stiff, scattered or "
        "not rooted in the lid. 2: a fan of separate lashes grows from the lid and sweeps outwards."
    )
    pay: Pay = (0.0, 0.5, 1.0)

    def questions(self) -> Iterable[str]:
        return [self.question]

    async def measure(self, attempt: Attempt) -> Reading:
        question = filled(self.question, attempt.sample.label)
        value, verdict = await grade(attempt.tools.judge, [attempt.require_picture()], question, self.pay)
        return Reading(value, f"grade {verdict.likeliest} of {len(self.pay) - 1} {methods([verdict])}")
