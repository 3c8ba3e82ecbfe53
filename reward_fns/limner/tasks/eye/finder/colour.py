"""Naming the colour of an iris from its own pixels, in the Oklab colour space."""

import numpy as np
from PIL import Image
from scipy import ndimage

from limner.terms.colours import hue_families, is_coloured, linear_light, oklch, sigmoid

from .shape import Mask, Plane, Shape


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


def _light(white: Plane) -> Plane:
    """The tint of the paper or of a veil over the eye. A viewer discounts it, so half of it is taken out."""
    if len(white):
        typical = np.median(white, axis=0, keepdims=True)
        lightness, chroma, _ = oklch(typical)
        trust = sigmoid((lightness - 0.6) / 0.04) * sigmoid((0.08 - chroma) / 0.01)
        return np.asarray(np.maximum(typical, 0.05) ** (trust / 2), np.float32)
    return np.ones(3, np.float32)


def _votes(linear: Plane) -> dict[str, float]:
    """The mean vote of the pixels for each colour. Vivid pixels count for more, as they do to a viewer."""
    lightness, chroma, hue = oklch(linear)
    coloured = is_coloured(lightness, chroma)
    strength = coloured * sigmoid((lightness - 0.22) / 0.025) * np.minimum(0.3 + chroma / 0.15, 1)
    votes = {name: strength * share for name, share in hue_families(lightness, chroma, hue).items()}
    votes["grey"] = 0.5 * (1 - coloured) * sigmoid((lightness - 0.33) / 0.03) * sigmoid((0.9 - lightness) / 0.02)
    return {name: float(vote.mean()) for name, vote in votes.items()}
