"""The examples' style in plain words, for the user and for the system prompt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median, mode

import numpy as np

from limner.core import BrowserOptions
from limner.files.images import read_image
from limner.media.svg.paint import Paint

from .folder import Example, read_examples, training_examples
from .painted import paints_now
from .traits import picture_traits

MAX_NAMED_COLOURS = 10


@dataclass(frozen=True)
class Style:
    examples: Sequence[Example]
    """Those that are taught."""
    held_out: int
    view_box: tuple[float, ...] | None
    has_gradients: bool
    words: str

    @classmethod
    def of(cls, folder: Path, browser: BrowserOptions) -> "Style":
        taught, painted = training_examples(folder), paints_now(folder, browser)
        examples = [example for example in taught if example not in painted or painted[example]]
        paints = [paint for paint in painted.values() if paint]
        view_box = mode(paint.view_box for paint in paints) if paints else None
        has_gradients = not paints or fmean(paint.has_gradients for paint in paints) > 0.05
        words = "; ".join(_traits_in_words(examples, paints, view_box, has_gradients))
        return cls(examples, len(read_examples(folder)) - len(taught), view_box, has_gradients, f"The style: {words}.")


def _traits_in_words(
    examples: Sequence[Example], paints: Sequence[Paint], view_box: tuple[float, ...] | None, has_gradients: bool
) -> list[str]:
    if view_box:
        side = max(view_box[2:])
        shapes, size = (
            np.quantile(values, [0.1, 0.9]) for values in zip(*((f.shapes, f.size) for f in paints), strict=True)
        )
        return [
            *_strokes_and_fills(paints, side),
            _colours(paints),
            "gradients are welcome" if has_gradients else "flat, with no gradients",
            f"{shapes[0]:.0f} to {shapes[1]:.0f} shapes, in up to {round(size[1], -2) or 100:.0f} bytes",
        ]
    if pictures := [picture_traits(read_image(each.path, 256)) for each in examples[:24] if each.medium is None]:
        colourfulness, thickness = (
            median(each.get(name, 0) for each in pictures) for name in ("colourfulness", "line thickness")
        )
        return [
            "black, white and grey"
            if colourfulness < 0.02
            else "muted colours"
            if colourfulness < 0.08
            else "bright colours",
            f"lines about {thickness:.0%} of the picture's width" if thickness < 0.12 else "solid shapes",
        ]
    return [f"sketches of about {round(median(len(example.source) for example in examples), -2):.0f} characters"]


def _strokes_and_fills(paints: Sequence[Paint], side: float) -> list[str]:
    stroked = [paint for paint in paints if paint.caps]
    if len(stroked) < len(paints) / 2:
        return ["filled shapes, with no strokes" if len(stroked) < len(paints) / 10 else "mostly filled shapes"]
    width = median(side * median(paint.stroke_widths) / paint.side for paint in stroked)
    cap = mode(cap for paint in stroked for cap in paint.caps)
    is_filled = median(paint.filled / max(paint.shapes, 1) for paint in paints) > 0.1
    return [f"strokes {width:.3g} wide with {cap} caps", "filled shapes" if is_filled else "no fills"]


def _colours(paints: Sequence[Paint]) -> str:
    uses = Counter(colour for paint in paints for colour in sorted(paint.colours))
    common = [colour for colour, count in uses.most_common(MAX_NAMED_COLOURS) if count >= len(paints) / 25]
    each = round(median(len(paint.colours) for paint in paints))
    if sum(uses[colour] for colour in common) >= 0.95 * uses.total():
        return f"only the colour{'s' * (len(common) > 1)} {', '.join(common)}"
    return f"about {each} colours in each drawing" + (f", often {', '.join(common)}" if common else "")
