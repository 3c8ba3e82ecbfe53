"""Is the picture in the style that was asked for?"""

import numpy as np
from pydantic import Field

from limner.core import Attempt, Label, Reading, Term
from limner.terms._gate import logistic
from limner.terms._phrases import Phrases, check_phrases, prepare, vectors
from limner.toolbox import Toolbox


class Style(Term):
    """A logistic of the cosine to the asked family less that to its best rival. It is 0.5 at a tie and never flat.

    A label that names no family is scored under the one that suits the picture best.
    """

    families: dict[str, Phrases] = Field(min_length=2)
    """A family's direction is the mean of its phrases."""
    offsets: dict[str, float] = {}
    """Taken from a family's cosine, for families that the embedder sees in every picture of the subject."""
    field: str = "style"
    """The label field that names the family."""
    scale: float = Field(default=0.02, gt=0)
    """The margin that earns 0.73."""

    def check(self, label: Label) -> None:
        self._asked(label)
        check_phrases(self._phrases(), label)

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self._phrases())

    async def measure(self, attempt: Attempt) -> Reading:
        embedding, likeness = await attempt.embedding(), {}
        for family, phrases in self.families.items():
            direction = (await vectors(attempt, phrases)).mean(axis=0)
            likeness[family] = float(direction @ embedding / np.linalg.norm(direction)) - self.offsets.get(family, 0)
        ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
        asked = self._asked(attempt.sample.label) or ranked[0]
        rival = next(family for family in ranked if family != asked)
        margin = likeness[asked] - likeness[rival]
        note = f"{asked} {'leads' if margin >= 0 else 'trails'} {rival} by {abs(margin):.3f}"
        return Reading(logistic(margin / self.scale), note)

    def _phrases(self) -> list[str]:
        return [phrase for phrases in self.families.values() for phrase in phrases]

    def _asked(self, label: Label) -> str | None:
        asked = str(label.get(self.field, "")).strip().lower()
        family = next((family for family in self.families if family.lower() == asked), None)
        if asked and family is None:
            raise ValueError(f"unknown {self.field} {label[self.field]!r}: use one of {', '.join(self.families)}")
        return family
