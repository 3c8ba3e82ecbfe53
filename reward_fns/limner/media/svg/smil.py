"""Leaving each element as its animation elements would."""

from limner.media.svg.limits import numbers_in
from limner.media.svg.parse import SVG, Element

_ANIMATIONS = [f"{{{SVG}}}{name}" for name in ("animate", "set", "animateTransform")]
_IN_STYLE = ("opacity", "fill", "stroke", "visibility", "display")
"""Attributes that begin in this way may also be set by a style, which an animation overrules."""
_GEOMETRY = ("x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height", "d", "points")


def finish_animations(root: Element) -> None:
    for animation in root.iter(*_ANIMATIONS):
        target, name = animation.getparent(), animation.get("attributeName", "")
        value = _final_value(animation, name)
        if target is None or not value:
            continue
        if name == "transform":
            before = target.get(name, "") if animation.get("additive") == "sum" else ""
            target.set(name, f"{before} {animation.get('type', 'translate')}({value})")
        elif name.startswith(_IN_STYLE):
            target.set("style", f"{target.get('style', '')};{name}:{value}")
        elif name in _GEOMETRY:
            target.set(name, value)


def _final_value(animation: Element, name: str) -> str | None:
    """None if the animation leaves no trace, or waits for a click. A blinking shape is seen at its clearest."""
    values = [
        value.strip() for value in (animation.get("values") or animation.get("to", "")).split(";") if value.strip()
    ]
    if not values or any(event in animation.get("begin", "") for event in ("click", "mouse", "indefinite")):
        return None
    repeats = animation.get("repeatCount") == "indefinite"
    if animation.tag.endswith("}set") or (animation.get("fill") == "freeze" and not repeats):
        return values[-1]
    return max(values, key=numbers_in) if name == "opacity" else None
