"""A task's rows: what the policy is asked, and under which labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Protocol, TypeVar

from limner.core.options import Label, Split


@dataclass(frozen=True)
class Prompt:
    """One dataset row. `images` are paths, each matching an `<image>` marker in `user`."""

    user: str
    label: Label
    system: str = ""
    images: Sequence[str] = ()


class HasPrompts(Protocol):
    def prompts(self, split: Split) -> Sequence[Prompt]: ...

    def prompt_for(self, image: str) -> Prompt | None: ...


T = TypeVar("T", bound=HasPrompts)


@dataclass(frozen=True)
class Rows(Generic[T]):
    """Makes a task's own rows, and completes a user's. `Task.rows` gives one."""

    task: T

    takes_captions: ClassVar[bool] = False
    """The label is a `caption`, so the loader reads a user's rows as captions."""

    def prompts(self, split: Split) -> Sequence[Prompt]:
        return self.task.prompts(split)

    def prompt_for(self, image: str) -> Prompt | None:
        return self.task.prompt_for(image)

    def label_for(self, label: Label) -> Label:
        """The label as a dataset stores it, with whatever can be worked out before training."""
        return label

    def system_for(self, label: Label) -> str:
        """The system message for a row that has none."""
        return next((prompt.system for prompt in self.prompts("train")), "")

    def request_for(self, label: Label) -> str | None:
        """The user's message for a row that has only a label, if the label says enough."""
        return None

    def images_for(self, label: Label) -> Sequence[Path | bytes]:
        """The pictures that the label names for the policy to see. Raises ValueError if one is gone."""
        return ()

    def files_named(self, label: Label) -> Sequence[str]:
        """The paths that the label would have opened, outside any folder in the config. Nothing is looked up."""
        return ()

    def held_out(self, labels: Sequence[Label]) -> list[bool]:
        """Whether each of a user's captions is kept for evaluation."""
        return [False] * len(labels)

    def demonstrations(self) -> Sequence[tuple[Prompt, str]]:
        """Prompts with good replies, for a warm start."""
        return ()

    def briefing(self) -> str:
        """What a person should know of how the rows are made, such as what was learned from examples."""
        return ""
