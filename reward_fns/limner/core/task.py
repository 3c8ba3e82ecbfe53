"""Tasks and their terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from PIL import Image
from pydantic import Field, model_validator

from limner.core.medium import Medium
from limner.core.options import Label, Options, Split
from limner.core.picture import Picture
from limner.core.sample import Sample
from limner.core.score import Reading
from limner.core.tools import Toolbox, Vector


@dataclass(frozen=True)
class Attempt:
    """What a term looks at."""

    sample: Sample
    picture: Picture | None
    tools: Toolbox
    known_embedding: Vector | None = field(default=None, repr=False, compare=False)
    """The picture's embedding, if the caller already has it."""

    @property
    def image(self) -> Image.Image:
        return self.require_picture().image

    async def embedding(self) -> Vector:
        """The picture's unit-length embedding, computed once for all terms."""
        if self.known_embedding is not None:
            return self.known_embedding
        return await self.tools.embedding(self.require_picture())

    def require_picture(self) -> Picture:
        if self.picture is None:
            raise ValueError("this term needs a picture, and its task makes none")
        return self.picture


class Term(Options):
    """A number in [0, 1] for a sample. Fields are the term's options; weight 0 makes it a logged metric.

    `measure` raises when it cannot measure. The sample is then retried, and left unscored if that fails too.
    """

    weight: float = Field(default=0.0, ge=0)

    stage: ClassVar[int] = 1
    """Stages run in order and a rejection skips the rest: 0 for pixel gates, 1 for models, 2 for the judge."""

    def check(self, label: Label) -> None:
        """Raise ValueError if the label lacks something that this term needs."""

    async def start(self, tools: Toolbox) -> None:
        """Load or check what the term needs. An exception here stops the run before it begins."""

    async def measure(self, attempt: Attempt) -> Reading:
        raise NotImplementedError(f"{type(self).__name__} must define measure()")


@dataclass(frozen=True)
class Prompt:
    """One dataset row. `images` are paths, each matching an `<image>` marker in `user`."""

    user: str
    label: Label
    system: str = ""
    images: Sequence[str] = ()


class Task(Options):
    """Prompts, how a completion becomes a picture, and the terms that score it. Fields are the task's options."""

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

    @model_validator(mode="after")
    def _gated_within_floor(self) -> Self:
        if "gated" in self.model_fields_set and self.gated > self.floor:
            raise ValueError(
                f"gated ({self.gated:g}) exceeds floor ({self.floor:g}), so a rejected sample could earn more than "
                "an accepted one"
            )
        return self

    def terms(self) -> Mapping[str, Term]:
        """The default gates and terms by name. Config can change, remove and add to them."""
        raise NotImplementedError(f"{type(self).__name__} must define terms()")

    def prompts(self, split: Split) -> Sequence[Prompt]:
        """Generated rows, for a task that has its own."""
        return ()

    def prompt_for(self, image: str) -> Prompt | None:
        """The row for one of the user's pictures, for a task that makes rows from pictures."""
        return None

    def check(self, label: Label) -> None:
        """Raise ValueError if the label's fields do not suit this task."""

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


def is_built_in(kind: type) -> bool:
    """Whether a term's class is Limner's own. A user's may ask any model and need any file."""
    return kind.__module__.startswith("limner.")


def makes_pictures(task: Task, label: Label) -> bool:
    """Whether the task scores a picture for this label, made by a medium or by its own `picture`."""
    return task.medium_for(label) is not None or type(task).picture is not Task.picture
