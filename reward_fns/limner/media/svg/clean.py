"""From a policy's SVG to one that holds only still shapes, within the limits and at our size."""

import re
from dataclasses import dataclass

from lxml import etree

from limner.core import Rejected
from limner.media.svg import css
from limner.media.svg.limits import check_limits, numbers_in
from limner.media.svg.parse import SVG, XLINK, Element, parse

MAX_CHARACTERS = 200_000

_REFUSED = {
    **dict.fromkeys(["text", "tspan", "textpath", "tref", "flowroot"], "text"),
    **dict.fromkeys(["image", "img", "feimage"], "an embedded or linked picture"),
    **dict.fromkeys(["foreignobject", "iframe", "object", "embed", "link", "video", "audio"], "web content"),
    **dict.fromkeys(["script", "handler"], "a script"),
}
_KEPT = """
svg g a defs symbol use switch style circle ellipse line path polygon polyline rect
linearGradient radialGradient stop pattern marker clipPath mask filter
feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap
feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode feMorphology
feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence
"""
_KEPT_TAGS = {f"{{{SVG}}}{name}" for name in _KEPT.split()}
"""Animation, titles, editors' metadata and unknown elements are dropped."""
_MAY_LINK = re.compile(r"\\|url|image|src|cross-fade|attr", re.I)
_PIXELS_PER = {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16, "em": 16}


@dataclass(frozen=True)
class Cleaned:
    text: str
    repairs: tuple[str, ...]
    elements: int
    """How many elements are drawn, counting each `use` of one."""


def clean(source: str, size: int) -> Cleaned:
    """The drawing at `size` pixels square. Raises `Rejected` if it is broken, not allowed or over a limit."""
    if len(source) > MAX_CHARACTERS:
        raise Rejected(f"over budget: more than {MAX_CHARACTERS:,} characters of SVG", cause="over budget")
    root, repairs = parse(source)
    for element in list(root.iter("*")):
        name = element.tag.rpartition("}")[2]
        if refused := _REFUSED.get(name.lower()):
            raise Rejected(f"not allowed: {refused} (<{name}>)", cause="not allowed")
        _clean_attributes(element)
        element.text = css.still_sheet("".join(map(str, element.itertext()))) if name == "style" else None
        element.tail = None
        if element.tag not in _KEPT_TAGS and (parent := element.getparent()) is not None:
            parent.remove(element)
    elements = check_limits(root, _fit_to_canvas(root, size))
    # The ground is white unless the drawing sets its own. `:where` gives this rule the lowest priority.
    etree.SubElement(root, f"{{{SVG}}}style").text = ":where(:root){background:#fff}"
    etree.cleanup_namespaces(root)
    return Cleaned(etree.tostring(root, encoding="unicode"), repairs, elements)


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


def _fit_to_canvas(root: Element, size: int) -> float:
    """Scale the drawing to our square, keeping its proportions. Gives its longer side in its own units."""
    box = numbers_in(root.get("viewBox") or root.get("viewbox"))
    if len(box) != 4 or min(box[2:]) <= 0:
        box = [0, 0, _length(root.get("width"), size), _length(root.get("height"), size)]
    root.set("viewBox", " ".join(f"{number:.10g}" for number in box))
    root.set("width", str(size))
    root.set("height", str(size))
    return max(box[2:])


def _length(text: str | None, size: int) -> float:
    """A width or height in pixels. One that is missing or relative is our size."""
    numbers, text = numbers_in(text), (text or "").strip().lower()
    if len(numbers) != 1 or numbers[0] <= 0 or text.endswith(("%", "vw", "vh")):
        return size
    return numbers[0] * _PIXELS_PER.get(text[-2:], 1)
