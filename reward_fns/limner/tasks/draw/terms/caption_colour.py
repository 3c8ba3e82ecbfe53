"""Does each thing have the colour that the caption gives it?"""

from limner.core import Reading

from ..claims.words import ORANGE_WHEN_RED
from ..finder.colours import colour_match, colour_shares
from ..finder.figure import Mask
from ..finder.scene import Found, Scene
from .base import SceneTerm, joined


class CaptionColour(SceneTerm):
    """From the pixels of each instance. A neighbouring colour, such as orange for red, earns a part."""

    def read(self, scene: Scene) -> Reading:
        coloured = [
            found for found in scene.things if found.thing.least and (found.thing.colours or found.thing.not_colours)
        ]
        return joined([_read(scene, found) for found in coloured])


def _read(scene: Scene, found: Found) -> Reading:
    thing, figure = found.thing, scene.figure
    asked = " and ".join([*thing.colours, *(f"not {colour}" for colour in thing.not_colours)])
    regions = [figure.painted | True] if thing.is_scenery else found.instances
    if not regions:
        return Reading(0.0, f"asked {asked} for the {thing.name}, which was not found")

    def value(region: Mask) -> float:
        also = ("orange",) if "red" in thing.colours and thing.name.rpartition(" ")[2] in ORANGE_WHEN_RED else ()
        wanted = colour_match(figure, region, thing.colours, also) if thing.colours else 1.0
        return wanted * (1 - max((colour_match(figure, region, [colour]) for colour in thing.not_colours), default=0))

    values = [value(region) for region in regions]
    shares = colour_shares(figure, regions[values.index(min(values))], thing.colours)
    main = max(shares, key=shares.__getitem__)
    return Reading(
        sum(values) / len(values), f"asked {asked} for the {thing.name}, saw {main} ({shares[main]:.0%} of it)"
    )
