"""The settings of p5 sketches."""

from typing import Literal

from pydantic import Field

from limner.core import BrowserOptions

Libraries = Literal["v1", "v2"]


class P5Options(BrowserOptions):
    engine: Literal["auto", "fast", "webgl"] = "auto"
    webgl_cpu_seconds: float = Field(default=120, gt=0)
    """Takes the place of `cpu_seconds` in the webgl engine."""
    steps: int = Field(default=50_000_000, ge=1)
    """Loop turns and function calls in the sketch's own code."""
    frames: int = Field(default=120, ge=1)
    """Calls of a `draw()` that has a `noLoop()` and has not reached it yet."""
