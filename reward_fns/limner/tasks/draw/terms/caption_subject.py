"""Is each of the caption's things there, and would anyone know it?"""

from limner.core import Reading
from limner.terms.gate import logistic, smoothstep

from ..claims.words import SHAPES
from ..finder.scene import Found, Naming, Scene
from .base import SceneTerm, weakest_and_mean

WITHOUT_A_REGION = 0.7
"""What a thing keeps if the whole picture reads as it, but no region is its own."""


class CaptionSubject(SceneTerm):
    """How clearly each thing reads as its name, and not as another thing or a bare shape."""

    def read(self, scene: Scene) -> Reading:
        asked = [found for found in scene.things if found.thing.least]
        outlines = {found.thing.name: found.outlines for found in asked if found.instances}
        note = "; ".join(_note(found, scene) for found in asked)
        return Reading(weakest_and_mean([recognition(found, scene) for found in asked]), note, outlines=outlines)


def recognition(found: Found, scene: Scene) -> float:
    value = _value(_clearest(found, scene), found.thing.name)
    return value if found.instances or found.thing.is_scenery else value * WITHOUT_A_REGION


def _clearest(found: Found, scene: Scene) -> Naming:
    """A thing that is asked for alone is read from the whole picture, so that nothing around it can help it."""
    if len(scene.things) == 1:
        return found.in_whole
    return max(found.in_region, found.in_whole, key=lambda naming: _value(naming, found.thing.name))


def _value(naming: Naming, name: str) -> float:
    """The lead over the average rival gives a beginner a slope. The margin over the nearest tells a fox from a cat."""
    value = logistic((naming.lead - 0.04) / 0.017) * (0.45 + 0.55 * logistic((naming.margin - 0.003) / 0.011))
    if name.rpartition(" ")[2] in SHAPES:
        return value
    return value * (0.25 + 0.75 * smoothstep(naming.over_shapes, -0.025, 0.02))


def _note(found: Found, scene: Scene) -> str:
    name, naming = found.thing.name, _clearest(found, scene)
    if not (found.instances or found.thing.is_scenery):
        return f"found no separate {name}"
    if naming.margin >= 0:
        return f"saw the {name}, ahead of '{naming.rival}' by {naming.margin:.3f}"
    return f"what is most like the {name} looks more like '{naming.rival}', by {-naming.margin:.3f}"
