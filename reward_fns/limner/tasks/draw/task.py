"""The terms that score the task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from limner.config.migration import Retired
from limner.core import Label, Medium, Term, Toolbox
from limner.media.svg.medium import Svg
from limner.terms.coverage import Coverage
from limner.terms.ink import Ink
from limner.terms.noise import Noise
from limner.terms.taste import Taste

from .claims import claims_of
from .examples.folder import training_examples
from .retired import RETIRED
from .rows import Brief
from .terms.caption_background import CaptionBackground
from .terms.caption_colour import CaptionColour
from .terms.caption_count import CaptionCount
from .terms.caption_palette import CaptionPalette
from .terms.caption_place import CaptionPlace
from .terms.caption_subject import CaptionSubject
from .terms.caption_things import CaptionThings
from .terms.clean_source import CleanSource
from .terms.example_look import ExampleLook
from .terms.example_style import ExampleStyle
from .terms.plain_shape import PlainShape
from .terms.required import JudgedRequired, Required
from .terms.thing_craft import ThingCraft
from .terms.writing import Writing
from .wording import phrases_for

_FILES = Path(__file__).parent


class Draw(Brief):
    """A label has a `caption`, and may name a `medium`."""

    probe: Path | None = None
    """A file from `limner fit`. It adds the term `taste`."""

    any_way_up = True
    label_fields = ("caption", "medium", "claims", "include", "metadata", "questions", "requirements")
    retired: ClassVar[Mapping[int, Retired]] = RETIRED

    def terms(self) -> dict[str, Term]:
        required = JudgedRequired if self.requirements.sentences else Required
        terms: dict[str, Term] = {
            "ink": Ink(),
            "coverage": Coverage(clear_at=0.15),
            "noise": Noise(),
            "plain_shape": PlainShape(),
            "lettering": Writing(condition=0.6),
            "subject": CaptionSubject(weight=0.95),
            "craft": ThingCraft(weight=0.05, condition=0.62, examples=self.examples),
            "things": CaptionThings(condition=0.6),
            "count": CaptionCount(condition=0.7),
            "colour": CaptionColour(condition=0.7),
            "place": CaptionPlace(condition=0.7),
            "background": CaptionBackground(condition=0.4),
            "palette": CaptionPalette(condition=0.5),
            "clean": CleanSource(condition=0.25),
            "requirements": required(condition=1, requirements=self.requirements),
        }
        if self.examples:
            del terms["plain_shape"]  # An icon may well be one shape.
            terms["look"] = ExampleLook(condition=0.7, examples=self.examples)
            if any(example.is_svg for example in training_examples(self.examples)):
                terms["style"] = ExampleStyle(condition=0.8, examples=self.examples)
        if self.probe:  # The user's taste takes over most of what `craft` does, but never pays for a wrong subject.
            terms["subject"] = CaptionSubject(weight=0.25, condition=1)
            terms["craft"] = ThingCraft(condition=0.35, examples=self.examples)
            terms["taste"] = Taste(weight=1, probe=self.probe)
        return terms

    def check(self, label: Label) -> None:
        claims_of(label)
        medium, required = self.medium_for(label), self.requirements.with_those_of(label)
        if required.checks() and medium.name != "svg":
            raise ValueError(f"requirements: {', '.join(required.checks())} can be checked only in SVG")

    def claims(self, label: Label, terms: Mapping[str, Term]) -> dict[str, bool]:
        claims, has_judge = claims_of(label), "checklist" in terms
        checked = {claim: has_judge or name in terms for name, group in claims.by_term().items() for claim in group}
        return checked | dict.fromkeys(claims.unchecked, has_judge)

    async def prepare(self, labels: Sequence[Label], tools: Toolbox) -> None:
        for label in labels:
            await tools.patch_texts(phrases_for(label))

    def medium_for(self, label: Label) -> Medium:
        medium = super().medium_for(label)
        may_write = isinstance(medium, Svg) and label.get("caption") and claims_of(label).writing
        return Svg(allow_text=True) if may_write else medium

    def audit_folder(self) -> Path:
        return _FILES / "audit"
