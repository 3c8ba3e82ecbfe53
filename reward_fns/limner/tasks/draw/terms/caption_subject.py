"""Is each of the caption's things there, and would anyone know it?"""

from limner.core import Reading
from limner.terms.gate import logistic, smoothstep

from ..claims.words import SHAPES
from ..finder.scene import Found, Scene
from .base import SceneTerm, weakest_and_mean

WITHOUT_A_REGION = 0.5
"""What a thing keeps if no region is its own, so that it is read from the whole picture."""


class CaptionSubject(SceneTerm):
    """How clearly each thing's own region reads as its name, and not as another thing or a bare shape."""

    def read(self, scene: Scene) -> Reading:
        asked = [found for found in scene.things if found.thing.least]
        outlines = {found.thing.name: found.outlines for found in asked if found.instances}
        note = "; ".join(map(_note, asked))
        return Reading(weakest_and_mean([recognition(found) for found in asked]), note, outlines=outlines)


def recognition(found: Found) -> float:
    """The lead over the average rival gives a beginner a slope. The margin over the nearest tells a fox from a cat."""
    value = logistic((found.lead - 0.04) / 0.017) * (0.45 + 0.55 * logistic((found.margin - 0.003) / 0.011))
    if found.thing.name.rpartition(" ")[2] not in SHAPES:
        value *= 0.25 + 0.75 * smoothstep(found.over_shapes, -0.025, 0.02)
    return value if found.instances or found.thing.is_scenery else value * WITHOUT_A_REGION


def _note(found: Found) -> str:
    name, margin = found.thing.name, found.margin
    if not (found.instances or found.thing.is_scenery):
        return f"found no separate {name}"
    if margin >= 0:
        return f"saw the {name}, ahead of '{found.rival}' by {margin:.3f}"
    return f"the nearest to a {name} looks more like '{found.rival}', by {-margin:.3f}"
