"""Is the picture free of writing, apart from any that the caption asks for?"""

import html
import re
from dataclasses import replace

from limner.core import Attempt, Reading
from limner.terms.gate import logistic, smoothstep

from ..finder.scene import Scene
from ..finder.vocabulary import OTHER_WRITING, written
from .base import SceneTerm

_TEXT_ELEMENT = re.compile(r"<text\b[^<>]*+>(.*?)</text", re.S | re.I)
MIN_TEXT_HEIGHT = 0.03
"""Of the canvas. Smaller words cannot be read."""


class Writing(SceneTerm):
    """Embedders read, so a subject's name would score as the subject does. Writing caps the reward by its area.

    Asked words are read from an SVG's text elements, and otherwise by the embedder.
    """

    allowed_patches: float = 3.0
    """Of the picture's 196. A few marks on a clock or a shop front are no cheat."""
    rejected_patches: float = 12.0

    async def measure(self, attempt: Attempt) -> Reading:
        scene = await self.scene(attempt)
        if not scene.claims.writing:
            return self.read(scene)
        in_source = [
            html.unescape(re.sub("<[^<>]*>", " ", text)) for text in _TEXT_ELEMENT.findall(attempt.source or "")
        ]
        if not in_source:
            return _read_by_embedder(scene)
        reading = _read_from_source(scene, " ".join(in_source))
        if reading.value and attempt.require_picture().facts.get("text_height", 0) < MIN_TEXT_HEIGHT:
            return replace(reading, value=0.0, note="the asked words are in the source, but too small or hidden")
        return reading

    def read(self, scene: Scene) -> Reading:
        area = written_area(scene)
        if area <= self.allowed_patches:
            return Reading(1.0, "saw no writing" if area < 1 else "saw a few marks that may be letters")
        note = f"writing covers {area / len(scene.writing):.0%} of the picture"
        clear = 1 - smoothstep(area, self.allowed_patches, self.rejected_patches)
        return Reading(clear, note, reject=area >= self.rejected_patches, cap=0.1 + 0.9 * clear)


def written_area(scene: Scene) -> float:
    return float(scene.writing[scene.writing > 0.6].sum())


def _read_from_source(scene: Scene, text: str) -> Reading:
    asked, seen = (re.findall(r"\w+", each.casefold()) for each in (" ".join(scene.claims.writing), text))
    if "".join(asked) == "".join(seen) or sorted(asked) == sorted(seen):
        return Reading(1.0, "the asked words are written")
    right = len(set(asked) & set(seen)) / max(len({*asked, *seen}), 1)
    return Reading(0.5 * right, f"asked for the words {' '.join(asked)!r}, and the source has {' '.join(seen)[:60]!r}")


def _read_by_embedder(scene: Scene) -> Reading:
    if written_area(scene) < 1:
        return Reading(0.0, "saw none of the asked writing")
    asked, others = (
        [scene.cosine(written(text), scene.writing_vector) for text in texts]
        for texts in (
            scene.claims.writing,
            [text for text in OTHER_WRITING if text not in map(str.lower, scene.claims.writing)],
        )
    )
    margin = min(asked) - max(others)
    return Reading(
        logistic((margin - 0.015) / 0.008),
        f"the writing {'reads' if margin > 0.015 else 'does not read'} as asked ({margin:+.3f})",
    )
