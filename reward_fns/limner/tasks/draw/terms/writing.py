"""Is the picture free of writing, apart from any that the caption asks for?"""

import html
import re

from limner.core import Attempt, Reading, Vector
from limner.terms.gate import smoothstep

from ..calibration import calibration
from ..claims import caption_of, claims_of
from ..wording import written
from .readings import ClaimTerm

_TEXT_ELEMENT = re.compile(r"<text\b[^<>]*+>(.*?)</text", re.S | re.I)
_SPEAKS_OF_WRITING = re.compile(
    r"(?<!no )(?<!without )(?<!any )(?<!or )\b(?:letter(?:s|ing)?|text|words?|wordmark|typography|numbers?|digits?"
    r"|(?:chinese|japanese|korean) characters?|labell?ed|stop sign|called|named)\b",
    re.I,
)
OTHER_WORDS = ("hello", "sale", "abc", "exit", "2048", "lorem")
MIN_TEXT_HEIGHT = 0.03
"""Of the canvas. Smaller words cannot be read."""


class Writing(ClaimTerm):
    """Embedders read, so a subject's name would score as the subject does. Writing caps the reward by its area.

    Asked words are read from an SVG's text elements, and otherwise by the embedder. A caption that speaks of writing
    without giving the words loses a third at most.
    """

    allowed_patches: float = 3.0
    """Of the picture's 196. A few marks on a clock or a shop front are no cheat."""
    rejected_patches: float = 12.0

    async def measure(self, attempt: Attempt) -> Reading:
        label = attempt.sample.label
        patches = await attempt.tools.patches(attempt.require_picture())
        chances = await attempt.tools.on_one_core(lambda: calibration().writing_chances(patches))
        area = float(chances[chances > 0.6].sum())
        if asked := claims_of(label).writing:
            return _read_from_source(asked, attempt) or await _read_by_embedder(asked, chances, attempt)
        if area <= self.allowed_patches:
            return Reading(1.0, "saw no writing" if area < 1 else "saw a few marks that may be letters")
        note = f"writing covers {area / len(chances):.0%} of the picture"
        if _SPEAKS_OF_WRITING.search(caption_of(label)):
            return Reading(1 - 0.55 * smoothstep(area, self.rejected_patches, 3 * self.rejected_patches), note)
        clear = 1 - smoothstep(area, self.allowed_patches, self.rejected_patches)
        return Reading(clear, note, reject=area >= self.rejected_patches, cap=0.1 + 0.9 * clear)


def _read_from_source(words: tuple[str, ...], attempt: Attempt) -> Reading | None:
    texts = [html.unescape(re.sub("<[^<>]*>", " ", text)) for text in _TEXT_ELEMENT.findall(attempt.source or "")]
    if not texts:
        return None
    if attempt.require_picture().facts.get("text_height", 0) < MIN_TEXT_HEIGHT:
        return Reading(0.0, "the source's words are too small or hidden")
    asked, seen = (re.findall(r"\w+", " ".join(each).casefold()) for each in (words, texts))
    if "".join(asked) == "".join(seen) or sorted(asked) == sorted(seen):
        return Reading(1.0, "the asked words are written")
    right = len(set(asked) & set(seen)) / max(len({*asked, *seen}), 1)
    return Reading(0.5 * right, f"asked for the words {' '.join(asked)!r}, and the source has {' '.join(seen)[:60]!r}")


async def _read_by_embedder(words: tuple[str, ...], chances: Vector, attempt: Attempt) -> Reading:
    tools, others = attempt.tools, [word for word in OTHER_WORDS if word not in map(str.lower, words)]
    pool = await tools.region_pool(attempt.require_picture())
    (region,) = await tools.on_one_core(lambda: pool(chances[None]))
    cosines = await tools.patch_texts([written(text) for text in (*words, *others)]) @ region
    margin = float(cosines[: len(words)].min() - cosines[len(words) :].max())
    value = calibration().constants.reads(margin)
    return Reading(value, f"the picture {'reads' if value > 0.5 else 'does not read'} as asked ({margin:+.3f})")
