"""The sections of a config that belong to no single model."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from limner.core import BrowserOptions, Options
from limner.media import all_media

_MEDIA_OPTIONS = dict.fromkeys([*(m.options for m in all_media() if m.options is not BrowserOptions), BrowserOptions])


class RenderOptions(*_MEDIA_OPTIONS):  # type: ignore[misc]
    """The browser's keys, and those of every medium."""


class FailureOptions(Options):
    """What happens when the fault is ours."""

    retries: int = Field(default=1, ge=0)
    """Further tries of a term that raised, before the sample is unscored."""
    term_seconds: float = Field(default=900, gt=0)
    """How long one try may take, waiting included."""
    window: int = Field(default=128, ge=1)
    max_unscored: float = Field(default=0.25, ge=0, le=1)
    """The share of a full window of recent samples above which the run stops."""


class RolloutOptions(Options):
    """The trainer's sizes. They tell steps and groups apart where the host names neither."""

    group_size: int = Field(default=8, ge=1)
    groups_per_step: int = Field(default=8, ge=1)


class VarietyOptions(Options):
    """Paying a good training sample less when it repeats the others of its prompt."""

    weight: float = Field(default=0, ge=0, le=1)
    """The share of its lead that a sample loses if the whole group is the same picture. 0 turns the stage off."""
    alike_from: float = Field(default=0.9, ge=0, lt=1)
    """The cosine between two embeddings from which the pictures begin to count as the same."""


class EpisodeOptions(Options):
    """Episodes in which the policy sees its picture and draws again."""

    turns: int = Field(default=2, ge=1, le=16)
    weights: tuple[Annotated[float, Field(ge=0)], ...] | None = None
    """One for each turn, to pay their weighted mean. The default pays the last turn alone."""
    show_reward: bool = False
    """Tell the policy its reward and the terms' notes along with its picture."""
    picture_size: int = Field(default=512, ge=32, le=2048)
    """The side of the square picture that the policy is shown."""

    @model_validator(mode="after")
    def _one_weight_a_turn(self) -> Self:
        if self.weights is not None and (len(self.weights) != self.turns or not self.weights[-1]):
            raise ValueError(f"weights must have one number for each of the {self.turns} turns, the last above 0")
        return self
