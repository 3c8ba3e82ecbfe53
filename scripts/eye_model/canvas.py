"""A small painter on Pillow, in a sketch's coordinates: -256 to 256, with y downwards.

It is about fifty times cheaper than a browser, and gives the mask of every shape.
"""

import colorsys
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageColor, ImageDraw

SIDE = 448
"""Twice the embedder's input, so that scaling down smooths the edges."""


def rgb(name: str) -> tuple:
    return ImageColor.getrgb(name)


def hsv(hue: float, saturation: float, value: float) -> tuple:
    return tuple(int(255 * channel) for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def mix(first: tuple, second: tuple, share: float) -> tuple:
    return tuple(int(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def polar(centre, radius, degrees) -> np.ndarray:
    angle = np.radians(degrees)
    return np.asarray(centre) + np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle)), axis=-1)


def oval(centre, rx: float, ry: float | None = None, corners: int = 36) -> np.ndarray:
    return polar((0, 0), 1, np.linspace(0, 360, corners + 1)) * (rx, ry or rx) + centre


def box(x: float, y: float, width: float, height: float) -> np.ndarray:
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], float)


def hair(root, degrees: float, length: float, bend: float = 0, coil: float = 0, steps: int = 9) -> np.ndarray:
    """A path that turns evenly by `bend` degrees, and by `coil` more towards its tip."""
    t = np.linspace(0, 1, 30 if coil else steps)
    moves = polar((0, 0), length / len(t), degrees + bend * t + coil * t**3)
    return np.asarray(root) + np.cumsum(moves, axis=0) - moves[0]


def ribbon(path: np.ndarray, widths) -> np.ndarray:
    """The outline of a path whose half-width passes through `widths`."""
    along = np.gradient(path, axis=0)
    across = along[:, ::-1] * (1, -1) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-9)
    half = np.interp(np.linspace(0, 1, len(path)), np.linspace(0, 1, len(widths)), widths)[:, None]
    return np.concatenate([path + across * half, (path - across * half)[::-1]])


class Canvas:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.noise = np.random.default_rng(self.random.getrandbits(32))
        self.image = Image.new("RGB", (SIDE, SIDE), "white")
        self.place()

    def place(self, centre=(0, 0), scale: float = 1, degrees: float = 0, mirror: bool = False) -> None:
        """Set where the following shapes go."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        self._scale = scale * SIDE / 512
        self._matrix = np.diag([-1 if mirror else 1, 1]) @ np.array([[cos, sin], [-sin, cos]]) * self._scale
        self._shift = (np.asarray(centre) + 256) * SIDE / 512

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def rough(self, points: np.ndarray, reach: float) -> np.ndarray:
        return points + self.noise.uniform(-reach, reach, np.shape(points))

    def fill(self, points, colour: tuple, alpha: int = 255) -> None:
        ImageDraw.Draw(self.image, "RGBA").polygon(self._pixels(points), (*colour, alpha))

    def line(self, points, colour: tuple, weight: float, alpha: int = 255) -> None:
        width = weight * self._scale
        ink = (*colour, int(alpha * min(1, width)))
        ImageDraw.Draw(self.image, "RGBA").line(self._pixels(points), ink, max(1, round(width)))

    def wash(self, points, colour: tuple, alpha: int = 200, bleed: float = 7) -> None:
        """Thin layers with ragged edges, as p5.brush paints a fill."""
        for _ in range(6):
            self.fill(self.rough(points, bleed) + self.noise.normal(0, bleed / 3, 2), colour, alpha // 4)

    def pencil(self, points, colour: tuple, weight: float) -> None:
        for _ in range(3):
            self.line(self.rough(points, 0.6 + weight / 4), colour, weight * 0.6, 130)

    def mask(self, points) -> Image.Image:
        mask = Image.new("L", (SIDE, SIDE))
        self.mark(mask, points)
        return mask

    def mark(self, mask: Image.Image, points) -> None:
        ImageDraw.Draw(mask).polygon(self._pixels(points), 255)

    @contextmanager
    def inside(self, mask: Image.Image | None) -> Iterator[None]:
        """Keep only what is painted within the mask, if there is one."""
        before = self.image.copy() if mask else None
        yield
        if mask:
            self.image = Image.composite(self.image, before, mask)

    def _pixels(self, points) -> list[float]:
        return (np.asarray(points) @ self._matrix + self._shift).ravel().tolist()
