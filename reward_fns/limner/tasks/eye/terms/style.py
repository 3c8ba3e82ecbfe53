"""Is the picture in the style that was asked for?"""

import numpy as np
from pydantic import Field

from limner.core import Attempt, Label, Reading, Term, Toolbox
from limner.terms.gate import logistic
from limner.terms.phrases import Phrases, check_phrases, prepare, vectors


class Style(Term):
    """For each family, margin = its cosine minus the best other family's. The term is the asked family's
    sigmoid(margin / scale), normalised over the families.

    The values sum to 1, so over all prompts a vague picture earns no more than a clear one.
    A label that names no family is scored under the one that suits the picture best.
    """

    families: dict[str, Phrases] = Field(min_length=2)
    """A family's direction is the mean of its phrases."""
    offsets: dict[str, float] = {}
    """Taken from a family's cosine, for families that the embedder sees in every picture of the subject."""
    field: str = "style"
    """The label field that names the family."""
    scale: float = Field(default=0.0125, gt=0)
    """The margin whose sigmoid is 0.73. A much smaller one leaves the pictures in a wrong style all at 0."""

    def check(self, label: Label) -> None:
        self._asked(label)
        check_phrases(self._phrases(), label)

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self._phrases())

    async def measure(self, attempt: Attempt) -> Reading:
        return (await self.whole_picture(attempt))[1]

    async def whole_picture(self, attempt: Attempt) -> tuple[str, Reading]:
        """The family that the picture is held to, and its reading."""
        embedding, likeness = await attempt.embedding(), {}
        for family, phrases in self.families.items():
            direction = (await vectors(attempt, phrases)).mean(axis=0)
            likeness[family] = float(direction @ embedding / np.linalg.norm(direction)) - self.offsets.get(family, 0)
        ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
        asked = self._asked(attempt.sample.label) or ranked[0]
        rivals = {family: ranked[1] if family == ranked[0] else ranked[0] for family in ranked}
        margins = {family: likeness[family] - likeness[rival] for family, rival in rivals.items()}
        claims = {family: logistic(margin / self.scale) for family, margin in margins.items()}
        note = f"{asked} {'leads' if margins[asked] >= 0 else 'trails'} {rivals[asked]} by {abs(margins[asked]):.3f}"
        return asked, Reading(claims[asked] / sum(claims.values()), note)

    def _phrases(self) -> list[str]:
        return [phrase for phrases in self.families.values() for phrase in phrases]

    def _asked(self, label: Label) -> str | None:
        asked = str(label.get(self.field, "")).strip().lower()
        family = next((family for family in self.families if family.lower() == asked), None)
        if asked and family is None:
            raise ValueError(f"unknown {self.field} {label[self.field]!r}: use one of {', '.join(self.families)}")
        return family
