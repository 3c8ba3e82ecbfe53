"""The Oklab colour space, in which distances follow what people see."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float32]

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
