"""How well are the asked things drawn?"""

from statistics import fmean

from limner.core import Reading, Vector
from limner.terms.gate import logistic

from ..finder.scene import Scene
from ..finder.vocabulary import CRUDE, POLISHED
from .base import SceneTerm


class ThingCraft(SceneTerm):
    """How much more polished than crude the embedder finds the picture, and how clearly it shows the asked things.

    The things' own regions set a limit, so that a fine picture of something else beside them adds nothing.
    """

    def read(self, scene: Scene) -> Reading:
        polish = min(_polish(scene, scene.whole), _polish(scene, scene.vector) + 0.01)
        clarity = fmean([found.in_whole.lead for found in scene.things if found.thing.least] or [0.07])
        value = logistic((polish - 0.018 + 0.35 * (clarity - 0.07)) / 0.015)
        look = "crude" if value < 0.35 else "plain" if value < 0.65 else "polished"
        return Reading(value, f"the things look {look} (polish {polish:+.3f}, clarity {clarity:+.3f})")


def _polish(scene: Scene, vector: Vector) -> float:
    polished, crude = (fmean(scene.cosine(phrase, vector) for phrase in phrases) for phrases in (POLISHED, CRUDE))
    return polished - crude
