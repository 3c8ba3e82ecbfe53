"""How well are the asked things drawn?"""

from statistics import fmean

from limner.core import Reading, Vector
from limner.terms.gate import logistic

from ..finder.scene import Scene
from ..finder.vocabulary import CRUDE, POLISHED
from .base import SceneTerm


class ThingCraft(SceneTerm):
    """How much more polished than crude the embedder finds the things' own regions. What lies around them cannot add."""

    def read(self, scene: Scene) -> Reading:
        polish = min(_polish(scene, scene.vector), _polish(scene, scene.whole) + 0.005)
        value = logistic((polish - 0.02) / 0.013)
        return Reading(
            value,
            f"the things look {'crude' if value < 0.35 else 'plain' if value < 0.65 else 'polished'} ({polish:+.3f})",
        )


def _polish(scene: Scene, vector: Vector) -> float:
    polished, crude = (fmean(scene.cosine(phrase, vector) for phrase in phrases) for phrases in (POLISHED, CRUDE))
    return polished - crude
