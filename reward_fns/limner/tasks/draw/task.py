"""The task's prompts, and the terms that score it."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import Field

from limner.core import Label, Prompt, Split, Term
from limner.tasks._any_medium import AnyMediumTask
from limner.terms.coverage import Coverage
from limner.terms.ink import Ink
from limner.terms.lettering import Lettering
from limner.terms.noise import Noise
from limner.terms.taste import Taste

from .captions import caption_of
from .terms.caption_attributes import CaptionAttributes, CaptionColour
from .terms.caption_subject import CaptionSubject
from .terms.effort import Effort
from .terms.plain_shape import PlainShape

_FILES = Path(__file__).parent

_ROLE = """\
You are an illustrator who draws with code. Draw the subject large and in the middle, so that anyone would know it at \
a glance. Give it its proper parts, some shading, and every colour and detail that is asked for."""

_WRITTEN = ("a picture with a text label", "a logo with a name", "a cartoon with a caption", "an icon with text")
_DRAWN = ("a picture with no text", "a logo with no text", "an illustration", "an icon")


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

    def terms(self) -> dict[str, Term]:
        return {
            "ink": Ink(),
            "coverage": Coverage(clear_at=0.15),
            "noise": Noise(),
            "plain_shape": PlainShape(),
            "lettering": Lettering(written=_WRITTEN, drawn=_DRAWN, reject_below=0.007, clear_at=0.014),
            "subject": CaptionSubject(weight=0.3),
            "colour": CaptionColour(weight=0.25),
            "attributes": CaptionAttributes(weight=0.1),
            "effort": Effort(weight=0.35),
            **({"taste": Taste(weight=0.5, probe=self.probe)} if self.probe else {}),
        }

    def check(self, label: Label) -> None:
        caption_of(label)
        self.medium_for(label)

    def prompts(self, split: Split) -> list[Prompt]:
        captions = (_FILES / "captions.txt").read_text("utf-8").splitlines()
        held = held_out(captions)
        labels = [{"task": "draw", "caption": caption, "medium": self.medium} for caption in captions]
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
    hashes = {caption: zlib.crc32(" ".join(caption.casefold().split()).rstrip(".").encode()) for caption in captions}
    distinct = set(hashes.values())
    held = {value for value in distinct if value % 10 == 0}
    if held in (set(), distinct):
        held = {min(distinct)} if len(distinct) > 1 else set()
    return {caption for caption, value in hashes.items() if value in held}
