"""The task's rows: its captions, and what the policy is told."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from limner.core import BrowserOptions, Label, Prompt, Rows, Split
from limner.media.svg.medium import Svg, SvgOptions
from limner.tasks._any_medium import AnyMediumTask, OwnMedium

from .claims import claims_of
from .claims.words import with_article
from .examples.folder import read_examples, training_examples
from .examples.words import Style
from .requirements import Requirements, box_text
from .split import held_out

_ROLE = """\
You are an illustrator who draws with code. Draw the subject large and in the middle, so that anyone would know it at \
a glance."""
_USUAL_STYLE = "Give it its proper parts, some shading, and every colour and detail that is asked for."


class Brief(AnyMediumTask):
    """The options of `Draw` that say what the policy is asked."""

    medium: str | OwnMedium = "svg"
    system: str | None = None
    """The default is a short brief and the medium's rules."""
    instruction: str = Field(default="Draw {caption}.", pattern=r"\{caption\}")
    examples: Path | None = None
    """A folder of SVG files, sketches or pictures in the style to learn."""
    requirements: Requirements = Requirements()

    _browser: BrowserOptions = PrivateAttr(default_factory=SvgOptions)
    """The config's `render` section, to draw the examples with."""

    @model_validator(mode="after")
    def _with_examples(self, info: ValidationInfo) -> Self:
        self._browser = info.context or self._browser
        if self.examples and "medium" not in self.model_fields_set:
            media = [example.medium.name for example in training_examples(self.examples) if example.medium]
            vars(self)["medium"] = mode(media or [self.medium])
        return self

    @cached_property
    def learned_style(self) -> Style | None:
        """The first use draws the examples."""
        return Style.of(self.examples, self._browser) if self.examples else None

    def prompts(self, split: Split) -> list[Prompt]:
        return self.rows().own_prompts(split)

    def rows(self) -> "DrawRows":
        return DrawRows(self)


class DrawRows(Rows[Brief]):
    takes_captions = True

    def own_prompts(self, split: Split) -> list[Prompt]:
        captions = Path(__file__).with_name("captions.txt").read_text("utf-8").splitlines()
        held = held_out(captions)
        if self.task.examples:
            own = dict.fromkeys(example.caption for example in read_examples(self.task.examples))
            named = set(map(with_article, own))
            subjects = [subject for subject in _subjects_of(captions) if subject not in named and subject not in own]
            captions, held = list(dict.fromkeys([*own, *subjects])), held_out(own) | held_out(subjects)
        return [self._prompt(caption) for caption in captions if (caption in held) == (split == "eval")]

    def demonstrations(self) -> list[tuple[Prompt, str]]:
        medium, style = self.task.medium_for({}), self.task.learned_style
        return [
            (self._prompt(example.caption, file=str(example.path)), f"```{medium.language}\n{example.source}\n```")
            for example in (style.examples if style else ())
            if example.medium and example.medium.suffix == medium.suffix
        ]

    def briefing(self) -> str:
        if not (style := self.task.learned_style):
            return ""
        return f"Learned from {len(style.examples)} examples, with {style.held_out} more held out. {style.words}"

    def label_for(self, label: Label) -> Label:
        """With its claims written out, for the user to read and correct."""
        claims = claims_of(label).model_copy(update={"caption": label["caption"]})
        return {**label, "claims": {"version": claims.version, **claims.model_dump(mode="json", exclude_defaults=True)}}

    def system_for(self, label: Label) -> str:
        required = self.task.requirements.with_those_of(label)
        system = self._usual_system(label) if self.task.system is None else self.task.system
        listed = "; ".join([*required.checks().values(), *(each.rstrip(".") for each in required.sentences)])
        return f"{system}\nRequirements: {listed}.".lstrip() if listed else system

    def request_for(self, label: Label) -> str:
        return self.task.instruction.replace("{caption}", str(label.get("caption")).rstrip("."))

    def held_out(self, labels: Sequence[Label]) -> list[bool]:
        held = held_out(label["caption"] for label in labels)
        return [label["caption"] in held for label in labels]

    def _usual_system(self, label: Label) -> str:
        medium, required = self.task.medium_for(label), self.task.requirements.with_those_of(label)
        style = self.task.learned_style
        rules, words = medium.rules, style.words if style else _USUAL_STYLE
        if isinstance(medium, Svg):
            box = required.view_box or (style.view_box if style else None)
            gradients = (not style or style.has_gradients) if required.gradients is None else required.gradients
            rules = medium.rules_for(box_text(box) if box else None, gradients)
            words = words if gradients else words.replace(" some shading,", "")
        return f"{_ROLE} {words}\n{rules}"

    def _prompt(self, caption: str, **fields: str) -> Prompt:
        label = {"task": "draw", "caption": caption, "medium": self.task.medium_for({}).name, **fields}
        return Prompt(self.request_for(label), label, self.system_for(label))


def _subjects_of(captions: Sequence[str]) -> list[str]:
    """The captions that name one thing, without their colours, which a style may not allow."""
    alone = (claims.things for caption in captions if len((claims := claims_of({"caption": caption})).things) == 1)
    return [with_article(things[0].name) for things in alone]
