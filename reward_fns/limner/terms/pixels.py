"""One look at a picture's pixels, shared by the gates that need no model."""

import asyncio
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.core import Attempt, Picture, Reading
from limner.core.memo import PerPicture
from limner.terms.gate import Gate

SIDE = 256
"""Pictures of every size are measured at this one. Halving also averages away the engines' grain."""

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Pixels:
    rgb: Plane
    """(3, SIDE, SIDE), from 0 to 1."""
    ink: Plane
    """How surely each pixel differs from the ground, which is the median colour."""
    slopes: tuple[Plane, Plane]
    readings: dict[int, tuple[Gate, Reading]] = field(default_factory=dict, repr=False, compare=False)
    """By the gate's id, for a picture that is measured under many labels. Holding the gate keeps that id its own."""


def ramp(values: Plane, low: float, high: float) -> Plane:
    return np.clip((values - low) / (high - low), 0, 1)


def cells(plane: Plane, count: int) -> Plane:
    """Means over a `count` x `count` grid on the last two axes."""
    *rest, side, _ = plane.shape
    rows = plane.reshape(*rest, count, side // count, side).mean(axis=-2)
    means: Plane = rows.reshape(*rest, count, count, side // count).mean(axis=-1)
    return means


def slopes(rgb: Plane) -> tuple[Plane, Plane]:
    """Change along x and along y, each over 2 x 2 pixels."""
    padded = np.pad(rgb, ((0, 0), (0, 1), (0, 1)), mode="edge")
    falling, rising = padded[:, 1:, 1:] - padded[:, :-1, :-1], padded[:, :-1, 1:] - padded[:, 1:, :-1]
    return np.asarray((falling + rising) / 2, np.float32), np.asarray((falling - rising) / 2, np.float32)


_seen = PerPicture[Pixels]()


async def pixels_of(picture: Picture) -> Pixels:
    return await _seen.get(picture, lambda: asyncio.to_thread(_look, picture))


def _look(picture: Picture) -> Pixels:
    small = picture.image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BOX)
    rgb = np.asarray(small).transpose(2, 0, 1).astype(np.float32, order="C") / np.float32(255)
    ground = np.median(rgb[:, ::3, ::3], axis=(1, 2), keepdims=True)
    return Pixels(rgb, ramp(np.abs(rgb - ground).max(axis=0), 0.03, 0.10), slopes(rgb))


class PixelGate(Gate):
    """A gate that runs first, so that what it rejects costs no embedding."""

    stage: ClassVar[int] = 0

    async def measure(self, attempt: Attempt) -> Reading:
        return await asyncio.to_thread(self._read_once, await pixels_of(attempt.require_picture()))

    def _read_once(self, pixels: Pixels) -> Reading:
        if id(self) not in pixels.readings:
            pixels.readings[id(self)] = self, self.read(pixels)
        return pixels.readings[id(self)][1]

    def read(self, pixels: Pixels) -> Reading:
        raise NotImplementedError
