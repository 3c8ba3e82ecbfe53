"""Terms, and what they look at."""

from dataclasses import dataclass, field
from typing import ClassVar

from PIL import Image
from pydantic import Field

from limner.core.medium import Medium
from limner.core.options import Label, Options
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
    medium: Medium | None = field(default=None, repr=False, compare=False)

    @property
    def source(self) -> str | None:
        """The code that was taken from the reply and drawn. None for a finished picture, or a task with no medium."""
        if self.medium is None or self.sample.picture is not None or not self.sample.completion:
            return None
        return self.medium.extract(self.sample.completion, self.sample.truncated)

    @property
    def image(self) -> Image.Image:
        return self.require_picture().image

    async def embedding(self) -> Vector:
        """The picture's unit-length embedding, computed once for all terms."""
        if self.known_embedding is not None:
            return self.known_embedding
        return await self.tools.embedding(self.require_picture())

    async def render(self, source: str) -> Picture:
        """Another drawing, in the sample's medium and the same browsers. Raises `Rejected` if it cannot be drawn."""
        if self.medium is None:
            raise ValueError("this term renders a drawing, and its task has no medium")
        return await self.tools.renderer.render(self.medium, self.medium.extract(source))

    def require_picture(self) -> Picture:
        if self.picture is None:
            raise ValueError("this term needs a picture, and its task makes none")
        return self.picture


class Term(Options):
    """A number in [0, 1] for a sample. Fields are the term's options; weight 0 makes it a logged metric.

    `measure` raises when it cannot measure. The sample is then retried, and left unscored if that fails too.
    """

    weight: float = Field(default=0.0, ge=0)
    condition: float = Field(default=0.0, ge=0, le=1)
    """The share of what the other terms pay that is lost when this one reads 0. Under 1, a beginner keeps a slope."""

    stage: ClassVar[int] = 1
    """Stages run in order and a rejection skips the rest: 0 for pixel gates, 1 for models, 2 for the judge."""

    def check(self, label: Label) -> None:
        """Raise ValueError if the label lacks something that this term needs."""

    def needs_judge_for(self, label: Label) -> str | None:
        """The part of the label that it would put to a judge, for a term that can otherwise do without one."""
        return None

    async def start(self, tools: Toolbox) -> None:
        """Load or check what the term needs. An exception here stops the run before it begins."""

    async def measure(self, attempt: Attempt) -> Reading:
        raise NotImplementedError(f"{type(self).__name__} must define measure()")


def is_built_in(kind: type) -> bool:
    """Whether a term's or a task's class is Limner's own. A user's may ask any model and need any file."""
    return kind.__module__.startswith("limner.")
