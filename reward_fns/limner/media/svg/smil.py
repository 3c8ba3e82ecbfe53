"""Leaving each element as its animation elements would. An endless animation is stopped where its shape shows."""

import re

from limner.media.svg.limits import numbers_in
from limner.media.svg.parse import SVG, Element, elements_by_id, link_of

_ANIMATIONS = [f"{{{SVG}}}{name}" for name in ("animate", "set", "animateTransform", "animateMotion")]
_IN_STYLE = re.compile(r"(?:opacity|fill|stroke|visibility|display|stop)(?:-[a-z]+)?")
"""These attributes may also be set by a style, which an animation overrules."""
_SIZES = ("r", "rx", "ry", "width", "height", "stroke-width")
_PLACES = ("x", "y", "x1", "y1", "x2", "y2", "cx", "cy")


def finish_animations(root: Element) -> None:
    by_id = elements_by_id(root)
    for animation in root.iter(*_ANIMATIONS):
        target = by_id.get(link_of(animation), animation.getparent())
        values = _values(animation, by_id)
        waits = any(event in animation.get("begin", "") for event in ("click", "mouse", "indefinite"))
        if target is not None and values and not waits:
            _finish(animation, target, values)


def resting_value(name: str, values: list[str], stated: str | None) -> str | None:
    """What to give a property that goes through these values and is otherwise as stated. None leaves it as it is."""
    if name.endswith("opacity"):
        return max(values, key=numbers_in)
    if name == "stroke-dashoffset":
        return min(values, key=lambda value: [abs(number) for number in numbers_in(value)])
    if name in ("visibility", "display"):
        return next((value for value in values if value not in ("hidden", "none")), None)
    if (name in _SIZES and not any(numbers_in(stated))) or (name == "scale" and stated is None):
        return values[0] if any(numbers_in(values[0])) else max(values, key=numbers_in)
    if stated is not None:
        return None
    if name in _PLACES:  # What drifts in from outside the picture is put half-way.
        start, end = (next(iter(numbers_in(value)), 0) for value in (values[0], values[-1]))
        return f"{(start + end) / 2:g}" if start < 0 < end else values[0]
    return values[0]


def _values(animation: Element, by_id: dict[str, Element]) -> list[str]:
    """A motion along a path gives only the point where it starts."""
    paths = [by_id[link_of(child)].get("d", "") for child in animation if link_of(child) in by_id]
    if start := numbers_in(next(iter(paths), animation.get("path", ""))[:100])[:2]:
        return [" ".join(map(str, start))]
    listed = animation.get("values") or f"{animation.get('from', '')};{animation.get('to', '')}"
    return [value.strip() for value in listed.split(";") if value.strip()]


def _finish(animation: Element, target: Element, values: list[str]) -> None:
    name, is_motion = animation.get("attributeName", ""), animation.tag.endswith("}animateMotion")
    loops = "indefinite" in (animation.get("repeatCount"), animation.get("repeatDur"))
    stays = animation.tag.endswith("}set") or (animation.get("fill") == "freeze" and not loops)
    if is_motion:
        target.set("transform", f"translate({values[-1 if stays else 0]}) {target.get('transform', '')}")
    elif name == "transform":
        kind = animation.get("type", "translate")
        adds = animation.get("additive") == "sum"
        if value := values[-1] if stays else resting_value(kind, values, None if adds else target.get(name)):
            target.set(name, f"{target.get(name, '') if adds else ''} {kind}({value})")
    elif _IN_STYLE.fullmatch(name) or name in (*_SIZES, *_PLACES, "d", "points"):
        value = values[-1] if stays else resting_value(name, values, target.get(name))
        if value and _IN_STYLE.fullmatch(name):
            target.set("style", f"{target.get('style', '')};{name}:{value}")
        elif value:
            target.set(name, value)
