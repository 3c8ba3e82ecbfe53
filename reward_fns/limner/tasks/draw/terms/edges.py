"""Where a picture's colours change."""

import numpy as np

from limner.terms.pixels import Pixels, Plane, slopes


def contrast_at_edges(pixels: Pixels) -> Plane:
    """At each pixel, the steepest slope in any of the three channels."""
    contrast: Plane = np.hypot(*slopes(pixels.rgb)).max(axis=0)
    return contrast
