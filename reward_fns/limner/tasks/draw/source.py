"""What an SVG's source states, exactly: its colours, strokes, shapes and size."""

import html
import io
import re
from dataclasses import dataclass
from functools import lru_cache

from limner.media.svg.medium import Svg

_SHEET = re.compile(r"<style[^>]*>(.*?)</style>", re.S)
_PAINT = re.compile(r"(?:fill|stroke|(?<![\w-])color)\s*:\s*([^;}!]+)", re.I)
_OTHER_PAINT = re.compile(r"""(?:stop-color|flood-color|background(?:-color)?)\s*(?::|=")\s*([^;}!"]+)""", re.I)
_WIDTH_IN_COMPLEX_RULE = re.compile(
    r"(?:[>+~:\[*]|\w\s+[\w.#])[^{}]{0,200}\{[^{}]{0,400}?stroke-width\s*:\s*(\d*\.?\d+)"
)


@dataclass(frozen=True)
class SourceFacts:
    view_box: tuple[float, ...]
    size: int
    """In bytes."""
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


@lru_cache(maxsize=64)
def facts_of(source: str) -> SourceFacts:
    """Raises `Rejected` if the medium would."""
    import svgelements

    text = Svg(allow_text=True).clean_source(source)
    view_box = tuple(map(float, re.findall(r'viewBox="([^"]*)"', text)[0].split()))
    # Without the root's own size, lengths stay in the viewBox's units. Outlines are not needed, and are slow to parse.
    root, rest = text.split(">", 1)
    root = re.sub(r'\s(?:viewBox|width|height)="[^"]*"', "", root)
    outline_free = re.sub(r'\sd="[^"]+"', ' d="M0 0h1v1"', f"{root}>{rest}")
    drawing = svgelements.SVG.parse(io.StringIO(outline_free), reify=False, width=view_box[2], height=view_box[3])
    shapes = [element for element in drawing.elements() if isinstance(element, svgelements.Shape)]
    filled = [shape for shape in shapes if _shows(shape.fill) and not isinstance(shape, svgelements.SimpleLine)]
    stroked = [shape for shape in shapes if _shows(shape.stroke) and shape.stroke_width]

    # svgelements knows only simple selectors, so whatever it may have missed in a style sheet counts as used.
    sheets = html.unescape("".join(_SHEET.findall(text)))
    written = [shape.values.get("fill", "black") for shape in filled] + [shape.values["stroke"] for shape in stroked]
    written += _PAINT.findall(sheets) + _OTHER_PAINT.findall(text)
    colours = {svgelements.Color(paint.strip()).hexrgb for paint in map(str, written) if _is_colour(paint)}
    widths = [float(shape.implicit_stroke_width) for shape in stroked]
    widths += [float(width) for width in _WIDTH_IN_COMPLEX_RULE.findall(sheets) if float(width)]
    return SourceFacts(
        view_box,
        len(source.encode(errors="replace")),
        len(shapes),
        len(filled),
        tuple(widths),
        tuple(shape.values.get("stroke-linecap", "butt") for shape in stroked),
        frozenset(colours),
        bool(re.search(r"<(?:linear|radial)Gradient|gradient\(", text)),
    )


def _shows(paint: object) -> bool:
    return bool(getattr(paint, "alpha", None))


def _is_colour(paint: str) -> bool:
    return not paint.strip().lower().startswith(("none", "url", "transparent", "inherit", "var", "currentcolor"))
