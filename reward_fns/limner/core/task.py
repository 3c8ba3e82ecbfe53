"""What decides how a reply is scored."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from limner.core.medium import Medium
from limner.core.options import Label, Options, Split
from limner.core.picture import Picture
from limner.core.rows import Prompt, Rows
from limner.core.sample import Sample
from limner.core.term import Term
from limner.core.tools import Toolbox


class Task(Options):
    """How a completion becomes a picture, and the terms that score it. Fields are the task's options."""

    floor: float = Field(default=0.0, ge=0, lt=1)
    """The least that an `ok` sample earns."""
    gated: float = Field(default=0.0, ge=0, lt=1)
    """What a sample earns when a gate rejects it."""
    repair_cost: float = Field(default=0.02, ge=0, le=0.2)
    """The share of the reward above the floor that each repair costs, for at most five."""
    partial_cost: float = Field(default=0.1, ge=0, le=1)
    """The same for a sketch that died part-way."""
    max_aspect: float | None = Field(default=None, ge=1)
    """A drawing whose longer side is over this many times its shorter is gated. `Config` sets it for a task
    with a built-in term that uses the embedder, which stretches every picture to a square."""

    any_way_up: ClassVar[bool] = False
    """Its pictures may have no right way up, so `limner audit` does not turn them."""
    any_medium: ClassVar[bool] = False
    """It has an option `medium`, and a label may name another."""
    scores_text: ClassVar[bool] = False
    """It never makes a picture, so a finished picture is refused."""
    label_fields: ClassVar[tuple[str, ...] | None] = None
    """The label's fields that it reads. If it lists them, any other field is reported."""
    group_by: ClassVar[str | None] = None
    """The label's field that names the kind of picture. The viewer, the alarms and the audit compare its values."""

    @model_validator(mode="after")
    def _gated_within_floor(self) -> Self:
        if "gated" in self.model_fields_set and self.gated > self.floor:
            raise ValueError(
                f"gated ({self.gated:g}) exceeds floor ({self.floor:g}), so a rejected sample could earn more than "
                "an accepted one"
            )
        vars(self)["gated"] = min(self.gated, self.floor)  # A config may lower the floor and leave `gated` unsaid.
        return self

    def terms(self) -> Mapping[str, Term]:
        """The default gates and terms by name. Config can change, remove and add to them."""
        raise NotImplementedError(f"{type(self).__name__} must define terms()")

    def terms_for(self, label: Label, terms: Mapping[str, Term]) -> Mapping[str, Term]:
        """Those of the configured terms that score a reply to this label. The label may be empty."""
        return terms

    def prompts(self, split: Split) -> Sequence[Prompt]:
        """Generated rows, for a task that has its own."""
        return ()

    def prompt_for(self, image: str) -> Prompt | None:
        """The row for one of the user's pictures, for a task that makes rows from pictures."""
        return None

    def rows(self) -> Rows[Any]:
        """What makes the task's rows. The default takes them from `prompts` and `prompt_for`."""
        return Rows(self)

    def claims(self, label: Label, terms: Mapping[str, Term]) -> Mapping[str, bool]:
        """What the label asks for, in words, and whether these terms check each part."""
        return {}

    def check(self, label: Label) -> None:
        """Raise ValueError if the label's fields do not suit this task."""

    async def prepare(self, labels: Sequence[Label], tools: Toolbox) -> None:
        """Do ahead of time whatever these labels will need, such as embedding their captions."""

    def medium_for(self, label: Label) -> Medium | None:
        """What a reply to this label is drawn with, or None if the task draws nothing. The label may be empty."""
        return None

    def audit_folder(self) -> Path | None:
        """The task's own good, weak and cheating answers, which `limner audit` uses if it is given no folder."""
        return None

    async def start(self, tools: Toolbox) -> None:
        """Load or check what `picture` needs."""
        if medium := self.medium_for({}):
            await tools.renderer.start(medium)

    async def picture(self, sample: Sample, tools: Toolbox) -> Picture | None:
        """The picture to score, or None for a text task. Raises `Rejected` if the completion is at fault."""
        if (medium := self.medium_for(sample.label)) is None:
            return None
        return await tools.renderer.render(medium, medium.extract(sample.completion, sample.truncated))
