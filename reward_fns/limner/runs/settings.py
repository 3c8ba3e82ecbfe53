"""What a sample was scored with, as a run stores it."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from limner.config import Config
from limner.config.presets import PRESETS
from limner.core.errors import InputError, describe

_BUNDLED = re.compile(r"\A.*[/\\]limner[/\\]presets(?=[/\\])")
_VERSION_1_MEDIA = {"v1": "p5", "v2": "p5-2"}


class Settings(BaseModel):
    """One task's reward."""

    version: Literal[1, 2] = 2
    """It also says how the digests were made."""
    task: str
    config: dict[str, Any]
    """The config's version and all that differs from its defaults. The judge's address may hold a password, so it
    is left out."""
    terms: dict[str, str]
    """A digest of all that each term's reading depends on. The weight is no part of it."""
    reward: str
    """A digest of the terms, their weights and the task's options."""
    medium: str | None = None
    """The task's default medium. Each score names its own."""
    seed: int = 0

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("version") == 1 and isinstance(data.get("config"), dict):
            medium = data.get("medium") or _VERSION_1_MEDIA.get(str(data.get("libraries")))
            return data | {"config": data["config"] | {"version": 1}, "medium": medium}
        return data

    def stored_config(self, run: Path) -> Config:
        """The config that scored the run. Raises InputError."""
        try:
            return Config.model_validate(relocated(self.config))
        except ValidationError as error:
            raise InputError(f"the config stored in {run}: {describe(error)}") from None


def relocated(value: Any) -> Any:
    """A stored config whose paths into Limner's own presets lead to this installation's."""
    if isinstance(value, dict):
        return {key: relocated(item) for key, item in value.items()}
    return _BUNDLED.sub(lambda _: str(PRESETS), value) if isinstance(value, str) else value
