"""Was anything drawn?"""

from limner.core import Reading
from limner.terms.pixels import PixelGate, Pixels


class Ink(PixelGate):
    """The share of the canvas that differs from the ground."""

    reject_below: float = 0.001
    clear_at: float = 0.03

    def read(self, pixels: Pixels) -> Reading:
        share = float(pixels.ink.mean())
        return self.reading(share, f"{share:.1%} of the canvas differs from the ground")
