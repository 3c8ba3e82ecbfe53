"""The examples' style in plain words, for the user and for the system prompt."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from limner.files.images import read_image

from ..source import SourceFacts
from .folder import Example
from .traits import picture_traits

MAX_NAMED_COLOURS = 10


def usual_view_box(examples: Sequence[Example]) -> tuple[float, ...] | None:
    boxes = Counter(example.facts.view_box for example in examples if example.facts)
    return boxes.most_common(1)[0][0] if boxes else None


def uses_gradients(examples: Sequence[Example]) -> bool:
    flags = [example.facts.has_gradients for example in examples if example.facts]
    return not flags or fmean(flags) > 0.05


def style_in_words(examples: Sequence[Example]) -> list[str]:
    """Each item completes "The style: ..."."""
    if sources := [example.facts for example in examples if example.facts]:
        side = max((usual_view_box(examples) or ())[2:])
        shapes, size = (
            np.quantile(values, [0.1, 0.9]) for values in zip(*((f.shapes, f.size) for f in sources), strict=True)
        )
        return [
            *_strokes_and_fills(sources, side),
            _colours(sources),
            "gradients are welcome" if uses_gradients(examples) else "flat, with no gradients",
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


def _strokes_and_fills(sources: Sequence[SourceFacts], side: float) -> list[str]:
    stroked = [facts for facts in sources if facts.caps]
    if len(stroked) < len(sources) / 2:
        return ["filled shapes, with no strokes" if len(stroked) < len(sources) / 10 else "mostly filled shapes"]
    width = median(side * median(facts.stroke_widths) / facts.side for facts in stroked)
    ((cap, _),) = Counter(cap for facts in stroked for cap in facts.caps).most_common(1)
    is_filled = median(facts.filled / facts.shapes for facts in sources) > 0.1
    return [f"strokes {width:.3g} wide with {cap} caps", "filled shapes" if is_filled else "no fills"]


def _colours(sources: Sequence[SourceFacts]) -> str:
    uses = Counter(colour for facts in sources for colour in sorted(facts.colours))
    common = [colour for colour, count in uses.most_common(MAX_NAMED_COLOURS) if count >= len(sources) / 25]
    each = round(median(len(facts.colours) for facts in sources))
    if sum(uses[colour] for colour in common) >= 0.95 * uses.total():
        return f"only the colour{'s' * (len(common) > 1)} {', '.join(common)}"
    return f"about {each} colours in each drawing" + (f", often {', '.join(common)}" if common else "")
