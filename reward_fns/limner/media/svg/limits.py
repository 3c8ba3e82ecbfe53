"""Limits that can be read off a drawing, so that it is refused before it costs a browser any time.

They cover the known ways to ask for much work in few bytes. The browser's budget of time and memory covers the rest.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from limner.core import Rejected
from limner.media.svg.parse import MAX_DEPTH, SVG, Element, elements_by_id, link_of

MAX_ELEMENTS = 20_000
MAX_SLOW_FILTERS = 100
MAX_OCTAVES = 16
MAX_DASHES = 20_000
MAX_RADIUS = 1 / 8
"""Of `feMorphology`, as a share of the drawing's longer side."""
MAX_TILE = 8
"""A pattern's side, in multiples of the drawing's longer side."""

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_REFERENCE = re.compile(r"""url\(\s*+["']?#([^\s"'()]++)""")
_DASHES = re.compile(r"""stroke-dasharray\s*+:([^;}]*+)""")
_SLOW_FUNCTION = re.compile(r"\b(?:blur|drop-shadow)\(")
_SLOW = "GaussianBlur DropShadow Turbulence Morphology ConvolveMatrix DisplacementMap DiffuseLighting SpecularLighting"
_SLOW_TAGS = {f"{{{SVG}}}fe{name}" for name in _SLOW.split()}
_EFFECTS = {f"{{{SVG}}}{name}" for name in ("clipPath", "filter", "marker", "mask", "pattern")}
_GEOMETRY = ("d", "points", "x1", "y1", "x2", "y2", "width", "height", "r", "rx", "ry")


class _Cost(NamedTuple):
    elements: int
    slow_filters: int
    depth: int


def numbers_in(text: str | None) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text or "")]


def check_limits(root: Element, side: float) -> int:
    """Raises `Rejected`. Gives the count of elements once `use` and `url(#id)` are replaced by what they name."""
    elements = _Expansion(root).cost(root, 1).elements
    if _largest(root, "feTurbulence", "numOctaves") > MAX_OCTAVES:
        _refuse(f"more than {MAX_OCTAVES} octaves of turbulence")
    if _largest(root, "feMorphology", "radius") > MAX_RADIUS * side:
        _refuse(f"the radius of feMorphology is over {MAX_RADIUS:.1%} of the drawing")
    if _largest(root, "pattern", "width", "height") > MAX_TILE * max(side, 100):  # A width may be "100%".
        _refuse(f"a pattern's tile is over {MAX_TILE} times as wide as the drawing")
    periods = [period for period in _dash_periods(root) if period > 0]
    if periods and max(side, _largest(root, "*", *_GEOMETRY)) / min(periods) > MAX_DASHES:
        _refuse(f"dashes so short that a line may have more than {MAX_DASHES:,}")
    return elements


class _Expansion:
    """Counts what a drawing would hold with every reference replaced, without replacing any."""

    def __init__(self, root: Element) -> None:
        self._by_id = elements_by_id(root)
        self._costs: dict[Element, _Cost] = {}

    def cost(self, element: Element, level: int) -> _Cost:
        known = self._costs.get(element)
        if level + (known.depth - 1 if known else 0) > MAX_DEPTH:
            _refuse(f"elements are nested more than {MAX_DEPTH} deep")
        if known:
            return known
        self._costs[element] = _Cost(0, 0, 0)  # A browser ignores a reference that leads back to here.
        parts = [self.cost(part, level + 1) for part in (*element, *self._referred_to(element))]
        functions = _SLOW_FUNCTION.findall(f"{element.get('filter', '')} {element.get('style', '')}")
        cost = self._costs[element] = _Cost(
            1 + sum(part.elements for part in parts),
            (element.tag in _SLOW_TAGS) + len(functions) + sum(part.slow_filters for part in parts),
            1 + max((part.depth for part in parts), default=0),
        )
        if cost.elements > MAX_ELEMENTS:
            _refuse(f"more than {MAX_ELEMENTS:,} elements, counting each use of one")
        if cost.slow_filters > MAX_SLOW_FILTERS:
            _refuse(f"more than {MAX_SLOW_FILTERS} blurs and other slow filters, counting each use of one")
        return cost

    def _referred_to(self, element: Element) -> list[Element]:
        names = _REFERENCE.findall(" ".join(map(str, element.values())))
        named = [self._by_id[name] for name in names if name in self._by_id]
        targets = [target for target in named if target.tag in _EFFECTS]
        if element.tag in (*_EFFECTS, f"{{{SVG}}}use") and link_of(element) in self._by_id:
            targets.append(self._by_id[link_of(element)])
        return targets


def _largest(root: Element, tag: str, *attributes: str) -> float:
    values = (element.get(name) for element in root.iter(f"{{{SVG}}}{tag}") for name in attributes)
    return max((abs(number) for value in values for number in numbers_in(value)), default=0.0)


def _dash_periods(root: Element) -> Iterator[float]:
    for element in root.iter("*"):
        styles = f"{element.get('style', '')};{element.text or ''}"
        for dashes in filter(None, (element.get("stroke-dasharray"), *_DASHES.findall(styles))):
            yield sum(numbers_in(dashes))


def _refuse(reason: str) -> NoReturn:
    raise Rejected(f"over budget: {reason}", cause="over budget")
