"""How alike a painting and its reference are."""

import asyncio
import functools
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from PIL import Image
from pydantic import Field

from limner.core import Attempt, Picture, Reading, Term, Toolbox
from limner.core.memo import PerPicture

from . import likeness
from .dino import DINOV2, Dino
from .reference import Reference, load, reference_source

_shifts = PerPicture[tuple[float, float]]()
"""The move that aligns a painting with its reference."""


class Likeness(Term):
    references: Path | None = None

    async def load_reference(self, attempt: Attempt) -> Reference:
        source = await asyncio.to_thread(reference_source, attempt.sample.label, self.references)
        return await load(source, attempt.tools.renderer.render)

    async def reference(self, attempt: Attempt) -> Picture:
        reference = await self.load_reference(attempt)
        is_svg = attempt.medium and attempt.medium.name == "svg" and attempt.sample.picture is None
        return await asyncio.to_thread(lambda: reference.square if is_svg else reference.painting)


class Resemblance(Likeness):
    """The cosine of the two embeddings, to the fourth power because unrelated pictures already reach about 0.6."""

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()

    async def measure(self, attempt: Attempt) -> Reading:
        reference = await self.reference(attempt)
        ours, theirs = await asyncio.gather(attempt.embedding(), attempt.tools.embedding(reference))
        cosine = float(ours @ theirs)
        return Reading(min(max(cosine, 0), 1) ** 4, f"cosine {cosine:.3f}")


class Structure(Likeness):
    async def measure(self, attempt: Attempt) -> Reading:
        reference = await self.reference(attempt)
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
        reference = await self.reference(attempt)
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
        picture, reference = attempt.require_picture(), await self.reference(attempt)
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
