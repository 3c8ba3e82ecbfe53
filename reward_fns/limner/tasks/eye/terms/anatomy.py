"""A checklist of parts that the judge looks for."""

import asyncio
from collections.abc import Iterable
from statistics import fmean

from pydantic import Field

from limner.core import Attempt, Options, Reading
from limner.terms.judged import JudgeTerm, filled, methods


class AnatomyCheck(Options):
    question: str = Field(min_length=1)
    """Yes must be the good answer."""
    cap: float | None = Field(default=None, ge=0, le=1)
    """The top of the reward's scale when the judge leans to no."""


class Anatomy(JudgeTerm):
    """The mean probability of yes. A missing part also caps the reward, even at weight 0.

    The default questions name what a near miss looks like, because judges say yes to a bare "is there an iris?".
    """

    checks: dict[str, AnatomyCheck] = Field(
        min_length=1,
        default={
            "sclera": AnatomyCheck(
                question="Does this picture show the opening of an eye: an almond shape between an upper and a lower "
                "lid, with the white of the eye (in any colour) visible inside it? Bare circles, targets, crosshairs "
                "and clouds of ink do not count.",
                cap=0.30,
            ),
            "iris": AnatomyCheck(
                question="Does this picture show a round iris with a distinct pupil in it, lying inside the opening "
                "of an eye? An iris that lies beside the eye, or a disc with no pupil, does not count.",
                cap=0.45,
            ),
            "lash_line": AnatomyCheck(
                question="Does this picture show an eye whose upper lid has a lash line: a dark or strongly drawn "
                "edge that follows the curve of the lid? Stray lines that do not follow the lid do not count.",
                cap=0.65,
            ),
        },
    )

    def questions(self) -> Iterable[str]:
        return [check.question for check in self.checks.values()]

    async def measure(self, attempt: Attempt) -> Reading:
        pictures, label = [attempt.require_picture()], attempt.sample.label
        verdicts = await asyncio.gather(
            *(attempt.tools.judge.ask(pictures, filled(q, label)) for q in self.questions())
        )
        seen = {name: verdict.shares["yes"] for name, verdict in zip(self.checks, verdicts, strict=True)}
        caps = [check.cap for name, check in self.checks.items() if seen[name] < 0.5 and check.cap is not None]
        note = ", ".join(f"{name} {share:.2f}" for name, share in seen.items())
        return Reading(fmean(seen.values()), f"{note} {methods(verdicts)}", cap=min(caps, default=None))
