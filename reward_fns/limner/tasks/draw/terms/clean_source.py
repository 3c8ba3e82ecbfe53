"""Does every shape in the source show?"""

from typing import ClassVar

from limner.core import Attempt, Reading, Term


class CleanSource(Term):
    """Shapes that change no pixel are in the way of whoever edits the file. Only SVG is measured."""

    stage: ClassVar[int] = 0

    async def measure(self, attempt: Attempt) -> Reading:
        facts = attempt.require_picture().facts
        if "shapes" not in facts:
            return Reading(1.0, "this medium's shapes are not counted")
        shapes, hidden = facts["shapes"], facts["hidden_shapes"]
        return Reading(
            1 - hidden / (10 + (shapes + hidden) / 2), f"{hidden:.0f} of {shapes:.0f} shapes change no pixel"
        )
