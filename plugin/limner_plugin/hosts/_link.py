"""From an adapter's settings to its scorer."""

import base64
import io
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import ValidationError

from limner import Config, InputError, Pipeline, Sample
from limner.core.errors import describe
from limner_plugin.client import Client
from limner_plugin.server.monitored import MonitoredScorer, ReportingScorer

_lock = threading.Lock()
_scorers: dict[tuple[object, ...], ReportingScorer] = {}


def scorer_for(
    config: Config | str | Path | None = None, run: str | Path | None = None, url: str | None = None
) -> ReportingScorer:
    """This process's one scorer for these settings. Those left out come from the environment.

    A `config` or `run` given here means scoring in process, whatever $LIMNER_URL says.
    """
    if url and (config or run):
        raise InputError("a reward server has its own config and run folder: give them to `limner serve`")
    if not (config or run):
        url = url or os.environ.get("LIMNER_URL")
    config = config or os.environ.get("LIMNER_CONFIG") or None
    run = run or os.environ.get("LIMNER_RUN") or None
    key = (os.getpid(), url) if url else (os.getpid(), repr(config), run)
    with _lock:
        if key not in _scorers:
            if url:
                _scorers[key] = Client(url)
            else:
                settings = config if isinstance(config, Config) else Config.load(config)
                _scorers[key] = MonitoredScorer(Pipeline(settings, run))
        return _scorers[key]


def sample_of(fields: Mapping[str, Any]) -> Sample:
    """A sample from a host's values. Raises InputError if they make none."""
    try:
        return Sample.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{describe(error)}; the row's label is {fields.get('label')!r:.200}") from None


def encoded(screenshot: object) -> bytes | None:
    """A screenshot as the bytes of an image file."""
    if screenshot is None or isinstance(screenshot, bytes):
        return screenshot
    if isinstance(screenshot, Image.Image):
        buffer = io.BytesIO()
        screenshot.convert("RGB").save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()
    if isinstance(screenshot, str) and screenshot.startswith("data:image/"):
        with suppress(ValueError):
            return base64.b64decode(screenshot.partition(",")[2], validate=True)
    raise InputError(f"a screenshot must be a PIL image, encoded bytes or a base64 data URL, not {screenshot!r:.60}")
