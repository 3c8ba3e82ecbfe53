"""What the launcher tells a host about one job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from limner import Config, InputError
from limner.core import Options
from limner_plugin.curriculum.rules import Ending, Rules, Step, ending
from limner_plugin.hosts.samples import FULL_LENGTH_VARIABLE


class Hyperparameters(Options):
    """The settings of a recipe that every host turns into flags of its own."""

    steps: int = Field(default=300, ge=1)
    prompts: int = Field(default=8, ge=1)
    """Prompts in each step."""
    samples: int = Field(default=8, ge=2)
    """Answers to each prompt."""
    updates: int = Field(default=1, ge=1)
    """Optimiser updates in each step, each on an equal share of its samples. `Host.updates` may lower it."""
    max_prompt_tokens: int = Field(default=3072, ge=1)
    max_response_tokens: int = Field(default=3072, ge=1)
    """In an episode, for each reply."""
    max_feedback_tokens: int = Field(default=768, ge=1)
    """In an episode, the room between two replies, for the picture and its message."""
    max_context_tokens: int | None = Field(default=None, ge=1)
    """The longest sample that the GPUs have room for. Limits that add up to more are refused."""
    temperature: float = Field(default=1.0, gt=0)
    learning_rate: float | None = Field(default=None, gt=0)
    """The default is `HostOptions.usual_learning_rate`."""
    save_every: int = Field(default=10, ge=1)
    seed: int = 0


class HostOptions(Options):
    """A recipe's section for one host."""

    hardware: str = ""
    nodes: int = Field(default=1, ge=1)
    gpus: int = Field(default=8, ge=1)
    """In each node."""
    args: dict[str, Any] = {}
    """The host's own flags. They win over those that Limner derives."""
    image_args: dict[str, Any] = {}
    """More flags, used if any prompt holds an image."""
    env: dict[str, str | int] = {}

    @field_validator("args", "image_args")
    @classmethod
    def _without_dashes(cls, flags: dict[str, Any]) -> dict[str, Any]:
        return {name.lstrip("-"): value for name, value in flags.items()}

    @property
    def usual_learning_rate(self) -> float:
        return 1e-6

    @property
    def processor_options(self) -> dict[str, Any]:
        """Keywords with which the host loads the policy's processor. They can change a prompt's length."""
        return {}

    def all_args(self, images: bool) -> dict[str, Any]:
        return self.args | (self.image_args if images else {})

    def count(self, flag: str, default: int = 1) -> int:
        """The value of a flag in `args` that must be a whole number above 0."""
        value = self.args.get(flag)
        if value is None or value is False:
            return default
        if not str(value).isdecimal() or int(value) == 0:
            raise InputError(f"{flag} is {value}, and must be a whole number above 0")
        return int(value)

    def gpu_groups(self, *flags: str) -> int:
        """How many groups the GPUs form, if the product of these flags is the size of one."""
        groups = self.nodes * self.gpus
        for flag in flags:
            if groups % self.count(flag):
                raise InputError(f"{flag} is {self.count(flag)}, which does not divide the {groups} GPUs")
            groups //= self.count(flag)
        return groups


class Progress(NamedTuple):
    steps: int
    """Those that went into the job's trained model, or 0 if it has none yet."""
    ending: Ending | None
    """How its stage has ended, if it has."""


@dataclass(frozen=True)
class Job:
    """One launch of a host: a whole recipe, or one of its stages."""

    model: str
    options: HostOptions
    settings: Hyperparameters
    config: Config
    """The reward's."""
    name: str
    """The stage's name. Empty if the recipe has no stages."""
    rules: Rules | None
    """When the stage ends. None if the recipe has no stages."""
    run: Path
    folder: Path
    """Holds the job's run log, data, checkpoints and model."""
    previous: Path | None
    """The folder of the stage before."""
    warm_start: Path | None = field(default=None, kw_only=True)
    """The folder of the supervised training that comes before this job."""
    full_length: bool = field(default=False, kw_only=True)
    """Every reply runs to the token limit, as the worst step of a real run would."""

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @property
    def trained_model(self) -> Path:
        """Where the job leaves its weights, in Hugging Face format."""
        return self.folder / "model"

    @property
    def starting_model(self) -> Path | str:
        before = self.previous or self.warm_start
        return before / "model" if before else self.model

    @property
    def batch(self) -> int:
        """Samples in each step."""
        return self.settings.prompts * self.settings.samples

    @property
    def turns(self) -> int:
        """Replies in each sample. More than one makes it an episode."""
        return self.config.episode.turns if self.config.episode else 1

    @property
    def response_tokens(self) -> int:
        """The most tokens that follow a prompt: every reply, and the feedback between them."""
        return self.turns * self.settings.max_response_tokens + (self.turns - 1) * self.settings.max_feedback_tokens

    @property
    def context_tokens(self) -> int:
        return self.settings.max_prompt_tokens + self.response_tokens

    @property
    def learning_rate(self) -> float:
        return self.settings.learning_rate or self.options.usual_learning_rate

    @property
    def environment(self) -> dict[str, str]:
        own = {name: str(value) for name, value in self.options.env.items()}
        return own | ({FULL_LENGTH_VARIABLE: "1"} if self.full_length else {})

    def progress(self, taken: int, steps: Sequence[Step], probes: Sequence[float]) -> Progress:
        spent = taken >= self.settings.steps
        return Progress(taken, ending(self.rules, steps, probes, spent) if self.rules and taken else None)

    def require_room(self, flags: Mapping[str, Any], context: Sequence[str], response: Sequence[str] = ()) -> None:
        """Raise InputError if a recipe's own flags leave an episode too little room.

        The flags in `context` limit the whole, and those in `response` all but the prompt.
        """
        if self.turns == 1:
            return
        given = HostOptions(args=dict(flags))
        for flag in response:
            room = self.settings.max_prompt_tokens + given.count(flag, self.response_tokens)
            self.require_context(room, f"the prompt plus {flag}")
        for flag in context:
            self.require_context(given.count(flag, self.context_tokens), flag)

    def require_context(self, limit: int | None, what: str) -> None:
        """Raise InputError if a sample could be longer than `limit`, which `what` names."""
        if limit is None or self.context_tokens <= limit:
            return
        settings, turns = self.settings, self.turns
        parts = f"max_prompt_tokens {settings.max_prompt_tokens} + "
        parts += f"{turns} x max_response_tokens {settings.max_response_tokens}"
        parts += f" + {turns - 1} x max_feedback_tokens {settings.max_feedback_tokens}" if turns > 1 else ""
        raise InputError(
            f"{turns} turn(s) do not fit in the context: they need {self.context_tokens} tokens ({parts}), and {what} "
            f"is {limit}. Lower one of those limits{' or reward.episode.turns' if turns > 1 else ''}"
        )


@dataclass(frozen=True)
class Inputs:
    """A job's prepared data."""

    train: Path
    held_out: Path | None
    settings: dict[str, Any]
    """The host's flags that read the data."""
    images: bool
    """Whether any stage has images. All stages must build the same model to share checkpoints."""
    mixed: bool
    """Whether some of this job's samples have images and others have none, as a turn that draws nothing has."""
    max_images: int = 0
    """The most images in one sample."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    step: int
    """Steps taken when it was saved."""
