"""How well are the asked things drawn?"""

from pathlib import Path
from statistics import fmean, median

from limner.core import Attempt, Reading, Vector
from limner.terms.gate import logistic, smoothstep

from ..claims.words import SHAPES
from ..examples.looks import Looks
from ..finder.figure import detail
from ..finder.scene import Scene
from ..finder.vocabulary import CRUDE, POLISHED
from .base import SceneTerm

USUAL_POLISH = 0.018
USUAL_CLARITY = 0.07
BARE_PAY = 0.45
"""What a few plain shapes keep. An embedder finds three circles a polished frog."""
BARE_DETAIL, ENOUGH_DETAIL = 7, 13
"""More detail than a simple emoji has earns nothing, so clutter does not pay."""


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
        worked = 1.0 if self.examples else await attempt.tools.on_one_core(lambda: _worked(scene))
        value *= BARE_PAY + (1 - BARE_PAY) * worked
        look = "crude" if value < 0.35 else "plain" if value < 0.65 else "polished"
        figures = f"polish {polish:+.3f}, clarity {clarity:+.3f}, detail {worked:.0%} of enough"
        return Reading(value, f"the things look {look} ({figures})")


def _worked(scene: Scene) -> float:
    """From 0 for bare shapes to 1, unless bare shapes are what the caption asks for."""
    if all(found.thing.name.rpartition(" ")[2] in SHAPES for found in scene.things):
        return 1.0
    pieces = [instance for found in scene.things for instance in found.instances] or scene.figure.pieces
    return smoothstep(detail(scene.figure, pieces), BARE_DETAIL, ENOUGH_DETAIL)


def _polish(scene: Scene, vector: Vector) -> float:
    polished, crude = (fmean(scene.cosine(phrase, vector) for phrase in phrases) for phrases in (POLISHED, CRUDE))
    return polished - crude
