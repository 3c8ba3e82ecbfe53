"""Numbers that tell one style from another, and how near a drawing's are to the examples'."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage
from scipy.spatial import KDTree

from limner.media.svg.paint import Paint
from limner.terms.colours import Values, linear_light, oklab

Traits = Mapping[str, float]


class Scale(NamedTuple):
    step: float
    """So far outside the examples' range, half of `cost` is lost."""
    cost: float
    is_ratio: bool = False
    """The step is in natural logarithms."""


SCALES = {
    "stroke width": Scale(0.3, 0.7, is_ratio=True),
    "share of stroked shapes": Scale(0.3, 0.5),
    "share of filled shapes": Scale(0.3, 0.5),
    "share of round caps": Scale(0.5, 0.2),
    "use of gradients": Scale(0.5, 0.5),
    "number of colours": Scale(0.6, 0.4, is_ratio=True),
    "distance from the palette": Scale(0.02, 0.5),
    "number of shapes": Scale(1.0, 0.5, is_ratio=True),
    "size in bytes": Scale(1.0, 0.4, is_ratio=True),
    "size of the viewBox": Scale(0.5, 0.15, is_ratio=True),
    "line thickness": Scale(0.4, 0.6, is_ratio=True),
    "colourfulness": Scale(0.03, 0.6),
    "share of ink": Scale(0.6, 0.4, is_ratio=True),
}


class Ranges:
    """What all but the oddest twentieth of the examples at either end keep within."""

    def __init__(self, examples: Sequence[Traits]) -> None:
        values = {name: [each[name] for each in examples if name in each] for name in SCALES}
        self._limits = {
            name: np.quantile(found, [0.05, 0.95], method="nearest") for name, found in values.items() if found
        }

    def compare(self, traits: Traits) -> tuple[float, list[str]]:
        """From 0 to 1, and what lies outside the ranges, the dearest first."""
        kept = {}
        for name in self._limits.keys() & traits.keys():
            (low, high), value, scale = self._limits[name], traits[name], SCALES[name]
            nearest = min(max(value, 0 if name == "distance from the palette" else low), high)
            away = (
                abs(math.log(max(value, 1e-6) / max(nearest, 1e-6)) if scale.is_ratio else value - nearest) / scale.step
            )
            kept[f"{name} {value:.3g}, against {low:.3g} to {high:.3g}"] = 1 - scale.cost * away**2 / (1 + away**2)
        faults = sorted((note for note, share in kept.items() if share < 0.97), key=kept.__getitem__)
        return math.prod(sorted(kept.values())), faults


def paint_traits(paint: Paint, palette: Values) -> Traits:
    """The stroke width is a share of the picture's side."""
    shapes, strokes = max(paint.shapes, 1), len(paint.caps)
    traits = {
        "share of stroked shapes": strokes / shapes,
        "share of filled shapes": paint.filled / shapes,
        "use of gradients": float(paint.has_gradients),
        "number of colours": max(len(paint.colours), 1),
        "number of shapes": shapes,
        "size in bytes": paint.size,
        "size of the viewBox": paint.side,
    }
    if strokes:
        traits["stroke width"] = median(paint.stroke_widths) / paint.side
        traits["share of round caps"] = fmean(cap == "round" for cap in paint.caps)
    if paint.colours and len(palette):
        distances, _ = KDTree(palette).query(as_oklab(sorted(paint.colours)))
        traits["distance from the palette"] = float(distances.mean())
    return traits


def traits_of_each(examples: Sequence[Paint]) -> list[Traits]:
    """Each example is compared with the palette of the others."""
    uses = Counter(colour for paint in examples for colour in paint.colours)
    palette, places = as_oklab(uses), {colour: place for place, colour in enumerate(uses)}
    only_its_own = ([places[colour] for colour in paint.colours if uses[colour] == 1] for paint in examples)
    return [
        paint_traits(paint, np.delete(palette, own, axis=0)) for paint, own in zip(examples, only_its_own, strict=True)
    ]


def picture_traits(image: Image.Image) -> Traits:
    rgb = np.asarray(image.convert("RGB").resize((256, 256), Image.Resampling.BOX), np.float32) / 255
    ground = np.median(np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]), axis=0)
    contrast = np.abs(rgb - ground).max(axis=2)
    ink = contrast > max(0.05, 0.25 * contrast.max())
    if not ink.any() or ink.all():
        return {"share of ink": float(ink.mean())}
    return {
        "share of ink": float(ink.mean()),
        "line thickness": 4 * float(ndimage.distance_transform_edt(ink)[ink].mean()) / 256,
        "colourfulness": float(np.hypot(*oklab(linear_light(rgb[ink]))[:, 1:].T).mean()),
    }


def as_oklab(colours: Iterable[str]) -> Values:
    return oklab(linear_light(np.array([ImageColor.getrgb(colour) for colour in colours]).reshape(-1, 3) / 255))
