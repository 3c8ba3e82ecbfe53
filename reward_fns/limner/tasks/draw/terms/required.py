"""Does it keep to the user's requirements?"""

import asyncio
from typing import ClassVar

from limner.core import Attempt, Reading, Term, Toolbox
from limner.terms.gate import smoothstep

from ..requirements import Requirements
from ..source import facts_of

KEPT = 0.5
"""The share that a drawing keeps for each requirement that it breaks."""


class Required(Term):
    """The task's requirements, and any that the row adds."""

    requirements: Requirements = Requirements()
    question: str = "Is this true of the picture: {}?"

    stage: ClassVar[int] = 0

    async def measure(self, attempt: Attempt) -> Reading:
        required = self.requirements.with_those_of(attempt.sample.label)
        value, notes = 1.0, []
        if (checks := required.checks()) and attempt.source:
            broken = dict(required.broken(await asyncio.to_thread(facts_of, attempt.source)))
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
