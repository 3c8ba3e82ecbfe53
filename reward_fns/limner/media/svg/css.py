"""Checking CSS by its tokens, since escapes and comments can hide a `url()` from a search of the text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import tinycss2

from limner.core import Rejected
from limner.media.svg.limits import numbers_in
from limner.media.svg.smil import resting_value

MAX_NESTING = 16
MAX_VALUE = 40
"""The longest value that is copied from a keyframe into each rule that uses it."""
AT_THE_END = "*{animation-duration:0s!important;animation-delay:0s!important;animation-iteration-count:1!important}"
"""With this rule, a drawing is seen as its animations leave it."""

_ENDING = ("animation", "animation-name", "animation-fill-mode", "animation-direction")
"""What decides how an animation ends."""

_MOVING = re.compile(r"(?:-webkit-)?(?:animation|transition)")
_GROUPING = ("media", "supports", "layer", "container", "scope", "property")
_KEYFRAMES = ("keyframes", "-webkit-keyframes")
_CAN_HIDE = ("opacity", "fill-opacity", "stroke-opacity", "stroke-dashoffset", "visibility", "r", "rx", "ry")
"""The properties by which an endless animation could leave its shape unseen."""

_NOT_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")
"""Characters that a CSS escape can stand for and XML cannot hold."""
_LOADS_A_FILE = {"image", "image-set", "-webkit-image-set", "cross-fade", "-webkit-cross-fade", "src", "attr"}


class Styles:
    """Makes one drawing's styles still. Raises `Rejected` if they refer to anything outside it."""

    def __init__(self, sheets: Sequence[str]) -> None:
        self._keyframes = {
            _text(rule.prelude).strip(): _items(rule.content or [])
            for sheet in sheets
            for rule in _rules(sheet)
            if rule.type == "at-rule" and rule.lower_at_keyword in _KEYFRAMES
        }
        self._resting: dict[tuple[str, bool], str] = {}

    def sheet(self, text: str) -> str:
        return self._still(_rules(text))

    def attribute(self, text: str) -> str:
        return self._still([item for item in _items(_checked(text)) if item.type == "declaration"])

    def _still(self, items: Sequence[Any]) -> str:
        """Rules and declarations, without fonts, transitions and the timing of animations."""
        kept, at_rest = [], ""
        for item in items:
            if item.type == "qualified-rule":
                kept.append(f"{_text(item.prelude)}{{{self._still(_items(item.content))}}}")
            elif item.type == "at-rule" and item.lower_at_keyword in (*_GROUPING, *_KEYFRAMES):
                body = ";" if item.content is None else f"{{{self._still(_items(item.content))}}}"
                kept.append(f"@{item.lower_at_keyword} {_text(item.prelude)}{body}")
            elif item.type == "declaration" and (item.lower_name in _ENDING or not _MOVING.match(item.lower_name)):
                item.important &= item.lower_name not in _ENDING  # Nothing may outrank AT_THE_END.
                kept.append(f"{_text([item])};")
        stated = {item.lower_name: item.value for item in items if item.type == "declaration"}
        words = [token for name, value in stated.items() if _MOVING.match(name) for token in value]
        names = dict.fromkeys(token.value for token in words if token.type == "ident")
        if "infinite" in names:
            is_unseen = numbers_in(_text(stated.get("opacity", []))) == [0]
            at_rest = max((self._at_rest(name, is_unseen) for name in names if name in self._keyframes), default="")
        return "".join(kept) + at_rest

    def _at_rest(self, name: str, is_unseen: bool) -> str:
        """Declarations that stop an endless animation where its shape shows."""
        if (name, is_unseen) not in self._resting:
            values: dict[str, list[str]] = {}
            overruled = {"opacity"} if is_unseen else set()
            for frame in (rule for rule in self._keyframes[name] if rule.type == "qualified-rule"):
                is_first = not {"from", "0%"}.isdisjoint(_text(frame.prelude).replace(",", " ").split())
                for item in _items(frame.content):
                    if item.type == "declaration" and item.lower_name in _CAN_HIDE:
                        value = _text(item.value).strip()[:MAX_VALUE]
                        values.setdefault(item.lower_name, []).append(value)
                        if is_first or (item.lower_name == "opacity" and value == "1"):
                            overruled.add(item.lower_name)
            # A property that the first frame lacks starts from the shape's own value, which is left alone.
            resting = {key: resting_value(key, values[key], None) for key in values if key in overruled}
            declarations = (f"{key}:{value}!important;" for key, value in resting.items() if value)
            self._resting[name, is_unseen] = "".join(declarations)
        return self._resting[name, is_unseen]


def check_value(text: str) -> None:
    """Raise `Rejected` if an attribute's value refers to anything outside the drawing."""
    _checked(text)


def check_link(address: str) -> None:
    if not address.strip().startswith("#"):
        raise Rejected(f"not allowed: a link to {address[:60]!r}; link only to #id", cause="not allowed")


def _rules(sheet: str) -> Sequence[Any]:
    rules: Sequence[Any] = tinycss2.parse_stylesheet(_checked(sheet), skip_comments=True, skip_whitespace=True)
    return rules


def _items(block: Sequence[Any]) -> Sequence[Any]:
    items: Sequence[Any] = tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True)
    return items


def _text(nodes: Sequence[Any]) -> str:
    return _NOT_XML.sub("\ufffd", tinycss2.serialize(nodes))


def _checked(text: str) -> Sequence[Any]:
    try:
        tokens: Sequence[Any] = tinycss2.parse_component_value_list(text, skip_comments=True)
    except ValueError:  # Python refuses to convert an integer of thousands of digits.
        raise Rejected("not valid CSS: a number is too long", cause="cannot run") from None
    for token in _walk(tokens, 0):
        if token.type == "url":
            check_link(token.value)
        elif token.type == "function" and token.lower_name == "url":
            check_link(next((part.value for part in token.arguments if part.type == "string"), ""))
        elif token.type == "function" and token.lower_name in _LOADS_A_FILE:
            raise Rejected(f"not allowed: {token.lower_name}() in a style", cause="not allowed")
        elif token.type == "at-keyword" and token.lower_value == "import":
            raise Rejected("not allowed: @import in a style", cause="not allowed")
        elif token.type == "error" and token.kind in ("bad-url", "bad-string", "eof-in-url", "eof-in-string"):
            raise Rejected(f"not valid CSS: {token.message}", cause="cannot run")
    return tokens


def _walk(tokens: Sequence[Any], depth: int) -> Iterator[Any]:
    if depth > MAX_NESTING:
        raise Rejected(f"over budget: brackets in a style are nested more than {MAX_NESTING} deep", cause="over budget")
    for token in tokens:
        yield token
        if inner := getattr(token, "arguments", None) or getattr(token, "content", None):
            yield from _walk(inner, depth + 1)
