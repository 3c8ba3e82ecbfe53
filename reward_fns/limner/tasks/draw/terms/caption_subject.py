"""Does the picture show what the caption says?"""

from statistics import fmean

from limner.core import Attempt, Reading

from ..calibration import calibration
from ..wording import passages
from .readings import ClaimTerm


class CaptionSubject(ClaimTerm):
    """How much better the caption as written fits this picture than it fits other people's drawings.

    Under one caption, a higher cosine always gives a higher value.
    """

    async def measure(self, attempt: Attempt) -> Reading:
        lead = await caption_lead(attempt)
        note = f"the caption fits this {'better' if lead > 0 else 'worse'} than other drawings, by {abs(lead):.3f}"
        return Reading(calibration().constants.match(lead), note)


async def caption_lead(attempt: Attempt) -> float:
    embedding = await attempt.tools.patch_embedding(attempt.require_picture())
    phrases = await attempt.tools.patch_texts(passages(attempt.sample.label))
    return fmean(float(phrase @ embedding) - calibration().baseline(phrase) for phrase in phrases)
