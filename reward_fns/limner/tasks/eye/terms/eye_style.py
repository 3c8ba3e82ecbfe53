"""Is the eye itself in the style that was asked for, or only its background?"""

from pydantic import Field

from limner.core import Attempt, Reading, Toolbox
from limner.terms.gate import smoothstep

from ..finder.found import PLAIN
from .base import EyeTerm
from .style import Style

CLEAR_AT = 0.55
"""The probability from which the eye counts as wholly in a style. Chance is one in eight."""
CLEAR_SHARE = 0.5
"""The same for the whole picture's share of the styles."""


class EyeStyle(Style, EyeTerm):
    """The whole picture's style, paid in full only as far as the eye shares it.

    The eye's own style is known for the seven built-in families. For any other, it is enough that the eye has one.
    """

    background_pay: float = Field(default=0.15, ge=0, le=1)
    """The share that a style earns if it lies only in the background."""

    async def start(self, tools: Toolbox) -> None:
        await Style.start(self, tools)
        await EyeTerm.start(self, tools)

    async def measure(self, attempt: Attempt) -> Reading:
        (family, whole), eye = await self.whole_picture(attempt), await self.eye(attempt)
        share = min(whole.value / CLEAR_SHARE, 1.0)
        if not eye.shape.is_whole:
            return Reading(share * self.background_pay, f"{whole.note}, but no whole eye was found")
        chance = eye.styles.get(family.lower(), 1 - eye.styles[PLAIN])
        own = smoothstep(chance, 0, CLEAR_AT)
        seen = max(eye.styles, key=eye.styles.__getitem__)
        note = f"{whole.note}; the eye itself looks {seen}" + (f" ({chance:.0%} {family})" if seen != family else "")
        return Reading(share * (self.background_pay + (1 - self.background_pay) * own), note)
