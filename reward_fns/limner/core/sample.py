"""What a caller asks to have scored."""

import io
import json
import math
from pathlib import Path
from typing import Any, Literal

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, field_validator, model_validator

from limner.core.score import Score
from limner.core.text import Message, messages_of, storable, text_of

Purpose = Literal["train", "eval", "preview"]


class Turn(BaseModel):
    """A turn of an episode that is already over."""

    model_config = ConfigDict(frozen=True)

    completion: str
    score: Score
    feedback: str = ""
    """The text that the policy was given after it. If the turn drew a picture, that came first."""
    reduced: bool = False
    """Its picture was too large to send and store, and `score.png` is a smaller copy."""


class Sample(BaseModel):
    """One completion to score. The prompt and completion may be given as chat messages, the label as JSON text."""

    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    completion: str
    prompt: str = ""
    label: dict[str, Any] = {}
    name: str = ""
    step: int | None = None
    group: str | None = None
    launch: str | None = None
    """Names one start of the trainer, and is the same in all its processes. A new name in a run log marks a resume."""
    first_step: int | None = None
    """The step at which this launch began. Needed only if the samples have no `step`."""
    truncated: bool = False
    """The host stopped generation at its token limit."""
    image: bytes | None = Field(default=None, repr=False)
    """An encoded picture from the caller, for tasks that judge a screenshot."""
    picture: bytes | None = Field(default=None, repr=False)
    """A finished picture to score, which then needs no completion: a PIL image, a `Path` or an image file's bytes."""
    purpose: Purpose = "train"
    """An `eval` sample is kept apart from the training curves. A `preview` is scored and never logged."""
    earlier: list[Turn] = Field(default=[], repr=False)
    """In an episode, the turns before this one."""
    turn_weights: tuple[NonNegativeFloat, ...] | None = None
    """What each turn of the episode is paid. The default is the scorer's config."""
    messages: list[Message] = Field(default=[], repr=False)
    """The prompt's chat messages, with `<image>` for each image. They are taken from `prompt` where it shows them."""
    prompt_images: list[str] = Field(default=[], repr=False)
    """The image files that the policy was shown with the prompt. The run log keeps copies."""
    system_length: int = Field(default=0, ge=0)
    """In logs that have no `messages`, how many of the prompt's first characters were a system message."""

    @model_validator(mode="before")
    @classmethod
    def _finished_picture(cls, data: Any) -> Any:
        if not isinstance(data, dict) or (picture := data.get("picture")) is None:
            return data
        if isinstance(picture, Image.Image):
            picture.convert("RGBA").save(file := io.BytesIO(), "PNG", compress_level=1)
            picture = file.getvalue()
        return {"completion": "", **data, "picture": picture.read_bytes() if isinstance(picture, Path) else picture}

    @model_validator(mode="before")
    @classmethod
    def _messages(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "messages" in data:
            return data
        messages = messages_of(data.get("prompt"))
        return data | {"messages": messages} if messages else data

    @field_validator("turn_weights")
    @classmethod
    def _paid(cls, weights: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if weights and not 0 < sum(weights) < math.inf:
            raise ValueError("at least one must be above 0, and all finite")
        return weights

    @field_validator("completion", mode="before")
    @classmethod
    def _answer(cls, value: object) -> str:
        return text_of(value, role="assistant")

    @field_validator("prompt", mode="before")
    @classmethod
    def _prompt(cls, value: object) -> str:
        return text_of(value)

    @field_validator("name", "group", "launch", mode="before")
    @classmethod
    def _name(cls, value: object) -> object:
        return storable(value)

    @field_validator("label", mode="before")
    @classmethod
    def _label(cls, value: object) -> object:
        if value is None or value == "":
            return {}
        try:
            value = storable(json.loads(value) if isinstance(value, str) else value)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f'not a JSON object such as {{"caption": "a fox"}} ({error})') from None
        # Arrow fills the fields that a row lacks with nulls.
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value
