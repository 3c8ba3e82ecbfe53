"""Naming colours, in the Oklab colour space, whose distances follow what people see."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float32]

_HUES = {"red": (338, 396), "warm": (36, 108), "green": (108, 198), "blue": (198, 283), "violet": (283, 338)}
"""From and to, in degrees. Lightness splits `warm` into amber and brown."""
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]], np.float32)
_TO_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]], np.float32)


def linear_light(rgb: ArrayLike) -> Values:
    """From sRGB values between 0 and 1."""
    values = np.asarray(rgb, np.float32)
    return np.where(values > 0.04045, ((values + 0.055) / 1.055) ** 2.4, values / 12.92).astype(np.float32)


def oklab(linear: Values) -> Values:
    """Lightness and the two axes of colour, along the last axis."""
    cones = np.cbrt(np.einsum("ij,...j->...i", _TO_CONES, linear))
    return np.asarray(np.einsum("ij,...j->...i", _TO_OKLAB, cones), np.float32)


def oklch(linear: Values) -> tuple[Values, Values, Values]:
    """Lightness, chroma, and hue in degrees."""
    lightness, a, b = np.moveaxis(oklab(linear), -1, 0)
    return lightness, np.hypot(a, b), np.degrees(np.arctan2(b, a))


def sigmoid(x: NDArray[np.floating[Any]]) -> Values:
    """`exp` is taken in float64, so that its rounding does not depend on the processor."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-x, dtype=np.float64).astype(x.dtype)))


def is_coloured(lightness: Values, chroma: Values) -> Values:
    """From 0 for black, grey and white to 1."""
    return sigmoid((chroma - 0.018 - 0.025 * lightness) / 0.005)


def hue_families(lightness: Values, chroma: Values, hue: Values) -> dict[str, Values]:
    """How far each coloured pixel is red, amber, brown, green, blue or violet."""
    families = {name: _within(hue, *sector) for name, sector in _HUES.items()}
    golden, warm = sigmoid((lightness + 1.6 * chroma - 0.765) / 0.03), families.pop("warm")
    return families | {"amber": warm * golden, "brown": warm * (1 - golden)}


def colour_names(linear: Values) -> dict[str, Values]:
    """How far each pixel has each everyday name. The names split the families, and a pixel's shares add up to 1."""
    lightness, chroma, hue = oklch(linear)
    coloured = is_coloured(lightness, chroma) * sigmoid((lightness - 0.2) / 0.02)
    family = {name: coloured * share for name, share in hue_families(lightness, chroma, hue).items()}
    is_light, is_dull = sigmoid((lightness - 0.72) / 0.02), sigmoid((0.122 - chroma) / 0.008)
    is_pink = np.maximum(is_light, _within(hue, 325, 368) * sigmoid((lightness - 0.58) / 0.02))
    is_yellow, is_teal = sigmoid((hue - 78) / 3), _within(hue, 178, 215)
    is_lemon = _within(hue, 90, 116) * sigmoid((lightness - 0.8) / 0.02) * sigmoid((chroma - 0.075) / 0.008)
    is_black, is_white = sigmoid((0.38 - lightness) / 0.02), sigmoid((lightness - 0.89) / 0.015)
    lemon = (family["amber"] + family["green"]) * is_lemon
    amber, green = family["amber"] * (1 - is_lemon), family["green"] * (1 - is_lemon)
    rust = family["red"] * _within(hue, 27, 60) * sigmoid((0.135 - chroma) / 0.008) * (1 - is_light)
    red = family["red"] - rust
    violet_pink = family["violet"] * is_pink * _within(hue, 325, 368)
    return {
        "red": red * (1 - is_pink),
        "pink": red * is_pink + violet_pink,
        "purple": family["violet"] - violet_pink,
        "orange": amber * (1 - is_dull) * (1 - is_yellow),
        "yellow": amber * (1 - is_dull) * is_yellow + lemon,
        "beige": amber * is_dull * is_light,
        "brown": family["brown"] + rust + amber * is_dull * (1 - is_light),
        "green": green * (1 - is_teal),
        "teal": (green + family["blue"]) * is_teal,
        "blue": family["blue"] * (1 - is_teal),
        "black": (1 - coloured) * is_black,
        "white": (1 - coloured) * is_white,
        "grey": (1 - coloured) * (1 - is_black) * (1 - is_white),
    }


def _within(hue: Values, start: float, end: float) -> Values:
    away = np.abs((hue - (start + end) / 2 + 180) % 360 - 180)
    return sigmoid(((end - start) / 2 - away) / 4)
