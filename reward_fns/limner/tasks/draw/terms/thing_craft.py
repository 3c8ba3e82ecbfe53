"""How well are the asked things drawn?"""

from pathlib import Path
from statistics import fmean, median

from limner.core import Attempt, Reading, Vector
from limner.terms.gate import logistic

from ..examples.looks import Looks
from ..finder.scene import Scene
from ..finder.vocabulary import CRUDE, POLISHED
from .base import SceneTerm

USUAL_POLISH = 0.018
USUAL_CLARITY = 0.07


class ThingCraft(SceneTerm):
    """How much more polished than crude the embedder finds the picture, and how clearly it shows the asked things.

    The things' own regions set a limit, so that a fine picture of something else beside them adds nothing.
    """

    examples: Path | None = None
    """Their polish is then enough, so that a minimal style is not called crude."""

    async def measure(self, attempt: Attempt) -> Reading:
        scene = await self.scene(attempt)
        polish = min(_polish(scene, scene.whole), _polish(scene, scene.vector) + 0.01)
        clarity = fmean([found.in_whole.lead for found in scene.things if found.thing.least] or [USUAL_CLARITY])
        lead = polish - USUAL_POLISH
        if self.examples:
            looks = await Looks.shared(attempt.tools, self.examples)
            lead = min(0, polish - median(_polish(scene, vector) for vector in looks.vectors)) + 0.03
        value = logistic((lead + 0.35 * (clarity - USUAL_CLARITY)) / 0.015)
        look = "crude" if value < 0.35 else "plain" if value < 0.65 else "polished"
        return Reading(value, f"the things look {look} (polish {polish:+.3f}, clarity {clarity:+.3f})")


def _polish(scene: Scene, vector: Vector) -> float:
    polished, crude = (fmean(scene.cosine(phrase, vector) for phrase in phrases) for phrases in (POLISHED, CRUDE))
    return polished - crude
