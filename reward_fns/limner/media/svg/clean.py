"""From a policy's SVG to one that holds only still shapes, within the limits and at our size."""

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
_WRITING = ("text", "tspan", "textPath")
_HTML = "http://www.w3.org/1999/xhtml"
_ONLY_A_NAME = re.compile(r"(?:id|class|name)$|data-|aria-")
_GEOMETRY = ("x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height")
_PLACED = [f"{{{SVG}}}{name}" for name in ("circle", "ellipse", "line", "rect", "use", "text")]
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
    view_box: tuple[float, ...]
    needs_fitting: bool
    """It states no size, so its `view_box` is a guess until a browser has measured it."""


def clean(
    source: str, side: int, allow_text: bool = False, covered: list[float] | None = None, on_white: bool = True
) -> Cleaned:
    """The drawing with `side` pixels on its longer side. Raises `Rejected` if it is broken, refused or too large.

    One that states no size is fitted to `covered`: the left, top, right and bottom of its shapes.
    """
    if len(source) > MAX_CHARACTERS:
        raise Rejected(f"over budget: more than {MAX_CHARACTERS:,} characters of SVG", cause="over budget")
    root, repairs = parse(source)
    finish_animations(root)
    styles = css.Styles([_text_in(sheet) for sheet in root.iter(f"{{{SVG}}}style")])
    _clean_element(root, styles, allow_text)
    if "keyframes" in source.lower():
        etree.SubElement(root, f"{{{SVG}}}style").text = css.AT_THE_END
    known_box = _stated_box(root, side) or (_around(*covered) if covered else None)
    box = known_box or [0, 0, side, side]
    elements = check_limits(root, max(box[2:]))
    etree.cleanup_namespaces(root)
    if known_box:
        root.set("viewBox", _box_text(box))
    editable = etree.tostring(root, encoding="unicode", pretty_print=True)

    shape = _stated_size(root)
    if not (_is_box([0, 0, *shape]) and re.search("none|slice", root.get("preserveAspectRatio", ""))):
        shape = box[2:]
    width, height = (max(1, round(side * (length / max(shape)))) for length in shape)
    root.set("viewBox", _box_text(box))
    root.set("width", str(width))
    root.set("height", str(height))
    root.set("style", f"{root.get('style', '')};{_WHOLE_CANVAS.replace(';', '!important;')}!important")
    if on_white:  # Unless the drawing sets its own ground. `:where` gives this rule the lowest priority.
        etree.SubElement(root, f"{{{SVG}}}style").text = ":where(:root){background:#fff}"
    text = etree.tostring(root, encoding="unicode")
    return Cleaned(text, (width, height), editable, repairs, elements, tuple(box), needs_fitting=not known_box)


def _clean_element(element: Element, styles: css.Styles, allow_text: bool) -> None:
    name = _name_of(element)
    is_writing = allow_text and name in _WRITING
    if name.lower() in _REFUSED and not is_writing:
        raise Rejected(f"not allowed: {_REFUSED[name.lower()]} (<{name}>)", cause="not allowed")
    _clean_attributes(element, styles)
    if is_writing:
        element.text = element.text or ""  # Without any, its children would be indented, which puts spaces in a word.
    else:
        element.text = styles.sheet(_text_in(element)) if name == "style" else None
        element.tail = None
    for child in list(element):
        if _is_left_by_an_editor(child):
            element.remove(child)
            continue
        _clean_element(child, styles, allow_text)
        if child.tag not in _KEPT_TAGS and not (allow_text and _name_of(child) in _WRITING):
            element.remove(child)


def _is_left_by_an_editor(element: Element) -> bool:
    """Metadata, an editor's own elements, and text boxes or scripts with nothing in them. No browser draws these."""
    namespace, name = element.tag.rpartition("}")[0][1:], _name_of(element)
    if namespace not in ("", SVG, _HTML) or name == "metadata":
        return True
    if name == "foreignObject":
        return element.get("requiredExtensions", _HTML) != _HTML
    is_empty = not _text_in(element).strip() and not any(str(key).endswith(("href", "src")) for key in element.attrib)
    return name in ("text", "flowRoot", "script") and is_empty


def _name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text_in(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _clean_attributes(element: Element, styles: css.Styles) -> None:
    for key, value in [(str(key), str(value)) for key, value in element.items()]:
        name = key.rpartition("}")[2].lower()
        if key.startswith("{") and key != f"{{{XLINK}}}href":
            del element.attrib[key]
        elif name.startswith("on"):
            raise Rejected(f"not allowed: a script ({name[:40]})", cause="not allowed")
        elif name == "href":
            css.check_link(value)
        elif name == "style":
            element.set(key, styles.attribute(value))
        elif "(" in value and _MAY_LINK.search(value) and not _ONLY_A_NAME.match(name):
            css.check_value(value)


def _stated_box(root: Element, side: int) -> list[float] | None:
    """The `viewBox`, or else the root's size. Shapes that are placed in percent get the whole picture."""
    size = _stated_size(root)
    boxes = [numbers_in(root.get("viewBox")), [0, 0, *size]]
    if any(map(_is_in_percent, root.iter(*_PLACED))):
        boxes.append([0, 0, *(length or side for length in size)])
    return next(filter(_is_box, boxes), None)


def _stated_size(root: Element) -> list[float]:
    in_style = dict(re.findall(r"(?:^|;)\s*(width|height)\s*:([^;!]*)", root.get("style", "").lower()))
    return [_length(in_style.get(name)) or _length(root.get(name)) for name in ("width", "height")]


def _is_in_percent(shape: Element) -> bool:
    """A backdrop of 100% suits any box, so it does not count."""
    lengths = (shape.get(name, "").strip() for name in _GEOMETRY)
    return any(length.endswith("%") and length not in ("0%", "100%") for length in lengths)


def _around(left: float, top: float, right: float, bottom: float) -> list[float] | None:
    margin = 0.04 * max(right - left, bottom - top)
    box = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin]
    return box if _is_box(box) else None


def _box_text(box: list[float]) -> str:
    return " ".join(f"{number:.10g}" for number in box)


def _is_box(numbers: list[float]) -> bool:
    """A browser's numbers end not far beyond these limits."""
    return len(numbers) == 4 and min(numbers[2:]) > 1e-30 and max(map(abs, numbers)) < 1e30


def _length(text: str | None) -> float:
    """A width or height in pixels, or 0 if it is missing or relative."""
    numbers, text = numbers_in(text), (text or "").strip().lower()
    if len(numbers) != 1 or text.endswith(("%", "vw", "vh", "vmin", "vmax")):
        return 0
    return numbers[0] * _PIXELS_PER.get(text[-2:], 1)
