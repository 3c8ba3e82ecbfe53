"""Does the eye show the pose that was asked for, where only a judge can tell?"""

from collections.abc import Iterable

from pydantic import field_validator

from limner.core import Attempt, Label, Reading
from limner.terms.judged import JudgeTerm, filled, methods

from .base import POSES, asked_pose


class Mood(JudgeTerm):
    """The judge's probability of yes. A pose that has no question here earns 1, and costs no request."""

    poses: dict[str, str] = {
        "sleepy": "Does this picture show a sleepy eye, with a heavy upper lid that droops over part of the iris? A "
        "wide-open eye or an angry one does not count.",
        "fierce": "Does this picture show a fierce eye, narrowed under a low or slanting brow? A calm or drowsy eye, "
        "or one with no brow, does not count.",
        "sad": "Does this picture show an eye with a tear on or just below its lower lid? A highlight inside the iris "
        "does not count.",
        "smiling": "Does this picture show a smiling eye, whose lower lid curves or is pushed upwards, with "
        "long, sweeping lashes? A staring eye, or one with short, stiff lashes, does not count.",
    }
    """The question for each pose. Yes must be the good answer."""

    @field_validator("poses")
    @classmethod
    def _known(cls, poses: dict[str, str]) -> dict[str, str]:
        if unknown := poses.keys() - POSES.keys():
            raise ValueError(f"unknown pose {min(unknown)!r}: use one of {', '.join(POSES)}")
        return poses

    def questions(self) -> Iterable[str]:
        return self.poses.values()

    def check(self, label: Label) -> None:
        asked_pose(label)
        super().check(label)

    async def measure(self, attempt: Attempt) -> Reading:
        pose = asked_pose(attempt.sample.label)
        if pose not in self.poses:
            return Reading(1.0, f"no question for the pose {pose}" if pose else "no pose asked")
        question = filled(self.poses[pose], attempt.sample.label)
        verdict = await attempt.tools.judge.ask([attempt.require_picture()], question)
        return Reading(verdict.shares["yes"], f"asked {pose}, the judge says {verdict.likeliest} {methods([verdict])}")
