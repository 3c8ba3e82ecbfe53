"""The terms of a copy in SVG."""

import asyncio
import math
from dataclasses import asdict
from typing import ClassVar

import numpy as np
from PIL import Image, ImageColor

from limner.core import Attempt, Reading
from limner.files.images import read_rgba
from limner.media.svg.clear import Cutout, centred, fitted

from .fidelity import target_of
from .reference import Reference
from .terms import Likeness

SLOPE = 0.02
"""A file that is 1% longer loses this share of 1%. Any detail that can be seen is worth more than its bytes."""
ROOM = 2.5
"""A file may be this many times its picture's complexity before it counts as bloated."""


class _OfCutout(Likeness):
    """Measures the drawing with its own proportions and transparency."""

    stage: ClassVar[int] = 0

    async def measure(self, attempt: Attempt) -> Reading:
        reference, cutout = await self.load_reference(attempt), attempt.require_picture().details
        if attempt.sample.picture is not None:
            cutout = await asyncio.to_thread(_finished, attempt.sample.picture)
        elif not isinstance(cutout, Cutout):  # A run log stores only the picture.
            source = attempt.source
            cutout = (await attempt.render(source)).details if source else Cutout(attempt.image.convert("RGBA"))
        assert isinstance(cutout, Cutout)
        return await asyncio.to_thread(self.read, attempt, cutout, reference)

    def read(self, attempt: Attempt, cutout: Cutout, reference: Reference) -> Reading:
        raise NotImplementedError


def _finished(file: bytes) -> Cutout:
    image = read_rgba(file)
    return Cutout(image.resize(fitted(image.size), Image.Resampling.BICUBIC))


class Match(_OfCutout):
    """The product of the parts of `Fidelity`."""

    def read(self, attempt: Attempt, cutout: Cutout, reference: Reference) -> Reading:
        if _is_blank(cutout.image) and not _is_blank(reference.image):
            return Reading(0.0, "it is blank")
        is_on_its_ground = cutout is attempt.require_picture().details and cutout.ground == reference.ground
        square = attempt.image if is_on_its_ground else Cutout(cutout.image, reference.ground).in_square()
        parts = asdict(target_of(reference).compare(square))
        return Reading(math.prod(parts.values()), ", ".join(f"{name} {value:.3f}" for name, value in parts.items()))


def _is_blank(image: Image.Image) -> bool:
    return all(np.ptp(band.getextrema()) <= 2 for band in image.split())


class Proportions(_OfCutout):
    """The share of the two canvases that they have in common."""

    def read(self, attempt: Attempt, cutout: Cutout, reference: Reference) -> Reading:
        ours, theirs = cutout.image.size, reference.size
        if max(abs(one - other) for one, other in zip(ours, theirs, strict=True)) <= 1:
            return Reading(1.0)
        shared = math.prod(map(min, ours, theirs)) / math.prod(map(max, ours, theirs))
        return Reading(shared, f"its canvas is {ours[0]} x {ours[1]}, and should be {theirs[0]} x {theirs[1]}")


class Transparency(_OfCutout):
    """Paint in the ground's own colour escapes `Match`. It must not cover what is transparent."""

    def read(self, attempt: Attempt, cutout: Cutout, reference: Reference) -> Reading:
        if not reference.is_transparent:
            return Reading(1.0)
        square = Image.new("RGBA", (max(reference.size),) * 2)
        square.paste(cutout.image, centred(cutout.image.size))
        size = [min(128, side) for side in reference.image.size]
        frames = square.crop(centred(reference.size)), reference.image
        ours, theirs = (np.asarray(frame.resize(size, Image.Resampling.BOX), np.float32) / 255 for frame in frames)
        contrast = np.abs(ours[..., :3] - np.array(ImageColor.getrgb(reference.ground)) / 255).max(axis=2)
        unseen = np.maximum(ours[..., 3] - theirs[..., 3] - 0.1, 0) / 0.9 * np.maximum(1 - 8 * contrast, 0)
        covered = min(1.0, float(unseen.sum() / (1 - theirs[..., 3]).sum()))
        note = f"it paints {covered:.0%} of what is transparent {reference.ground}" if covered >= 0.005 else ""
        return Reading(1 - math.sqrt(covered), note)


class Brevity(Likeness):
    """Every byte costs a little, and bytes beyond what the picture could need cost much."""

    stage: ClassVar[int] = 0

    async def measure(self, attempt: Attempt) -> Reading:
        source = await asyncio.to_thread(lambda: attempt.source)
        if source is None:
            return Reading(1.0, "a finished picture has no source")
        target = await asyncio.to_thread(target_of, await self.load_reference(attempt))
        length = len(source.encode(errors="replace"))
        note = f"{length:,} bytes, where over {ROOM * target.complexity:,} is bloat"
        return Reading(brevity(length, target.complexity), note)


def brevity(length: int, complexity: int) -> float:
    share = length / (ROOM * complexity)
    return math.pow(1 + 40 * share, -SLOPE) / math.sqrt(max(1, share))
