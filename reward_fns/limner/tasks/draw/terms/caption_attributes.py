"""Does the picture have the actions, states, clothes and setting that the caption states?"""

from statistics import fmean

from pydantic import Field

from limner.core import Reading
from limner.terms.gate import logistic

from ..finder.scene import Scene
from ..finder.vocabulary import OTHERS, drawn, needs_passages
from .base import NOTHING_ASKED, SceneTerm


class CaptionAttributes(SceneTerm):
    """For each detail, sigmoid((margin + allowance) / scale), where the margin is over the caption without it.

    The rest of a long caption is compared with the picture as a whole.
    """

    allowance: float = 0.005
    scale: float = Field(default=0.01, gt=0)

    def read(self, scene: Scene) -> Reading:
        values, notes = [], []
        for detail in scene.claims.details:
            vector = scene.whole if detail.is_setting else scene.vector
            margin = scene.cosine(detail.phrase, vector) - max(scene.cosine(rival, vector) for rival in detail.rivals)
            values.append(logistic((margin + self.allowance) / self.scale))
            notes.append(f"'{detail.asked}' {'fits' if margin >= 0 else 'does not fit'} the picture ({margin:+.3f})")
        if needs_passages(scene.claims):
            others = fmean(scene.cosine(drawn(name), scene.whole) for name in OTHERS)
            lead = fmean(scene.cosine(passage, scene.whole) for passage in scene.claims.passages) - others
            values.append(logistic((lead - 0.04) / 0.025))
            notes.append(f"the caption as a whole leads other subjects by {lead:+.3f}")
        return Reading(fmean(values), "; ".join(notes)) if values else NOTHING_ASKED
