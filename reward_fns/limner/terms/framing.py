"""Is the drawing large and near the middle?"""

import math

import numpy as np

from limner.core import Reading
from limner.terms.pixels import PixelGate, Pixels, cells, ramp, slopes

GRID = 64
"""Coarse enough that scanlines and hatching blur away and the shapes remain."""


class Framing(PixelGate):
    """Falls as the picture's edges drift from the centre or huddle together.

    It follows edges and not ink, since a painted background is ink all over.
    """

    reject_below: float = 0.002
    clear_at: float = 0.4

    def read(self, pixels: Pixels) -> Reading:
        edges = ramp(np.hypot(*slopes(cells(pixels.rgb, GRID))).max(axis=0), 0.004, 0.15)
        if not edges.any():
            return self.reading(0.0, "no shapes to frame")
        places = (np.arange(GRID) + 1) / GRID - 0.5
        profiles = np.stack([edges.sum(axis=0), edges.sum(axis=1)]) / edges.sum()
        centre = profiles @ places
        offset = math.hypot(*centre)
        radius = math.sqrt(max(0.0, float((profiles @ places**2).sum()) - offset**2))
        value = math.tanh((radius / 0.2) ** 2) / (1 + (offset / 0.25) ** 4)
        return self.reading(value, f"shapes lie {offset:.0%} of the canvas off centre and spread over {2 * radius:.0%}")
