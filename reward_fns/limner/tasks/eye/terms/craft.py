"""Is the eye a worked illustration, or clip art?"""

from pydantic import Field

from limner.core import Attempt, Reading
from limner.terms.gate import smoothstep

from ..finder.found import STYLES, FoundEye
from .base import EyeTerm


class Craft(EyeTerm):
    """A linear head on the patch tokens of the iris, the white, the lids and the lashes. It also caps the reward."""

    lowest_cap: float = Field(default=0.4, ge=0, le=1)
    """The cap at a value of 0. It rises evenly to 1 at `clear_at`."""
    clear_at: float = Field(default=0.7, gt=0, le=1)

    async def measure(self, attempt: Attempt) -> Reading:
        eye = await self.eye(attempt)
        if not eye.shape.is_whole:
            return Reading(0.0, "found no whole eye to judge", cap=self.lowest_cap)
        craft = max(eye.craft, _stylised(eye))
        kind = "clip art" if craft < 0.3 else "a simple drawing" if craft < 0.7 else "a worked illustration"
        cap = self.lowest_cap + (1 - self.lowest_cap) * craft / self.clear_at
        return Reading(craft, f"the eye itself looks like {kind}", cap=cap if cap < 1 else None)


def _stylised(eye: FoundEye) -> float:
    """Thin pencil and flat colour read as clip art to the head, but clip art has no clear style of its own.

    A blurred eye keeps its style, and the head reads it at nearly 0.
    """
    clearest = max(eye.styles[style] for style in STYLES)
    return 0.75 * smoothstep(clearest, 0.45, 0.85) * smoothstep(eye.craft, 0.03, 0.12)
