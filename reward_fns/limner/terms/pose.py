"""Does the eye look where it was asked to, and is it as open?"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from limner.core import Attempt, Label, Reading
from limner.terms._eye import EyeTerm, asked_pose
from limner.terms._gate import logistic, smoothstep

if TYPE_CHECKING:
    from limner.models.eye.shape import Shape

MEASURED = {"ahead": "ahead", "left": "left", "right": "right", "up": "up", "sleepy": "narrowed", "fierce": "narrowed"}
"""What each pose must show. A tear, a smile, and the difference between sleepy and fierce take a judge."""

USUAL_HEIGHT = 0.47
"""Of an open eye, as a share of its width."""
USUAL_IRISES = 1.2
"""The same height, in widths of the iris."""


class Pose(EyeTerm):
    """The asked pose's share of one point, from the iris's place in the opening and from the opening's height.

    An eye that is narrowed and looks up and to the left therefore earns no more over all prompts than a clear one.
    """

    def check(self, label: Label) -> None:
        asked_pose(label)

    async def measure(self, attempt: Attempt) -> Reading:
        shape, asked = (await self.eye(attempt)).shape, asked_pose(attempt.sample.label)
        wanted = f"asked {asked}" if asked else "no pose asked"
        if not shape.is_whole or not shape.iris_inside:
            return Reading(0.0, f"{wanted}, saw no iris in an opening")
        shares = pose_shares(shape)
        across, upwards = shape.gaze
        seen = (
            f"saw {max(shares, key=shares.__getitem__)} "
            f"(gaze {across:+.2f} to the right and {upwards:+.2f} up, openness {openness(shape):.2f})"
        )
        in_place = smoothstep(shape.iris_inside, 0, 0.6)
        if asked in MEASURED:
            return Reading(in_place * shares[MEASURED[asked]], f"{wanted}, {seen}")
        return Reading(in_place, f"{wanted}{', which is left to the judge' if asked else ''}; {seen}")


def openness(shape: Shape) -> float:
    """1 for an eye of the usual proportions. The iris is a second yardstick, since styles differ in both."""
    return shape.height / math.sqrt(USUAL_HEIGHT * shape.width * USUAL_IRISES * shape.iris_width)


def pose_shares(shape: Shape) -> dict[str, float]:
    across, upwards = shape.gaze
    # A lowered lid also leaves the pupil high in the opening. Only a raised gaze shows white below the iris.
    raised = upwards / 2 + 0.75 * shape.white_below
    narrowed = logistic((0.8 - openness(shape)) / 0.065)
    claims = {
        "left": logistic((-across - 0.15) / 0.04),
        "right": logistic((across - 0.15) / 0.04),
        "up": logistic((raised - 0.19 - 0.08 * narrowed) / 0.035),
        "narrowed": narrowed,
    }
    claims["ahead"] = math.prod(1 - claim for claim in claims.values())
    return {pose: claim / sum(claims.values()) for pose, claim in claims.items()}
