"""Naming the colour of an iris from its own pixels, in the Oklab colour space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from limner.terms.colours import linear_light, oklch

from .shape import Mask, Plane, Shape

_HUES = {"red": (338, 396), "warm": (36, 108), "green": (108, 198), "blue": (198, 283), "violet": (283, 338)}
"""From and to, in degrees. Lightness splits `warm` into amber and brown."""


def iris_colours(image: Image.Image, shape: Shape) -> dict[str, float]:
    """Each colour's share of the iris. Black ink and highlights have no say, and an iris of only those has none."""
    side = 2 * len(shape.iris)
    pixels = np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BOX))

    def linear(mask: Mask) -> Plane:
        return linear_light(pixels[mask.repeat(2, axis=0).repeat(2, axis=1)].astype(np.float32) / 255)

    ring = ndimage.binary_erosion(shape.iris) & ~shape.pupil
    if not ring.any():
        return {}
    votes = _votes(linear(ring) / _light(linear(shape.opening & ~shape.iris)))
    total = max(sum(votes.values()), 0.1)
    return {name: vote / total for name, vote in votes.items()}


def _sigmoid(x: NDArray[np.floating[Any]]) -> Plane:
    """`exp` is taken in float64, so that its rounding does not depend on the processor."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-x, dtype=np.float64).astype(x.dtype)))


def _light(white: Plane) -> Plane:
    """The tint of the paper or of a veil over the eye. A viewer discounts it, so half of it is taken out."""
    if len(white):
        typical = np.median(white, axis=0, keepdims=True)
        lightness, chroma, _ = oklch(typical)
        trust = _sigmoid((lightness - 0.6) / 0.04) * _sigmoid((0.08 - chroma) / 0.01)
        return np.asarray(np.maximum(typical, 0.05) ** (trust / 2), np.float32)
    return np.ones(3, np.float32)


def _votes(linear: Plane) -> dict[str, float]:
    """The mean vote of the pixels for each colour. Vivid pixels count for more, as they do to a viewer."""
    lightness, chroma, hue = oklch(linear)
    coloured = _sigmoid((chroma - 0.018 - 0.025 * lightness) / 0.005)
    strength = coloured * _sigmoid((lightness - 0.22) / 0.025) * np.minimum(0.3 + chroma / 0.15, 1)
    votes = {}
    for name, (start, end) in _HUES.items():
        away = np.abs((hue - (start + end) / 2 + 180) % 360 - 180)
        votes[name] = strength * _sigmoid(((end - start) / 2 - away) / 4)
    golden, warm = _sigmoid((lightness + 1.6 * chroma - 0.765) / 0.03), votes.pop("warm")
    votes |= {"amber": warm * golden, "brown": warm * (1 - golden)}
    votes["grey"] = 0.5 * (1 - coloured) * _sigmoid((lightness - 0.33) / 0.03) * _sigmoid((0.9 - lightness) / 0.02)
    return {name: float(vote.mean()) for name, vote in votes.items()}
