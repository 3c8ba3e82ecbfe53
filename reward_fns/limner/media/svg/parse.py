"""Parsing an SVG as XML, with repairs for the slips that browsers forgive in a web page and not in an SVG file."""

import re

from lxml import etree

from limner.core import Rejected

SVG = "http://www.w3.org/2000/svg"
XLINK = "http://www.w3.org/1999/xlink"

MAX_DEPTH = 48

Element = etree._Element

_ATTRIBUTE = re.compile(r"""([^\s=<>/"']++)\s*+=\s*+("[^"<]*+"|'[^'<]*+')""")
_MARKUP = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))"
    r"|(?P<cdata><!\[CDATA\[.*?(?:\]\]>|\Z))"
    r"|</(?P<end>[\w:.-]++)\s*+>"
    rf"|<(?P<start>[\w:.-]++)(?P<attributes>(?:\s*+{_ATTRIBUTE.pattern})*+)\s*+(?P<empty>/?)>"
    r"|[^<]++",
    re.S,
)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]++|#x[0-9a-fA-F]++);)")
_SHAPES = {"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "stop", "use"}
_INSIDE_SHAPES = {"title", "desc", "animate", "animateTransform", "animateMotion", "set"}

KEPT = """
svg g a defs symbol use switch style circle ellipse line path polygon polyline rect
linearGradient radialGradient stop pattern marker clipPath mask filter
feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap
feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode feMorphology
feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence
"""
"""The elements that a drawing may hold. Titles, editors' metadata and unknown elements are dropped."""
_MIXED_CASE = """
animateTransform animateMotion attributeName baseFrequency clipPathUnits diffuseConstant edgeMode filterUnits
gradientTransform gradientUnits kernelMatrix markerHeight markerUnits markerWidth maskContentUnits maskUnits numOctaves
pathLength patternContentUnits patternTransform patternUnits preserveAspectRatio primitiveUnits refX refY
specularConstant specularExponent spreadMethod stdDeviation stitchTiles surfaceScale tableValues viewBox
xChannelSelector yChannelSelector
"""
_SPELLINGS = {name.lower(): name for name in (KEPT + _MIXED_CASE).split()}


def parse(source: str) -> tuple[Element, tuple[str, ...]]:
    """The root element, and a line for each kind of repair that was needed. Raises `Rejected`."""
    repairer = _Repairer()
    text = _MARKUP.sub(repairer.repaired, source)
    if "<!DOCTYPE" in text:
        raise Rejected("not allowed: a DTD", cause="not allowed")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise Rejected(f"not valid XML: {str(error.msg)[:200]}", cause="cannot run") from None
    if root.tag != f"{{{SVG}}}svg":
        raise Rejected("not an SVG: the outermost element must be <svg>", cause="cannot run")
    return root, tuple(repairer.repairs)


def elements_by_id(root: Element) -> dict[str, Element]:
    """As in a browser, the first of those that share an id has it."""
    return {name: element for element in reversed(list(root.iter("*"))) if (name := element.get("id"))}


def link_of(element: Element) -> str:
    """The id that an element's `href` names, or else nothing."""
    return (element.get("href") or element.get(f"{{{XLINK}}}href") or "").strip()[1:]


class _Repairer:
    """Takes a document's comments, tags and text in order. Line numbers stay as they were, for the parser's errors."""

    def __init__(self) -> None:
        self.repairs: dict[str, None] = {}
        self._open: list[str] = []
        self._at_root = True

    def repaired(self, piece: re.Match[str]) -> str:
        if piece["cdata"]:
            return piece[0]
        if piece["comment"]:
            if "--" in piece[0][4:-2]:
                self.repairs["removed a comment that holds --"] = None
            return "\n" * piece[0].count("\n")
        if piece["end"]:
            return self._end_tag(self._spelled(piece["end"]))
        text, count = _BARE_AMPERSAND.subn("&amp;", self._start_tag(piece) if piece["start"] else piece[0])
        if count:
            self.repairs["escaped a bare &"] = None
        return text

    def _spelled(self, name: str) -> str:
        """A web page takes names in any letter case. Those with a prefix belong to an editor, and stay."""
        right = _SPELLINGS.get(name.lower(), name.lower() if ":" not in name and name[:1].isupper() else name)
        if right != name:
            self.repairs["corrected the letter case of a name"] = None
        return right

    def _start_tag(self, tag: re.Match[str]) -> str:
        name, attributes = self._spelled(tag["start"]), dict[str, str]()
        for written, value in _ATTRIBUTE.findall(tag["attributes"]):
            key = self._spelled(written)
            if key in attributes:
                self.repairs["dropped a repeated attribute"] = None
            attributes.setdefault(key, value)
        if self._at_root:
            self._at_root = False
            if attributes.get("xmlns", "")[1:-1] != SVG:
                self.repairs["added the missing xmlns"] = None
                attributes["xmlns"] = f'"{SVG}"'
            if "xlink:href" in tag.string and "xmlns:xlink" not in tag.string:
                self.repairs["added the missing xmlns:xlink"] = None
                attributes["xmlns:xlink"] = f'"{XLINK}"'
        # Browsers do not draw a shape that is inside another, so a shape that was left open ends here.
        after_open_shape = self._open and self._open[-1] in _SHAPES and name not in _INSIDE_SHAPES
        closed = self._close(len(self._open) - 1) if after_open_shape else ""
        if not tag["empty"]:
            self._open.append(name)
        if len(self._open) > MAX_DEPTH:
            raise Rejected(f"over budget: elements are nested more than {MAX_DEPTH} deep", cause="over budget")
        listed = "".join(f" {key}={value}" for key, value in attributes.items())
        line_ends = "\n" * (tag[0].count("\n") - listed.count("\n"))
        return f"{closed}<{name}{listed}{line_ends}{tag['empty']}>"

    def _end_tag(self, name: str) -> str:
        for depth in reversed(range(len(self._open))):
            if self._open[depth] == name:
                closed = self._close(depth + 1)
                self._open.pop()
                return f"{closed}</{name}>"
        self.repairs["dropped an end tag that closes nothing"] = None
        return ""

    def _close(self, depth: int) -> str:
        """End tags for the elements that are open below this depth."""
        names, self._open[depth:] = self._open[depth:], []
        if names:
            self.repairs["added a missing end tag"] = None
        return "".join(f"</{name}>" for name in reversed(names))
