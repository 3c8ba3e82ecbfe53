"""Checking CSS by its tokens, since escapes and comments can hide a `url()` from a search of the text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import tinycss2

from limner.core import Rejected

MAX_NESTING = 16
AT_THE_END = "*{animation-duration:0s!important;animation-delay:0s!important;animation-iteration-count:1!important}"
"""With this rule, a drawing is seen as its animations leave it."""

_ENDING = ("animation", "animation-name", "animation-fill-mode", "animation-direction")
"""What decides how an animation ends."""

_NOT_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")
"""Characters that a CSS escape can stand for and XML cannot hold."""
_LOADS_A_FILE = {"image", "image-set", "-webkit-image-set", "cross-fade", "-webkit-cross-fade", "src", "attr"}


def still_sheet(text: str) -> str:
    """A style sheet's plain rules and keyframes. Raises `Rejected` if it refers to anything outside."""
    tokens = _checked(text)
    rules = tinycss2.parse_stylesheet(tokens, skip_comments=True, skip_whitespace=True)
    keyframes = (rule for rule in rules if rule.type == "at-rule" and rule.lower_at_keyword == "keyframes")
    return _plain_rules(rules) + "".join(map(_keyframes, keyframes))


def _plain_rules(rules: Sequence[Any]) -> str:
    plain = (rule for rule in rules if rule.type == "qualified-rule")
    return "".join(f"{_text(rule.prelude)}{{{_still(rule.content)}}}" for rule in plain)


def _keyframes(rule: Any) -> str:
    return f"@keyframes {_text(rule.prelude)}{{{_plain_rules(tinycss2.parse_rule_list(rule.content or []))}}}"


def still_declarations(text: str) -> str:
    """The same for a `style` attribute."""
    return _still(_checked(text))


def check_value(text: str) -> None:
    """Raise `Rejected` if an attribute's value refers to anything outside the drawing."""
    _checked(text)


def check_link(address: str) -> None:
    if not address.strip().startswith("#"):
        raise Rejected(f"not allowed: a link to {address[:60]!r}; link only to #id", cause="not allowed")


def _still(tokens: Sequence[Any]) -> str:
    items = tinycss2.parse_blocks_contents(tokens, skip_comments=True, skip_whitespace=True)
    declarations = (item for item in items if item.type == "declaration")
    moving = ("animation", "transition", "-webkit-animation", "-webkit-transition")
    kept = [item for item in declarations if item.lower_name in _ENDING or not item.lower_name.startswith(moving)]
    for item in kept:
        item.important &= item.lower_name not in _ENDING  # Nothing may outrank AT_THE_END.
    return _text(kept)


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
