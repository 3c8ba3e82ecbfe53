"""The task: its terms, for a painting and for an SVG."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from limner.core import Label, Picture, Sample, Term, Toolbox
from limner.media.svg.clear import Cutout

from .reference import load, reference_source
from .rows import Copying
from .terms import AlignedColour, AlignedStructure, Detail, DinoResemblance, Likeness, Resemblance, Structure
from .vector_terms import Brevity, Match, Proportions, Transparency

logger = logging.getLogger("limner")

_FOR_SVG = {"match", "proportions", "transparency", "brevity"}
_FOR_PAINTINGS = {"resemblance", "detail", "structure", "colour", "position"}


@cache
def _warn_unused(term: str, medium: str) -> None:
    logger.warning("the config changes the term %s, which scores no copy in %s; see docs/vectorise.md", term, medium)


class Copy(Copying):
    likeness: Literal["embedder", "dinov2"] = "embedder"
    """The model behind the term `resemblance`."""
    max_aspect: float | None = 16

    label_fields = ("reference", "medium")

    def terms(self) -> dict[str, Term]:
        resemblance = DinoResemblance if self.likeness == "dinov2" else Resemblance
        weighted: dict[str, tuple[type[Likeness], float]] = {
            "resemblance": (resemblance, 0.3),
            "detail": (Detail, 0.35),
            "structure": (AlignedStructure, 0.15),
            "colour": (AlignedColour, 0.15),
            "position": (Structure, 0.05),
            "match": (Match, 1),
        }
        conditions: dict[str, tuple[type[Likeness], float]] = {
            "proportions": (Proportions, 0.3),
            "transparency": (Transparency, 0.4),
            "brevity": (Brevity, 1),
        }
        folder = self.references
        return {
            **{name: kind(weight=weight, references=folder) for name, (kind, weight) in weighted.items()},
            **{name: kind(condition=share, references=folder) for name, (kind, share) in conditions.items()},
        }

    def terms_for(self, label: Label, terms: Mapping[str, Term]) -> Mapping[str, Term]:
        """An SVG can be exact, and a painting only alike. Terms that a config adds score both."""
        medium, usual = self.medium_for(label).name, self.terms()
        others = _FOR_PAINTINGS if medium == "svg" else _FOR_SVG
        for name in others & terms.keys():
            if terms[name] != usual.get(name):
                _warn_unused(name, medium)
        return {name: term for name, term in terms.items() if name not in others}

    def check(self, label: Label) -> None:
        reference_source(label, self.references)
        self.medium_for(label)

    async def picture(self, sample: Sample, tools: Toolbox) -> Picture | None:
        """An SVG is shown on the same ground as its reference."""
        picture = await super().picture(sample, tools)
        if not (picture and isinstance(picture.details, Cutout) and sample.label.get("reference")):
            return picture
        reference = await load(reference_source(sample.label, self.references), tools.renderer.render)
        cutout = replace(picture.details, ground=await asyncio.to_thread(lambda: reference.ground))
        return picture if cutout.ground == "white" else replace(picture, image=cutout.in_square(), details=cutout)

    def audit_folder(self) -> Path | None:
        return Path(__file__).with_name("audit") if self.medium_for({}).name == "svg" else None
