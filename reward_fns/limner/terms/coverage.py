"""Does the drawing use the canvas?"""

from limner.core import Reading
from limner.terms.pixels import PixelGate, Pixels, cells, ramp


class Coverage(PixelGate):
    """The share of an 8 x 8 grid that holds ink. A cell counts in full once 3% of it is inked."""

    reject_below: float = 0.02
    clear_at: float = 0.25

    def read(self, pixels: Pixels) -> Reading:
        share = float(ramp(cells(pixels.ink, 8), 0, 0.03).mean())
        return self.reading(share, f"ink reaches {64 * share:.1f} of 64 cells")
