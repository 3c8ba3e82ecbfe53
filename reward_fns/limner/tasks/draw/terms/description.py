"""Would someone who has not read the caption describe the picture in the same way?"""

from collections.abc import Iterable

from limner.core import Attempt, Label, Reading, printable
from limner.terms.judged import JudgeTerm, Pay, grade, methods

from ..claims import caption_of

_MAX_DESCRIPTION = 300
"""Characters."""


class Description(JudgeTerm):
    """The judge describes the picture without the caption, then grades that description without the picture.

    A judge that is told what to expect tends to see it. Neither request here holds both the picture and the caption.
    """

    request: str = "Say in one short sentence what this picture shows, with its colours. Ignore any writing in it."
    question: str = (
        "How well does the description match what was asked for? 0: another subject, or only shapes. 1: a related "
        "subject. 2: the same subject, but a stated detail is wrong or missing. 3: the same subject and details."
    )
    pay: Pay = (0.0, 0.2, 0.7, 1.0)

    def questions(self) -> Iterable[str]:
        return ()

    def check(self, label: Label) -> None:
        caption_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        judge, caption = attempt.tools.judge, caption_of(attempt.sample.label)
        described = printable(await judge.write([attempt.require_picture()], self.request))[:_MAX_DESCRIPTION]
        question = f"Asked for: {caption}\nDescription of the picture: {described}\n{self.question}"
        value, verdict = await grade(judge, [], question, self.pay)
        return Reading(value, f'grade {verdict.likeliest} for "{described}" {methods([verdict])}')
