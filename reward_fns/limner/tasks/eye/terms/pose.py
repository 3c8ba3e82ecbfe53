"""Does the eye look where it was asked to, and is it as open?"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from limner.core import Attempt, Label, Reading, Toolbox
from limner.terms.gate import logistic, smoothstep
from limner.terms.phrases import cosines, prepare

from .base import EyeTerm, asked_pose

if TYPE_CHECKING:
    from ..finder.shape import Shape

MEASURED = {"ahead": "ahead", "left": "left", "right": "right", "up": "up", "sleepy": "narrowed", "fierce": "narrowed"}
"""What the parts must show for each pose. A smile, and the difference between sleepy and fierce, take a judge."""

TEARFUL = (
    "a crying eye with a teardrop",
    "an eye with a tear falling from it",
    "a sad eye with one tear on its lower lid",
)
DRY = ("an eye", "an open eye", "a calm eye with a lower lid")
UNASKED_TEAR_COST = 0.4
"""Otherwise one picture with a tear would answer both `sad` and another pose in full."""

CLEAR_SHARE = 0.8
"""From this share, the eye counts as wholly in the pose."""

USUAL_HEIGHT = 0.47
"""Of an open eye, as a share of its width."""
USUAL_IRISES = 1.2
"""The same height, in widths of the iris."""


class Pose(EyeTerm):
    """The asked pose's share of one point, from the iris's place in the opening and from the opening's height.

    An eye that is narrowed and looks up and to the left therefore earns little more over all prompts than a clear one.
    `sad` is paid for its tear, which is found by phrases.
    """

    def check(self, label: Label) -> None:
        asked_pose(label)

    async def start(self, tools: Toolbox) -> None:
        await super().start(tools)
        await prepare(tools, TEARFUL + DRY)

    async def measure(self, attempt: Attempt) -> Reading:
        shape, asked = (await self.eye(attempt)).shape, asked_pose(attempt.sample.label)
        wanted = f"asked {asked}" if asked else "no pose asked"
        if not shape.is_whole or not shape.iris_inside:
            return Reading(0.0, f"{wanted}, but found no whole eye to read it from")
        shares = pose_shares(shape)
        across, upwards = shape.gaze
        seen = (
            f"saw {max(shares, key=shares.__getitem__)} "
            f"(gaze {abs(across):.2f} {'left' if across < 0 else 'right'} "
            f"and {abs(upwards):.2f} {'down' if upwards < 0 else 'up'}, openness {openness(shape):.2f})"
        )
        in_place = smoothstep(shape.iris_inside, 0, 0.6)
        if asked is None:
            return Reading(in_place, f"{wanted}, {seen}")
        tear = float((await cosines(attempt, TEARFUL)).mean() - (await cosines(attempt, DRY)).mean())
        if asked == "sad":
            value = logistic((tear - 0.005) / 0.012)
            return Reading(in_place * value, f"{wanted}, saw {'a' if value > 0.5 else 'no'} tear")
        cost = UNASKED_TEAR_COST * smoothstep(tear, 0.012, 0.04)
        note = f"{wanted}{'' if asked in MEASURED else ', which is left to the judge'}, {seen}"
        value = in_place * (1 - cost) * (min(shares[MEASURED[asked]] / CLEAR_SHARE, 1.0) if asked in MEASURED else 1)
        return Reading(value, note + (" and a tear" if cost > 0.1 else ""))


def openness(shape: Shape) -> float:
    """1 for an eye of the usual proportions. The iris is a second yardstick, since styles differ in both."""
    return shape.height / math.sqrt(USUAL_HEIGHT * shape.width * USUAL_IRISES * shape.iris_width)


def pose_shares(shape: Shape) -> dict[str, float]:
    across, upwards = shape.gaze
    # A lowered lid also leaves the pupil high in the opening. Only a raised gaze shows white below the iris.
    # A small iris has white all round it, so that counts only as far as the iris is above the middle.
    raised = upwards / 2 + 0.75 * min(shape.white_below, max(upwards, 0))
    narrowed = logistic((0.8 - openness(shape)) / 0.065)
    claims = {
        "left": logistic((-across - 0.15) / 0.04),
        "right": logistic((across - 0.15) / 0.04),
        "up": logistic((raised - 0.19 - 0.18 * narrowed) / 0.035),
        "down": logistic((-upwards - 0.3 - 0.3 * narrowed) / 0.04),  # No prompt asks for it, but it is not ahead.
        "narrowed": narrowed,
    }
    claims["ahead"] = math.prod(1 - claim for claim in claims.values())
    return {pose: claim / sum(claims.values()) for pose, claim in claims.items()}
