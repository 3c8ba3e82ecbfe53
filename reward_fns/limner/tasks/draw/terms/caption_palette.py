"""Does the picture keep to the palette that the caption names?"""

from typing import ClassVar

import numpy as np

from limner.core import Attempt, Label, Reading, Term
from limner.terms.colours import is_coloured, linear_light, oklch, sigmoid
from limner.terms.gate import smoothstep

from ..claims import claims_of
from ..claims.words import PALETTES, is_colour
from ..finder import figure_of
from ..finder.colours import Pixels, colour_shares, share_of, thinned
from .readings import NOTHING_ASKED, joined

_NEUTRALS = ("black", "grey", "white")
USED = 0.03
"""From this share of the coloured paint, a colour of the palette is used."""


class CaptionPalette(Term):
    """From every pixel that is not white. Black and grey go with any named colours."""

    stage: ClassVar[int] = 0

    def check(self, label: Label) -> None:
        claims_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        palette = claims_of(attempt.sample.label).palette
        if not palette:
            return NOTHING_ASKED
        figure = await figure_of(attempt.require_picture(), attempt.tools)
        is_paint = figure.rgb.min(axis=2) < 245
        if not is_paint.any():
            return Reading(0.0, "saw no paint")
        # A backdrop may be most of the picture, yet the eye goes to what stands on it.
        paint = np.concatenate([thinned(figure.rgb[is_paint]), thinned(figure.rgb[is_paint & figure.painted])])
        colours = list(filter(is_colour, palette))
        readings = [_of_a_kind(paint, kind) for kind in palette if kind in PALETTES]
        return joined([*readings, _of_colours(paint, colours)] if colours else readings)


def _of_a_kind(paint: Pixels, kind: str) -> Reading:
    lightness, chroma, hue = oklch(linear_light(paint / 255))
    coloured = is_coloured(lightness, chroma)
    if kind == "pastel":
        is_pastel = sigmoid((lightness - 0.68) / 0.03) * sigmoid((0.15 - chroma) / 0.012)
        weights = 0.3 + coloured  # Dark outlines count for little.
        share = float(np.average(is_pastel, weights=weights)) * smoothstep(float(chroma.mean()), 0, 0.012)
    elif kind == "monochrome":
        main = np.angle((coloured * np.exp(1j * np.radians(hue))).sum())
        share = 1 - float((coloured * (np.cos(np.radians(hue) - main) < 0.87)).mean())
    else:
        share = 1 - float(coloured.mean())
    low, high = (0.2, 0.8) if kind == "pastel" else (0.5, 0.97)
    return Reading(smoothstep(share, low, high), f"asked {kind}, and {share:.0%} of the paint is so")


def _of_colours(paint: Pixels, asked: list[str]) -> Reading:
    shares = colour_shares(paint, _NEUTRALS)
    counted = 1 - sum(shares[name] for name in _NEUTRALS if name not in asked) + 1e-6
    found = [share_of(word, paint, shares) for word in asked]
    kept = min(1.0, sum(map(sum, found)) / counted)
    used = [smoothstep(own / counted, 0, USED) for word, (own, _) in zip(asked, found, strict=True) if word != "white"]
    value = smoothstep(kept, 0.2, 0.85) * (0.6 + 0.4 * min(used, default=1)) * smoothstep(counted, 0, 0.1)
    return Reading(value, f"asked {', '.join(asked)}, and {kept:.0%} of the colour is so")
