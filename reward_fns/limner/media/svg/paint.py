"""What the browser painted an SVG with: its colours, strokes and shapes. What cannot be seen is left out."""

import asyncio
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from limner.core import Attempt, Picture

MAX_FROM_A_MIX = 8
"""A colour whose channels are each this near to some mix of a drawing's own colours is no new one."""
MIN_PIXELS = 32
"""A colour that covers fewer is overlooked."""
MAX_ADDED = 8


@dataclass(frozen=True)
class Paint:
    view_box: tuple[float, ...]
    size: int
    """Of the source, in bytes."""
    shapes: int
    filled: int
    stroke_widths: tuple[float, ...]
    """Of each stroked shape, in the units of the `viewBox` and after any transform."""
    caps: tuple[str, ...]
    colours: frozenset[str]
    """As #rrggbb."""
    has_gradients: bool

    @property
    def side(self) -> float:
        return max(self.view_box[2:])


async def paint_of(attempt: Attempt) -> Paint | None:
    """None unless the picture was drawn from an SVG. A run log stores no paint, so its pictures are drawn again."""
    if not (attempt.medium and attempt.medium.name == "svg" and (source := attempt.source)):
        return None
    picture = attempt.require_picture()
    if picture.details is None:
        picture = await attempt.render(source)
    return await asyncio.to_thread(paint_in, picture) if isinstance(picture.details, Paint) else None


def paint_in(picture: Picture) -> Paint:
    """Filters and blend modes make colours that no shape states, so those are taken from the pixels."""
    paint = picture.details
    assert isinstance(paint, Paint)
    colours = {"#ffffff", *paint.colours}
    counted = picture.image.getcolors(picture.image.width * picture.image.height) or ()
    common = np.array(sorted(colour for count, colour in counted if count >= MIN_PIXELS), float).reshape(-1, 3)
    for _ in range(MAX_ADDED):
        distances = _beyond_mixes(common, colours)
        if not (distances > 0).any():
            break
        colours.add("#{:02x}{:02x}{:02x}".format(*map(int, common[distances.argmax()])))
    return replace(paint, colours=paint.colours | (colours - {"#ffffff"}))


def _beyond_mixes(colours: NDArray[np.float64], palette: set[str]) -> NDArray[np.float64]:
    """How far each colour lies outside the palette's convex hull. Soft edges, gradients and opacity stay inside."""
    from scipy.spatial import ConvexHull

    margins = np.array(list(product([-MAX_FROM_A_MIX, MAX_FROM_A_MIX], repeat=3)))
    corners = np.array([ImageColor.getrgb(colour) for colour in sorted(palette)])[:, None] + margins
    faces = ConvexHull(corners.reshape(-1, 3), qhull_options="QJ").equations
    distances: NDArray[np.float64] = (colours @ faces[:, :3].T + faces[:, 3]).max(axis=1)
    return distances
