"""Does it keep to the user's requirements?"""

from typing import ClassVar

from limner.core import Attempt, Label, Reading, Term, Toolbox
from limner.media.svg.paint import paint_of
from limner.terms.gate import smoothstep

from ..requirements import Requirements

KEPT = 0.5
"""The share that a drawing keeps for each requirement that it breaks."""


class Required(Term):
    """The task's requirements, and any that the row adds."""

    requirements: Requirements = Requirements()
    question: str = "Is this true of the picture: {}?"

    stage: ClassVar[int] = 0

    def needs_judge_for(self, label: Label) -> str | None:
        sentences = self.requirements.with_those_of(label).sentences
        return f'the requirement "{sentences[0]}"' if sentences else None

    async def measure(self, attempt: Attempt) -> Reading:
        required = self.requirements.with_those_of(attempt.sample.label)
        value, notes = 1.0, []
        if (checks := required.checks()) and (paint := await paint_of(attempt)):
            broken = dict(required.broken(paint))
            value = KEPT ** len(broken)
            notes += [
                f"{words}: {f'broken, as {broken[name]}' if name in broken else 'met'}"
                for name, words in checks.items()
            ]
        elif checks:
            value, notes = KEPT ** len(checks), ["a finished picture has no source to check"]
        for sentence in required.sentences:
            verdict = await attempt.tools.judge.ask([attempt.require_picture()], self.question.replace("{}", sentence))
            sure = verdict.shares["yes"]
            value *= KEPT + (1 - KEPT) * smoothstep(sure, 0.5, 0.8)
            notes.append(f"{sentence}: {'met' if sure > 0.5 else 'broken'}, by the judge's {sure:.2f}")
        return Reading(value, "; ".join(notes) or "there are none")


class JudgedRequired(Required):
    """The same for a task whose own requirements hold a sentence, so that the judge is checked at start-up."""

    stage: ClassVar[int] = 2

    async def start(self, tools: Toolbox) -> None:
        await tools.judge.start()
