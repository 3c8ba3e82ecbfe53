"""Is the background bare, or of the colour that the caption gives it?"""

from typing import ClassVar

import numpy as np

from limner.core import Attempt, Label, Reading, Term
from limner.terms.gate import smoothstep

from ..claims import claims_of
from ..finder import figure_of
from ..finder.colours import colour_shares, share_of
from ..finder.figure import SIDE, Figure, ring, spread, union
from .readings import NOTHING_ASKED

_WHITE_FROM = {"none": 251, "white": 235}
"""Out of 255. A drawing with no background is rendered on white."""


class CaptionBackground(Term):
    """From the pixels along the border. A coloured background may also be a tile that stops short of it.

    Behind a caption that asks only for things, any one colour will do. Scenery, a frame or a pattern costs a little,
    because an embedder would pay for them.
    """

    stage: ClassVar[int] = 0

    def check(self, label: Label) -> None:
        claims_of(label)

    async def measure(self, attempt: Attempt) -> Reading:
        claims = claims_of(attempt.sample.label)
        if claims.background is None and not claims.is_whole:
            return NOTHING_ASKED
        figure = await figure_of(attempt.require_picture(), attempt.tools)
        asked, rgb = claims.background, figure.rgb
        if asked is None:
            return await attempt.tools.on_one_core(lambda: _plainness(figure))
        if asked in _WHITE_FROM:
            share = float(np.mean(ring(rgb).min(axis=1) >= _WHITE_FROM[asked]))
        else:
            rings = (ring(rgb, inset) for inset in (0, SIDE // 6))
            share = max(sum(share_of(asked, pixels, colour_shares(pixels, [asked]))) for pixels in rings)
        return Reading(smoothstep(share, 0, 0.4), f"asked {asked}, and {min(share, 1):.0%} of the border is so")


def _plainness(figure: Figure) -> Reading:
    is_around = ~spread(union(figure.pieces), 5)
    if not is_around.any():
        return Reading(1.0, "the things fill the picture")
    channels = (channel[is_around] for channel in figure.rgb.transpose(2, 0, 1))
    varied = float(np.any([np.abs(values - np.median(values)) > 12 for values in channels], axis=0).mean())
    patterned = float(np.mean(figure.regions[is_around] == 0))
    value = 1 - 0.25 * smoothstep(varied, 0.015, 0.05) - 0.5 * smoothstep(patterned, 0.05, 0.25)
    return Reading(value, f"none was asked for, {varied:.0%} of it is not plain, and {patterned:.0%} is edges")
