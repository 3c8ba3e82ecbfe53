"""The renderer's settings."""

from typing import Literal

from pydantic import Field

from limner.core import Options

Libraries = Literal["v1", "v2"]
Engine = Literal["auto", "fast", "webgl"]


class RenderOptions(Options):
    engine: Engine = "auto"
    seed: int = Field(default=0, ge=0, lt=2**32)
    workers: int | None = Field(default=None, ge=1)
    """Browsers in the pool. The default is one for each core this process may use."""
    browser: str | None = None
    """Chromium's path. The default is $LIMNER_BROWSER, then the first one on PATH."""
    driver: Literal["playwright", "pyppeteer"] = "playwright"
    cpu_seconds: float = Field(default=20, gt=0)
    """A sketch's processor time in the fast engine."""
    webgl_cpu_seconds: float = Field(default=120, gt=0)
    memory_mb: int = Field(default=1024, ge=64, le=2048)
    """How far a sketch may grow its browser."""
    steps: int = Field(default=50_000_000, ge=1)
    """Loop turns and function calls in the sketch's own code."""
    frames: int = Field(default=120, ge=1)
    """Calls of a `draw()` that has a `noLoop()` and has not reached it yet."""
