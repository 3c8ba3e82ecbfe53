"""From a policy's SVG to one that holds only still shapes, within the limits and at our size."""

import copy
import io
import math
import re
from dataclasses import dataclass

from lxml import etree

from limner.core import Rejected
from limner.media.svg import css
from limner.media.svg.limits import check_limits, numbers_in
from limner.media.svg.parse import KEPT, SVG, XLINK, Element, parse
from limner.media.svg.smil import finish_animations

MAX_CHARACTERS = 200_000

_REFUSED = {
    **dict.fromkeys(["text", "tspan", "textpath", "tref", "flowroot"], "text"),
    **dict.fromkeys(["image", "img", "feimage"], "an embedded or linked picture"),
    **dict.fromkeys(["foreignobject", "iframe", "object", "embed", "link", "video", "audio"], "web content"),
    **dict.fromkeys(["script", "handler"], "a script"),
}
_KEPT_TAGS = {f"{{{SVG}}}{name}" for name in KEPT.split()}
_WRITING = ("text", "tspan")
_WHOLE_CANVAS = "width:100%;height:100%;max-width:none;max-height:none;margin:0;border:0;padding:0;position:static"
"""A page's layout has no say in an image."""
_MAY_LINK = re.compile(r"\\|url|image|src|cross-fade|attr", re.I)
_PIXELS_PER = {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16, "em": 16}


@dataclass(frozen=True)
class Cleaned:
    text: str
    """To be drawn at `size`."""
    size: tuple[int, int]
    editable: str
    """The same drawing, as a file for people."""
    repairs: tuple[str, ...]
    elements: int
    """How many elements are drawn, counting each `use` of one."""


def clean(source: str, side: int, allow_text: bool = False) -> Cleaned:
    """The drawing with `side` pixels on its longer side. Raises `Rejected` if it is broken, refused or too large."""
    if len(source) > MAX_CHARACTERS:
        raise Rejected(f"over budget: more than {MAX_CHARACTERS:,} characters of SVG", cause="over budget")
    root, repairs = parse(source)
    finish_animations(root)
    for element in list(root.iter("*")):
        _clean_element(element, allow_text)
    if "@keyframes" in source.lower():
        etree.SubElement(root, f"{{{SVG}}}style").text = css.AT_THE_END
    box = _stated_box(root)
    elements = check_limits(root, max(box[2:]) if box else side)
    if box is None:
        box = _drawn_box(root) or [0, 0, side, side]
        check_limits(root, max(box[2:]))
    root.set("viewBox", " ".join(f"{number:.10g}" for number in box))
    etree.cleanup_namespaces(root)
    editable = etree.tostring(root, encoding="unicode", pretty_print=True)

    width, height = (max(1, round(side * (length / max(box[2:])))) for length in box[2:])
    root.set("width", str(width))
    root.set("height", str(height))
    root.set("style", f"{root.get('style', '')};{_WHOLE_CANVAS.replace(';', '!important;')}!important")
    # The ground is white unless the drawing sets its own. `:where` gives this rule the lowest priority.
    etree.SubElement(root, f"{{{SVG}}}style").text = ":where(:root){background:#fff}"
    return Cleaned(etree.tostring(root, encoding="unicode"), (width, height), editable, repairs, elements)


def _clean_element(element: Element, allow_text: bool) -> None:
    name, parent = element.tag.rpartition("}")[2], element.getparent()
    is_writing = allow_text and name in _WRITING
    if name.lower() in _REFUSED and not is_writing:
        raise Rejected(f"not allowed: {_REFUSED[name.lower()]} (<{name}>)", cause="not allowed")
    _clean_attributes(element)
    if is_writing:
        return
    element.text = css.still_sheet("".join(map(str, element.itertext()))) if name == "style" else None
    element.tail = None
    if element.tag not in _KEPT_TAGS and parent is not None:
        parent.remove(element)


def _clean_attributes(element: Element) -> None:
    for key, value in [(str(key), str(value)) for key, value in element.items()]:
        name = key.rpartition("}")[2].lower()
        if name.startswith("on"):
            raise Rejected(f"not allowed: a script ({name[:40]})", cause="not allowed")
        if name == "href":
            css.check_link(value)
        if key.startswith("{") and key != f"{{{XLINK}}}href":
            del element.attrib[key]
        elif name == "style":
            element.set(key, css.still_declarations(value))
        elif "(" in value and _MAY_LINK.search(value):
            css.check_value(value)


def _stated_box(root: Element) -> list[float] | None:
    """The `viewBox`, or else the size in the root's style or attributes."""
    box = numbers_in(root.get("viewBox"))
    if _is_box(box):
        return box
    in_style = dict(re.findall(r"(?:^|;)\s*(width|height)\s*:([^;!]*)", root.get("style", "").lower()))
    box = [0, 0, *(_length(in_style.get(name)) or _length(root.get(name)) for name in ("width", "height"))]
    return box if _is_box(box) else None


def _drawn_box(root: Element) -> list[float] | None:
    """What the shapes cover, with a margin. One that is sized in percent follows the box, and has no say in it."""
    import svgelements

    shapes = copy.deepcopy(root)
    shapes.attrib.pop("viewBox", "")
    for element in list(shapes.iter("*")):
        if "%" in element.get("width", ""):
            element.set("width" if element is shapes else "display", "512" if element is shapes else "none")
    try:
        left, top, right, bottom = svgelements.SVG.parse(io.BytesIO(etree.tostring(shapes))).bbox(with_stroke=True)
    except Exception:  # It has no box for an empty drawing, and is stricter than a browser.
        return None
    margin = 0.04 * max(right - left, bottom - top)
    box = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin]
    return box if _is_box(box) else None


def _is_box(numbers: list[float]) -> bool:
    return len(numbers) == 4 and min(numbers[2:]) > 0 and all(map(math.isfinite, numbers))


def _length(text: str | None) -> float:
    """A width or height in pixels, or 0 if it is missing or relative."""
    numbers, text = numbers_in(text), (text or "").strip().lower()
    if len(numbers) != 1 or text.endswith(("%", "vw", "vh", "vmin", "vmax")):
        return 0
    return numbers[0] * _PIXELS_PER.get(text[-2:], 1)
