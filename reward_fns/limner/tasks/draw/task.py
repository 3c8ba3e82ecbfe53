"""The task's prompts, and the terms that score it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import ClassVar, Self

from pydantic import Field, model_validator

from limner.config.migration import Retired
from limner.core import Label, Medium, Prompt, Split, Term, Toolbox
from limner.media.svg.medium import Svg
from limner.tasks._any_medium import AnyMediumTask, OwnMedium
from limner.terms.coverage import Coverage
from limner.terms.ink import Ink
from limner.terms.noise import Noise
from limner.terms.taste import Taste

from .claims import claims_of
from .claims.words import with_article
from .examples.folder import Example, read_examples, training_examples
from .examples.words import style_in_words, uses_gradients, usual_view_box
from .finder.vocabulary import phrases_for
from .requirements import Requirements, box_text
from .retired import RETIRED
from .split import held_out
from .terms.caption_attributes import CaptionAttributes
from .terms.caption_colour import CaptionColour
from .terms.caption_count import CaptionCount
from .terms.caption_place import CaptionPlace
from .terms.caption_subject import CaptionSubject
from .terms.clean_source import CleanSource
from .terms.example_look import ExampleLook
from .terms.example_style import ExampleStyle
from .terms.plain_shape import PlainShape
from .terms.required import JudgedRequired, Required
from .terms.thing_craft import ThingCraft
from .terms.writing import Writing

_FILES = Path(__file__).parent

_ROLE = """\
You are an illustrator who draws with code. Draw the subject large and in the middle, so that anyone would know it at \
a glance."""
_USUAL_STYLE = "Give it its proper parts, some shading, and every colour and detail that is asked for."


class Draw(AnyMediumTask):
    """A label has a `caption`, and may name a `medium`."""

    medium: str | OwnMedium = "svg"
    system: str | None = None
    """The default is a short brief and the medium's rules."""
    instruction: str = Field(default="Draw {caption}.", pattern=r"\{caption\}")
    probe: Path | None = None
    """A file from `limner fit`. It adds the term `taste`."""
    examples: Path | None = None
    """A folder of SVG files, sketches or pictures in the style to learn."""
    requirements: Requirements = Requirements()

    any_way_up = True
    takes_captions = True
    label_fields = ("caption", "medium", "include", "metadata", "requirements")
    retired: ClassVar[Mapping[int, Retired]] = RETIRED

    @model_validator(mode="after")
    def _medium_of_the_examples(self) -> Self:
        if self.examples and "medium" not in self.model_fields_set:
            media = [example.medium.name for example in self._examples if example.medium]
            vars(self)["medium"] = mode(media or [self.medium])
        return self

    def terms(self) -> dict[str, Term]:
        required = JudgedRequired if self.requirements.sentences else Required
        terms: dict[str, Term] = {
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
            "requirements": required(condition=1, requirements=self.requirements),
        }
        if self.examples:
            del terms["plain_shape"]  # An icon may well be one shape.
            terms["subject"] = CaptionSubject(weight=0.3, condition=0.75)
            terms["craft"] = ThingCraft(weight=0.7, examples=self.examples)
            terms["look"] = ExampleLook(condition=0.7, examples=self.examples)
            if any(example.facts for example in self._examples):
                terms["style"] = ExampleStyle(condition=0.8, examples=self.examples)
        return terms | ({"taste": Taste(weight=1, probe=self.probe)} if self.probe else {})

    def check(self, label: Label) -> None:
        claims_of(label)
        medium, required = self.medium_for(label), self.requirements.with_those_of(label)
        if required.checks() and medium.name != "svg":
            raise ValueError(f"requirements: {', '.join(required.checks())} can be checked only in SVG")

    def needs_judge_for(self, label: Label) -> str | None:
        sentences = self.requirements.with_those_of(label).sentences
        return f'the requirement "{sentences[0]}"' if sentences else None

    def claims(self, label: Label, terms: Mapping[str, Term]) -> dict[str, bool]:
        claims, has_judge = claims_of(label), "checklist" in terms
        checked = {claim: has_judge or name in terms for name, group in claims.by_term().items() for claim in group}
        return checked | dict.fromkeys(claims.left_to_a_judge(), has_judge)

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
        if self.examples:
            own = [example.caption for example in read_examples(self.examples)]
            named = set(map(with_article, own))
            subjects = [subject for subject in _subjects_of(captions) if subject not in named and subject not in own]
            captions, held = list(dict.fromkeys(own + subjects)), held_out(own) | held_out(subjects)
        return [self._prompt(caption) for caption in captions if (caption in held) == (split == "eval")]

    def demonstrations(self) -> list[tuple[Prompt, str]]:
        medium = self.medium_for({})
        return [
            (self._prompt(example.caption, file=str(example.path)), f"```{medium.language}\n{example.source}\n```")
            for example in self._examples
            if example.medium and example.medium.suffix == medium.suffix
        ]

    def briefing(self) -> str:
        if not self.examples:
            return ""
        held = len(read_examples(self.examples)) - len(self._examples)
        return f"Learned from {len(self._examples)} examples, with {held} more held out. {self._style}"

    def system_for(self, label: Label) -> str:
        medium, required = self.medium_for(label), self.requirements.with_those_of(label)
        rules, style = medium.rules, self._style
        if isinstance(medium, Svg):
            box = required.view_box or usual_view_box(self._examples)
            gradients = uses_gradients(self._examples) if required.gradients is None else required.gradients
            rules = medium.rules_for(box_text(box) if box else None, gradients)
            style = style if gradients else style.replace(" some shading,", "")
        system = f"{_ROLE} {style}\n{rules}" if self.system is None else self.system
        listed = "; ".join([*required.checks().values(), *(each.rstrip(".") for each in required.sentences)])
        return f"{system}\nRequirements: {listed}.".lstrip() if listed else system

    def request_for(self, label: Label) -> str:
        return self.instruction.replace("{caption}", str(label.get("caption")).rstrip("."))

    def held_out(self, labels: Sequence[Label]) -> list[bool]:
        held = held_out(label["caption"] for label in labels)
        return [label["caption"] in held for label in labels]

    def audit_folder(self) -> Path:
        return _FILES / "audit"

    @cached_property
    def _examples(self) -> list[Example]:
        return training_examples(self.examples) if self.examples else []

    @cached_property
    def _style(self) -> str:
        return f"The style: {'; '.join(style_in_words(self._examples))}." if self.examples else _USUAL_STYLE

    def _prompt(self, caption: str, **fields: str) -> Prompt:
        label = {"task": "draw", "caption": caption, "medium": self.medium_for({}).name, **fields}
        return Prompt(self.request_for(label), label, self.system_for(label))


def _subjects_of(captions: Sequence[str]) -> list[str]:
    """The captions that name one thing, without their colours, which a style may not allow."""
    alone = (claims.things for caption in captions if len((claims := claims_of({"caption": caption})).things) == 1)
    return [with_article(things[0].name) for things in alone]
