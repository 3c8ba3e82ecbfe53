"""The base of all settings, and the small types that go with it."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Split = Literal["train", "eval"]
Label = Mapping[str, Any]


class Options(BaseModel):
    """Typed settings that reject unknown keys and pickle."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
