"""The task's prompts, and the terms that score it."""

import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from limner.core import Label, Medium, Prompt, Split, Term, Toolbox
from limner.media.svg.medium import Svg
from limner.tasks._any_medium import AnyMediumTask
from limner.terms.coverage import Coverage
from limner.terms.ink import Ink
from limner.terms.noise import Noise
from limner.terms.taste import Taste

from .claims import claims_of
from .finder.vocabulary import phrases_for
from .terms.caption_attributes import CaptionAttributes
from .terms.caption_colour import CaptionColour
from .terms.caption_count import CaptionCount
from .terms.caption_place import CaptionPlace
from .terms.caption_subject import CaptionSubject
from .terms.clean_source import CleanSource
from .terms.plain_shape import PlainShape
from .terms.thing_craft import ThingCraft
from .terms.writing import Writing

_FILES = Path(__file__).parent

_ROLE = """\
You are an illustrator who draws with code. Draw the subject large and in the middle, so that anyone would know it at \
a glance. Give it its proper parts, some shading, and every colour and detail that is asked for."""

_RETIRED_OPTIONS = {
    "subject": ("rivals", "shapes", "template", "reject_below", "clear_at", "cap_from"),
    "colour": ("allowance", "scale"),
    "lettering": ("written", "drawn", "reject_below", "clear_at"),
    "craft": ("polished", "crude"),
}
"""Options of version 2 that today's terms have no use for."""


class Draw(AnyMediumTask):
    """A label has a `caption`, and may name a `medium`."""

    medium: str = "svg"
    system: str | None = None
    """The default is a short brief and the medium's rules."""
    instruction: str = Field(default="Draw {caption}.", pattern=r"\{caption\}")
    probe: Path | None = None
    """A file from `limner fit`. It adds the term `taste`."""

    any_way_up = True
    takes_captions = True
    label_fields = ("caption", "medium", "include", "metadata", "requirements")

    @classmethod
    def migrated(cls, options: dict[str, Any]) -> dict[str, Any]:
        terms = options.get("terms")
        if not isinstance(terms, dict):
            return options
        terms = {"craft" if name == "effort" else name: change for name, change in terms.items()}
        for name, retired in _RETIRED_OPTIONS.items():
            if isinstance(terms.get(name), dict) and "use" not in terms[name]:
                terms[name] = {key: value for key, value in terms[name].items() if key not in retired}
        return options | {"terms": terms}

    def terms(self) -> dict[str, Term]:
        return {
            "ink": Ink(),
            "coverage": Coverage(clear_at=0.15),
            "noise": Noise(),
            "plain_shape": PlainShape(),
            "lettering": Writing(condition=0.6),
            "subject": CaptionSubject(weight=0.2, condition=0.55),
            "craft": ThingCraft(weight=0.8),
            "count": CaptionCount(condition=0.7),
            "colour": CaptionColour(condition=0.7),
            "place": CaptionPlace(condition=0.7),
            "attributes": CaptionAttributes(condition=0.3),
            "clean": CleanSource(condition=0.25),
            **({"taste": Taste(weight=1, probe=self.probe)} if self.probe else {}),
        }

    def check(self, label: Label) -> None:
        claims_of(label)
        self.medium_for(label)

    def claims(self, label: Label, terms: Mapping[str, Term]) -> dict[str, bool]:
        claims, has_judge = claims_of(label), "checklist" in terms
        checked = {claim: has_judge or name in terms for name, group in claims.by_term().items() for claim in group}
        return checked | dict.fromkeys(claims.unchecked, has_judge)

    async def prepare(self, labels: Sequence[Label], tools: Toolbox) -> None:
        for label in labels:
            await tools.patch_texts(phrases_for(claims_of(label)))

    def medium_for(self, label: Label) -> Medium:
        medium = super().medium_for(label)
        may_write = isinstance(medium, Svg) and label.get("caption") and claims_of(label).writing
        return Svg(allow_text=True) if may_write else medium

    def prompts(self, split: Split) -> list[Prompt]:
        captions = (_FILES / "captions.txt").read_text("utf-8").splitlines()
        held = held_out(captions)
        labels = [{"task": "draw", "caption": caption, "medium": self.medium_for({}).name} for caption in captions]
        chosen = [label for label in labels if (label["caption"] in held) == (split == "eval")]
        return [Prompt(self.request_for(label), label, self.system_for(label)) for label in chosen]

    def system_for(self, label: Label) -> str:
        return f"{_ROLE}\n{self.medium_for(label).rules}" if self.system is None else self.system

    def request_for(self, label: Label) -> str:
        return self.instruction.replace("{caption}", str(label.get("caption")).rstrip("."))

    def held_out(self, labels: Sequence[Label]) -> list[bool]:
        held = held_out(label["caption"] for label in labels)
        return [label["caption"] in held for label in labels]

    def audit_folder(self) -> Path:
        return _FILES / "audit"


def held_out(captions: Iterable[str]) -> set[str]:
    """About a tenth, chosen by their words, so that adding or reordering captions moves none between the splits.

    If that would leave either split empty, one caption of the two or more is held out.
    """
    hashes = {caption: zlib.crc32(_plain(caption).encode()) for caption in captions}
    distinct = set(hashes.values())
    held = {value for value in distinct if value % 10 == 0}
    if held in (set(), distinct):
        held = {min(distinct)} if len(distinct) > 1 else set()
    return {caption for caption, value in hashes.items() if value in held}


def _plain(caption: str) -> str:
    return " ".join(unicodedata.normalize("NFC", caption).casefold().split()).rstrip(".")
