"""What a sample was scored with, as a run stores it."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from limner.config import Config
from limner.core.errors import blaming

_VERSION_1_MEDIA = {"v1": "p5", "v2": "p5-2"}
OLD_GROUP_BY = "style"
"""Releases before 0.4 stored no `group_by`, and grouped every task by this field."""


class RewardSettings(BaseModel):
    """One task's reward. It is plain data, so reading it imports no file that it names."""

    version: Literal[1, 2, 3] = 3
    task: str
    config: dict[str, Any]
    """From `Config.resolved`. Before version 3 it held only what differed from the defaults."""
    terms: dict[str, str]
    """A digest of all that each term's reading depends on: its code, options, files and models."""
    code: dict[str, str] = {}
    """A digest of each term's code alone."""
    models: dict[str, str | None] = {}
    """The revision of each model that the reward uses, or None if that cannot be known."""
    reward: str
    """A digest of the terms, their weights and conditions, and the task's options."""
    medium: str | None = None
    """The task's default medium. Each score names its own."""
    seed: int = 0
    group_by: str | None = OLD_GROUP_BY
    """The task's `group_by`."""
    limner_version: str | None = None
    """The release that scored the samples. It was not recorded before 0.4."""

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("version") == 1 and isinstance(data.get("config"), dict):
            medium = data.get("medium") or _VERSION_1_MEDIA.get(str(data.get("libraries")))
            return data | {"config": data["config"] | {"version": 1}, "medium": medium}
        return data

    def stored_config(self, run: Path) -> Config:
        """The config that scored the run. Building its tasks imports the files that it names. Raises InputError."""
        with blaming(f"the config stored in {run}", ValidationError):
            return Config.model_validate(self.config)
