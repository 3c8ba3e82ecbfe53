"""Turning a trainer's values into samples."""

import base64
import io
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PIL import Image
from pydantic import ValidationError

from limner import InputError, Sample
from limner.core.errors import describe

LAUNCH_VARIABLE = "LIMNER_LAUNCH"
"""Names one start of the trainer. A new name in a run log marks a resume."""
FIRST_STEP_VARIABLE = "LIMNER_FIRST_STEP"
"""The steps that were taken before that start, for a host that gives no steps."""
FULL_LENGTH_VARIABLE = "LIMNER_FULL_LENGTH"
"""Set in a smoke test, where every reply must run to the token limit."""
EVALUATION_KEY = "limner_evaluation"
"""In a label, it marks a row that the trainer evaluates on. Tasks never see it."""


def sample_of(fields: Mapping[str, Any], launch: str | None = None) -> Sample:
    """A sample from a host's values. Raises InputError if they make none.

    `launch` is the adapter's own name for this start of the trainer. That of `limner train` comes first.
    """
    known = dict(fields)
    if known.get("step") is not None:
        known["launch"] = os.environ.get(LAUNCH_VARIABLE) or launch
    else:
        known |= _launch_without_steps()
    try:
        sample = Sample.model_validate(known)
    except ValidationError as error:
        raise InputError(f"{describe(error)}; the row's label is {fields.get('label')!r:.200}") from None
    if not sample.label.get(EVALUATION_KEY):
        return sample
    label = {key: value for key, value in sample.label.items() if key != EVALUATION_KEY}
    return sample.model_copy(update={"label": label, "purpose": "eval"})


def _launch_without_steps() -> dict[str, Any]:
    """Such hosts count their steps from 1. A named launch that does not say where it began goes on counting."""
    name, taken = os.environ.get(LAUNCH_VARIABLE), os.environ.get(FIRST_STEP_VARIABLE)
    if not name:
        return {"first_step": 1}
    if taken and not taken.isdecimal():
        raise InputError(f"{FIRST_STEP_VARIABLE} is {taken!r}, and must be the number of steps already taken")
    return {"launch": name, "first_step": int(taken) + 1 if taken else None}


def at_full_length() -> bool:
    return bool(os.environ.get(FULL_LENGTH_VARIABLE))


def paths_of(images: object) -> list[str]:
    """The files of a row's images, which are paths or PIL images. Empty unless each is a file."""
    listed = images if isinstance(images, list) else [images]
    names = [image if isinstance(image, str) else getattr(image, "filename", "") for image in listed]
    return names if all(map(os.path.isfile, names)) else []


def screenshot_bytes(screenshot: object) -> bytes | None:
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
