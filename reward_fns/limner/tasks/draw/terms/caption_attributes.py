"""Does the picture have the colours, counts and other attributes that the caption states?"""

from statistics import fmean
from typing import ClassVar

from pydantic import Field

from limner.core import Attempt, Label, Reading, Term, Toolbox
from limner.terms.gate import logistic

from ..captions import Attribute, caption_of


class CaptionAttributes(Term):
    """Counts, poses, patterns and clauses such as "wearing a hat".

    For each, margin = the caption's cosine minus that of its best rival with the attribute changed. The value is the
    mean of sigmoid((margin + allowance) / scale), and 1 for a caption that states none.
    """

    allowance: float = 0.005
    scale: float = Field(default=0.008, gt=0)

    reads_colours: ClassVar[bool] = False

    def check(self, label: Label) -> None:
        caption_of(label)

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()

    async def measure(self, attempt: Attempt) -> Reading:
        caption = caption_of(attempt.sample.label)
        readings = [
            await self._read(one, attempt) for one in (caption.colours if self.reads_colours else caption.others)
        ]
        if not readings:
            return Reading(1.0, "the caption states none")
        return Reading(fmean(one.value for one in readings), "; ".join(one.note for one in readings))

    async def _read(self, attribute: Attribute, attempt: Attempt) -> Reading:
        vectors = await attempt.tools.embedder.texts([attribute.phrase, *attribute.rivals.values()])
        cosines = vectors @ await attempt.embedding()
        margin, rival = float(cosines[0] - cosines[1:].max()), list(attribute.rivals)[cosines[1:].argmax()]
        note = f"asked {attribute.asked}, saw {'that' if margin >= 0 else rival} ({margin:+.3f})"
        return Reading(logistic((margin + self.allowance) / self.scale), note)


class CaptionColour(CaptionAttributes):
    """The same for each colour that the caption names, with the other ten as its rivals."""

    allowance: float = 0.02
    """The best rival is often a close neighbour, as orange is for a red fox, so a small loss still pays in part."""
    scale: float = Field(default=0.012, gt=0)

    reads_colours = True
