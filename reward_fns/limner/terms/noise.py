"""Is there a picture, or only speckle?"""

import numpy as np

from limner.core import Reading
from limner.terms.pixels import PixelGate, Pixels, cells, ramp

GRID = 16


class Noise(PixelGate):
    """1 for a clean picture and 0 for pure noise.

    Fine detail alone is not noise: woodcuts, scanlines and halftones are full of it. Detail counts against a picture
    where it runs in no direction, and only as far as no large shapes show through it.
    """

    reject_below: float = 0.25
    clear_at: float = 0.65

    def read(self, pixels: Pixels) -> Reading:
        dx, dy = pixels.slopes
        xx, yy, xy = (cells(product.mean(axis=0), GRID) for product in (dx * dx, dy * dy, dx * dy))
        direction = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-9)
        speckled = float((ramp(np.sqrt(xx + yy), 0.03, 0.07) * (1 - ramp(direction, 0.25, 0.45))).mean())
        shapes = cells(pixels.rgb, GRID).var(axis=(1, 2)).sum() / (pixels.rgb.var(axis=(1, 2)).sum() + 1e-9)
        value = 1 - speckled * (1 - float(ramp(shapes, 0.08, 0.3)))
        note = f"{speckled:.0%} of the canvas is speckled, and large shapes make {shapes:.0%} of its contrast"
        return self.reading(value, note)
