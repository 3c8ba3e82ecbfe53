"""How well is it drawn?"""

from pathlib import Path
from statistics import median

from limner.core import Attempt, Reading
from limner.terms.gate import smoothstep

from ..calibration import calibration
from ..examples.looks import Looks
from .caption_subject import caption_lead
from .readings import ClaimTerm


class ThingCraft(ClaimTerm):
    """Two probes tell people's drawings from damaged copies, and from what the audit's search piles up.

    Polish is paid only as far as the picture clearly shows the caption, so a fine picture of something else never
    passes a plain one of the right thing.
    """

    examples: Path | None = None
    """Their polish is then enough, so that a rough style is not called crude."""

    async def measure(self, attempt: Attempt) -> Reading:
        fitted = calibration()
        picture = attempt.require_picture()
        embedding, patches = await attempt.tools.patch_embedding(picture), await attempt.tools.patches(picture)
        polish = fitted.polish_of(embedding)
        odds = await attempt.tools.on_one_core(lambda: fitted.doodle_odds_of(embedding, patches))
        doodle = smoothstep(odds, *fitted.constants.doodle_odds)
        if self.examples:
            vectors = (await Looks.shared(attempt.tools, self.examples)).vectors
            usual = min(0.0, median(map(fitted.polish_of, vectors)))
            polish, doodle = polish - usual, doodle * fitted.constants.polish(usual) / fitted.constants.polish(0)
        skill = fitted.constants.polish(polish) * (1 - doodle)
        clarity = fitted.constants.clarity(await caption_lead(attempt))
        look = "crude" if skill < 0.35 else "plain" if skill < 0.65 else "polished"
        look = "like a heap of random shapes" if doodle > 0.5 else look
        return Reading(skill * clarity, f"it looks {look} ({skill:.2f}), and is {clarity:.0%} clear")
