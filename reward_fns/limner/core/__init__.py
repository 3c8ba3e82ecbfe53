"""The types that every other module speaks."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, field_validator

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from limner.scoring.toolbox import Toolbox

Status = Literal["ok", "rejected", "unscored"]
Split = Literal["train", "eval"]
Label = Mapping[str, Any]


class Options(BaseModel):
    """Typed settings that reject unknown keys and pickle."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _storable(value: object) -> object:
    """Without lone surrogates, as left by a cut in the middle of an emoji, which cannot be stored or sent."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def text_of(content: object, role: str | None = None) -> str:
    """The text of a string, a message, or a list of messages or content blocks. `role` keeps one speaker's."""
    if content is None:
        return ""
    if isinstance(content, str):
        return str(_storable(content))
    if isinstance(content, Mapping):
        if role and content.get("role") not in (None, role):
            return ""
        return text_of(content.get("content") or content.get("text"))
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, (text_of(part, role) for part in content)))
    raise ValueError(f"expected text or chat messages, not {type(content).__name__}")


class Sample(BaseModel):
    """One completion to score. The prompt and completion may be given as chat messages, the label as JSON text."""

    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    completion: str
    prompt: str = ""
    label: dict[str, Any] = {}
    name: str = ""
    step: int | None = None
    group: str | None = None
    truncated: bool = False
    """The host stopped generation at its token limit."""
    image: bytes | None = Field(default=None, repr=False)
    """An encoded picture from the caller, for tasks that judge a screenshot."""

    @field_validator("completion", mode="before")
    @classmethod
    def _answer(cls, value: object) -> str:
        return text_of(value, role="assistant")

    @field_validator("prompt", mode="before")
    @classmethod
    def _prompt(cls, value: object) -> str:
        return text_of(value)

    @field_validator("name", "group", mode="before")
    @classmethod
    def _name(cls, value: object) -> object:
        return _storable(value)

    @field_validator("label", mode="before")
    @classmethod
    def _label(cls, value: object) -> object:
        if value is None or value == "":
            return {}
        try:
            value = _storable(json.loads(value) if isinstance(value, str) else value)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f'not a JSON object such as {{"task": "eye"}} ({error})') from None
        # Arrow fills the fields that a row lacks with nulls.
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


@dataclass(frozen=True, eq=False)
class Picture:
    """An RGB image, and how it came to be."""

    image: Image.Image
    engine: str | None = None
    repairs: tuple[str, ...] = ()
    error: str | None = None
    """Set when the sketch died part-way: the image is what it drew until then."""

    @cached_property
    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.image.save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()


class Rejected(Exception):
    """Raised by `Task.picture` or a term when the completion is at fault: no sketch, cannot run, over budget."""


@dataclass(frozen=True)
class Reading:
    """What a term saw: a value in [0, 1] and why. A gate may also reject the sample or cap its reward."""

    value: float
    note: str = ""
    reject: bool = False
    cap: float | None = None


class Score(BaseModel):
    """The verdict on one sample. `reward` is None exactly when the status is `unscored`."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    status: Status
    reward: float | None
    terms: dict[str, float] = {}
    weights: dict[str, float] = {}
    """Each weighted term's share of the reward."""
    reason: str | None = None
    """Why the sample was rejected or unscored, or why an `ok` sketch stopped part-way."""
    repairs: list[str] = []
    notes: dict[str, str] = {}
    """Each term's explanation."""
    caps: dict[str, float] = {}
    gate: str | None = None
    """The term that rejected the sample, if one did."""
    partial: bool = False
    engine: str | None = None
    timings: dict[str, float] = {}
    """Seconds by stage, waiting included."""
    png: bytes | None = Field(default=None, repr=False)
    """The picture, if the caller asked for pictures."""


@dataclass(frozen=True)
class Attempt:
    """What a term looks at."""

    sample: Sample
    picture: Picture | None
    tools: Toolbox

    @property
    def image(self) -> Image.Image:
        return self.require_picture().image

    async def embedding(self) -> NDArray[np.float32]:
        """The picture's unit-length embedding, computed once for all terms."""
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

    async def start(self, tools: Toolbox) -> None:
        """Load or check what `picture` needs."""

    async def picture(self, sample: Sample, tools: Toolbox) -> Picture | None:
        """The picture to score, or None for a text task. Raises `Rejected` if the completion is at fault."""
        return None
