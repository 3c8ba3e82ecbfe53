"""Is the drawing worked out, or a few bare shapes?"""

import asyncio
import math

import numpy as np
from numpy.typing import NDArray

from limner.core import Attempt, Label, Reading, Term, Toolbox
from limner.terms.gate import logistic, smoothstep
from limner.terms.phrases import Phrases, cosines, prepare
from limner.terms.pixels import SIDE, Pixels, pixels_of, ramp

from ..captions import Caption, caption_of
from .edges import contrast_at_edges

_LEAST_FIGURE = SIDE // 5
_ENOUGH_EDGE = 6
"""In canvas widths. This much earns three quarters of what detail can."""
_BACKGROUND_LIMIT = 1.5

_UNCLUTTERED = ("a single picture", "an illustration", "an icon")
_COPIES = ("a repeating pattern", "a set of four identical pictures", "a grid of copies")
_SPECKS = ("confetti", "random coloured dots")
_WALLPAPER = ("a wavy line pattern", "a striped background", "a busy wallpaper pattern")
_ASKS_FOR_CLUTTER = ("pattern", "wallpaper", "confetti", "dot", "background", "grid", "set", "collection", "mosaic")


class Effort(Term):
    """The geometric mean of the figure's detail and of how polished the embedder finds the picture.

    Detail is the length of the edges of large figures and within them, and it levels off. Polish is the mean cosine
    to the `polished` phrases minus that to the `crude` ones. Copies, confetti and wallpaper add edges for no work,
    so they lower the value unless the caption asks for them.
    """

    polished: Phrases = (
        "a detailed, polished illustration",
        "a professional vector illustration with shading",
        "a beautiful illustration",
    )
    crude: Phrases = ("a crude, simple drawing made of basic shapes", "a simple flat icon", "geometric shapes")

    def check(self, label: Label) -> None:
        caption_of(label)

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self.polished + self.crude + _UNCLUTTERED + _COPIES + _SPECKS + _WALLPAPER)

    async def measure(self, attempt: Attempt) -> Reading:
        length = await asyncio.to_thread(lambda: _figure_edge_length(pixels_of(attempt.require_picture())))
        polish = await _margin(attempt, self.polished, self.crude)
        value = math.sqrt(math.tanh((length / _ENOUGH_EDGE) ** 2) * logistic((polish + 0.012) / 0.01))
        note = f"the figure has {length:.1f} canvas widths of edge, and its polish is {polish:+.3f}"
        for clutter in _unwanted_clutter(caption_of(attempt.sample.label)):
            if (clear := smoothstep(await _margin(attempt, _UNCLUTTERED, clutter), -0.012, 0.014)) < 1:
                value *= 0.25 + 0.75 * clear
                note += f"; it looks {'somewhat ' * (clear > 0.5)}like {clutter[0]}"
        return Reading(value, note)


async def _margin(attempt: Attempt, wanted: Phrases, unwanted: Phrases) -> float:
    return float((await cosines(attempt, wanted)).mean() - (await cosines(attempt, unwanted)).mean())


def _unwanted_clutter(caption: Caption) -> list[Phrases]:
    if any(map(caption.mentions, _ASKS_FOR_CLUTTER)):
        return []
    return [_SPECKS, _WALLPAPER, *([] if caption.is_plural else [_COPIES])]


def _figure_edge_length(pixels: Pixels) -> float:
    from scipy import ndimage

    figures, _ = ndimage.label(ndimage.binary_fill_holes(~_background(pixels)), np.ones((3, 3)))
    sizes = [max(side.stop - side.start for side in box) for box in ndimage.find_objects(figures)]
    large = (np.array([0, *sizes]) >= _LEAST_FIGURE)[figures]
    contrast = contrast_at_edges(pixels)
    # A sharp edge is about 1.5 pixels wide here. A blurred one is wider, and nowhere steep.
    sharpness = smoothstep(float(np.percentile(contrast, 99.7)), 0.03, 0.12)
    lengths = sharpness * ramp(contrast, 0.02, 0.12) / (1.5 * SIDE)
    inside = float(lengths[ndimage.binary_dilation(large, iterations=2)].sum())
    # A landscape is all background, so its edges count too, though for less.
    return inside + _BACKGROUND_LIMIT * math.tanh((float(lengths.sum()) - inside) / (3 * _BACKGROUND_LIMIT))


def _background(pixels: Pixels) -> NDArray[np.bool_]:
    """The pixels whose colour, or one close to it, also lies along the canvas's border."""
    from scipy import ndimage

    levels = (pixels.rgb * 31.999).astype(np.intp)
    border = np.concatenate([levels[:, 0], levels[:, -1], levels[:, :, 0], levels[:, :, -1]], axis=1)
    seen = np.zeros((32, 32, 32), bool)
    seen[tuple(border)] = True
    background: NDArray[np.bool_] = ndimage.maximum_filter(seen, 3)[tuple(levels)]
    return background
