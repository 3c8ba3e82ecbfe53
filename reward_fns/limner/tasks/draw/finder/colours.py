"""Naming a region's colours from its own pixels."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from limner.terms.colours import Values, linear_light, oklab
from limner.terms.gate import smoothstep

from ..claims.words import COLOURS
from .figure import Figure, Mask

_SAMPLES = {
    "red": "#e02020 #c0392b #8e1616 #f4524a #dd2e44 #a81c30",
    "orange": "#f08a24 #ff7a1a #e06a14 #ffab4a #f0702e",
    "yellow": "#f7d02c #ffee40 #e2bc18 #fff08a #ffcc4d",
    "green": "#4caf50 #1e7a2e #8bc34a #b5e38a #14501e #6b8e23 #20e040 #2e9e6a",
    "teal": "#14a0a0 #40e0d0 #0b6e6e #20f0f0",
    "blue": "#3578d4 #1432d2 #55acee #a5d2f5 #14286e #0000ff #22569f #5a8cb4",
    "purple": "#8e4ec6 #800080 #5a2a8c #b99ae0 #a020f0 #c040d0",
    "pink": "#f6a0be #ff69b4 #ffc8d4 #e0749c #f03c96",
    "brown": "#8b5a2b #63401d #a0522d #b98250 #45280f #c1694f",
    "beige": "#efdcb8 #d9b88c #fbd9b5",
    "black": "#000000 #1b1b1e #303036",
    "grey": "#9aa0a6 #757b82 #555a60 #c0c4c8",
    "white": "#ffffff #f2f2f2 #e0e4e8 #fdf8ec",
}
"""A pixel has the colour of the sample that it is nearest to."""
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
    "black": {"grey": 0.3},
    "grey": {"black": 0.3, "white": 0.3},
    "white": {"grey": 0.3, "beige": 0.4},
}
"""For each asked colour, what its neighbours count for."""
_NAMES = [name for name, samples in _SAMPLES.items() for _ in samples.split()]
_HUE_GAIN = np.array([1, 2.2, 2.2], np.float32)
_INK_AND_PAPER = ("black", "white")


def colour_shares(figure: Figure, region: Mask, asked: Sequence[str] = ()) -> dict[str, float]:
    """Each colour's share of the region. Outlines and highlights count for little, unless their colour is asked for."""
    pixels = _pixels(figure, region, with_holes="white" in asked)
    distances = np.square(pixels[:, None] - _samples()).sum(axis=2)
    shares = dict.fromkeys(_SAMPLES, 0.0)
    for name, count in zip(_NAMES, np.bincount(distances.argmin(axis=1), minlength=len(_NAMES)), strict=True):
        shares[name] += count * (0.3 if name in _INK_AND_PAPER and name not in asked else 1)
    total = sum(shares.values()) or 1
    return {name: share / total for name, share in shares.items()}


def colour_match(figure: Figure, region: Mask, asked: Sequence[str], also: Sequence[str] = ()) -> float:
    """1 if the asked colours are the region's main ones. `also` are basic colours that count as them."""
    shares = colour_shares(figure, region, asked)
    values = []
    for word in asked:
        if word.startswith("#"):
            distances = np.linalg.norm(_pixels(figure, region) - _oklab(ImageColor.getrgb(word)[:3]), axis=1)
            values.append(smoothstep(float(np.exp(-np.square(distances / 0.13)).mean()), 0, 0.4 / len(asked)))
            continue
        own = (*COLOURS[word], *also)
        share = sum(shares[name] for name in set(own))
        rival = max(value for name, value in shares.items() if name not in own and name not in asked)
        near = sum(worth * shares[name] for name, worth in _NEAR[own[0]].items() if name not in own)
        leading = min(len(asked) * share / (rival + 1e-6), 1.0)
        values.append(min(1.0, smoothstep(share, 0, 0.35 / len(asked)) * (0.3 + 0.7 * leading) + near))
    return float(np.mean(values))


def _pixels(figure: Figure, region: Mask, with_holes: bool = False) -> Values:
    """Holes show the paper, as the inside of a line drawing does."""
    painted = region & figure.painted
    rgb = figure.rgb[region if with_holes or not painted.any() else painted]
    return _oklab(rgb[:: len(rgb) // 700 + 1])


def _oklab(rgb: Sequence[int] | NDArray[np.uint8]) -> Values:
    return np.asarray(oklab(linear_light(np.asarray(rgb) / 255)) * _HUE_GAIN, np.float32)


@cache
def _samples() -> Values:
    return _oklab(
        np.array([ImageColor.getrgb(code) for codes in _SAMPLES.values() for code in codes.split()], np.uint8)
    )
