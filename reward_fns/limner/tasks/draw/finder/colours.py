"""How far a region's pixels have the colours that were asked for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from limner.terms.colours import colour_names, linear_light, oklab
from limner.terms.gate import smoothstep

from ..claims.words import COLOURS
from .figure import Figure, Mask, T

Pixels = NDArray[np.uint8]

_NEAR = {
    "red": {"orange": 0.35, "pink": 0.3, "brown": 0.25},
    "orange": {"red": 0.3, "yellow": 0.35, "brown": 0.3},
    "yellow": {"orange": 0.35, "beige": 0.4},
    "green": {"teal": 0.7},
    "teal": {"green": 0.4, "blue": 0.6},
    "blue": {"teal": 0.7},
    "purple": {"pink": 0.3},
    "pink": {"purple": 0.3, "red": 0.25, "beige": 0.25},
    "brown": {"beige": 0.6, "orange": 0.35},
    "beige": {"brown": 0.4, "white": 0.3, "yellow": 0.3, "orange": 0.3},
    "black": {"grey": 0.5},
    "grey": {"black": 0.5, "white": 0.3},
    "white": {"grey": 0.3, "beige": 0.4},
}
"""For each asked colour, what its neighbours count for."""
_HUE_GAIN = np.array([1, 2.2, 2.2], np.float32)
_CODE_TOLERANCE = 0.13
"""How far in Oklab a pixel may be from a colour code."""
MAIN_SHARE = 0.35
"""From this share of a region, a colour is its own."""
_MAX_PIXELS = 2000


def colour_shares(pixels: Pixels, asked: Sequence[str] = ()) -> dict[str, float]:
    """Each colour's share. Outlines and highlights count for little, unless their colour is asked for."""
    _, firsts, counts = np.unique(pixels @ [1 << 16, 1 << 8, 1], return_index=True, return_counts=True)
    shares = {name: float(votes @ counts) for name, votes in colour_names(linear_light(pixels[firsts] / 255)).items()}
    for name in {"black", "white"} - set(asked):
        shares[name] *= 0.3
    total = sum(shares.values()) or 1
    return {name: share / total for name, share in shares.items()}


def share_of(word: str, pixels: Pixels, shares: dict[str, float]) -> tuple[float, float]:
    """The share that is of a named colour or a code, and what the share of neighbouring colours is worth."""
    if word.startswith("#"):
        ours, code = (oklab(linear_light(np.asarray(rgb) / 255)) for rgb in (pixels, ImageColor.getrgb(word)))
        distances = np.linalg.norm((ours - code) * _HUE_GAIN, axis=1)
        return float(np.exp(-np.square(distances / _CODE_TOLERANCE)).mean()), 0.0
    own = COLOURS[word]
    near = sum(worth * shares[name] for name, worth in _NEAR[own[0]].items() if name not in own)
    return sum(shares[name] for name in own), near


def colour_match(
    figure: Figure, region: Mask, asked: Sequence[str], enough: float = MAIN_SHARE, must_lead: bool = True
) -> float:
    """1 if the asked colours together have `enough` of the region, and no other has more if they `must_lead`."""
    pixels = pixels_in(figure, region, with_holes="white" in asked)
    shares = colour_shares(pixels, asked)
    allowed = {name for word in asked for name in COLOURS.get(word, ())}
    values = []
    for word in asked:
        share, near = share_of(word, pixels, shares)
        rival = max(other for name, other in shares.items() if name not in allowed) if word in COLOURS else 0
        leading = min(len(asked) * share / (rival + 1e-6), 1.0) if must_lead else 1.0
        values.append(min(1.0, smoothstep(share, 0, enough / len(asked)) * (0.3 + 0.7 * leading) + near))
    return float(np.mean(values))


def pixels_in(figure: Figure, region: Mask, with_holes: bool = False) -> Pixels:
    """Holes show the paper, as the inside of a line drawing does."""
    painted = region & figure.painted
    places = np.flatnonzero(region if with_holes or not painted.any() else painted)
    return figure.rgb.reshape(-1, 3)[thinned(places)]


def thinned(pixels: NDArray[T]) -> NDArray[T]:
    """An odd step does not keep to the same columns."""
    return pixels[:: len(pixels) // _MAX_PIXELS | 1]
