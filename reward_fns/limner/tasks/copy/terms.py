"""How alike a painting and its reference are."""

import asyncio
import functools
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from PIL import Image
from pydantic import Field

from limner.core import Attempt, Label, Picture, Reading, Term, Toolbox
from limner.core.memo import PerPicture
from limner.files.images import read_image
from limner.tasks._pictures import locate

from . import likeness
from .dino import DINOV2, Dino
from .scenes import scene

_SCENE = re.compile(r"scene:([0-9]{1,9})")
_loading = threading.Lock()
_shifts = PerPicture[tuple[float, float]]()
"""The move that aligns a painting with its reference."""


def reference_source(label: Label, folder: Path | None) -> int | Path | bytes:
    reference = label.get("reference")
    try:
        return int(number[1]) if (number := _SCENE.fullmatch(str(reference))) else locate(reference, folder)
    except ValueError as error:
        raise ValueError(f"reference: {error}") from None


@functools.lru_cache(maxsize=64)
def _load(source: int | Path | bytes, _modified: int) -> Picture:
    return Picture(scene(source) if isinstance(source, int) else read_image(source, 512))


class Likeness(Term):
    references: Path | None = None

    def reference(self, label: Label) -> Picture:
        """A group's samples get one and the same object, so it is decoded and embedded once."""
        source = reference_source(label, self.references)
        with _loading:
            return _load(source, source.stat().st_mtime_ns if isinstance(source, Path) else 0)


class Resemblance(Likeness):
    """The cosine of the two embeddings, to the fourth power because unrelated pictures already reach about 0.6."""

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()

    async def measure(self, attempt: Attempt) -> Reading:
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        ours, theirs = await asyncio.gather(attempt.embedding(), attempt.tools.embedding(reference))
        cosine = float(ours @ theirs)
        return Reading(min(max(cosine, 0), 1) ** 4, f"cosine {cosine:.3f}")


class Structure(Likeness):
    async def measure(self, attempt: Attempt) -> Reading:
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        return Reading(await asyncio.to_thread(likeness.structure, attempt.image, reference.image))


class DinoResemblance(Likeness):
    """The cosine of the two pictures in DINOv2, which sees shape and texture more than a caption model does."""

    model: str = DINOV2
    """A hub name or a folder."""
    device: str = Field(default="cpu", pattern=r"^(cpu|cuda(:\d+)?)$")

    async def start(self, tools: Toolbox) -> None:
        await self._model(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        model = await self._model(attempt.tools)
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        ours, theirs = await asyncio.gather(model.embedding(attempt.require_picture()), model.embedding(reference))
        cosine = float(ours @ theirs)
        return Reading(min(max(cosine, 0), 1), f"cosine {cosine:.3f} in {self.model}")

    async def _model(self, tools: Toolbox) -> Dino:
        key = ("dino", self.model, self.device)
        return await tools.shared(key, lambda: asyncio.to_thread(Dino, self.model, self.device))


class _Aligned(Likeness):
    """Compares the painting after moving it, by up to a tenth of each side, to where it fits the reference best."""

    compare: ClassVar[Callable[[Image.Image, Image.Image], float]]

    async def measure(self, attempt: Attempt) -> Reading:
        picture, reference = attempt.require_picture(), await asyncio.to_thread(self.reference, attempt.sample.label)
        find = functools.partial(asyncio.to_thread, likeness.best_shift, picture.image, reference.image)
        right, down = await _shifts.get(picture, find, key=reference)
        value = await asyncio.to_thread(
            lambda: type(self).compare(likeness.shifted(picture.image, right, down), reference.image)
        )
        return Reading(value, f"after moving it {right:+.0%} across and {down:+.0%} down" if right or down else "")


class Detail(_Aligned):
    compare = likeness.detail


class AlignedStructure(_Aligned):
    compare = likeness.structure


class AlignedColour(_Aligned):
    compare = likeness.colour
