"""Was the picture painted with the brush?"""

from limner.core import Attempt, Reading
from limner.terms.gate import Gate

ENOUGH_AREA = 0.04
ENOUGH_EDGES = 0.4


class Brushwork(Gate):
    """Gates a p5.brush 2 sketch that is made of p5's own shapes, with no brush mark or only a token one.

    The renderer measures two things: the share of the canvas that the brush changed, and the share of the picture's
    edges that are gone without it. Each is divided by what counts as enough, and the measure is the smaller.
    """

    reject_below: float = 0.4
    clear_at: float = 1.0

    async def measure(self, attempt: Attempt) -> Reading:
        facts = attempt.picture.facts if attempt.picture else {}
        if "brush_area" not in facts:
            return Reading(1.0, "not measured, since the picture was not drawn from a sketch here")
        area, edges = facts["brush_area"], facts["brush_edges"]
        measure = min(area / ENOUGH_AREA, edges / ENOUGH_EDGES, 1.0)
        return self.reading(measure, f"the brush marks {area:.0%} of the canvas and makes {edges:.0%} of the edges")
