"""verl's command line: Hydra overrides of the form `key=value`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from limner import InputError

_PLAIN = re.compile(r"[\w./:@+-]+", re.ASCII)


def as_overrides(settings: Mapping[str, Any]) -> list[str]:
    """A key that starts with `+` is new to verl's config, and one that starts with `~` is removed from it."""
    return [key if key.startswith("~") else f"{key}={_value(value)}" for key, value in settings.items()]


def read_overrides(words: Sequence[str]) -> dict[str, Any]:
    """Each value stays as it was typed."""
    settings = {}
    for word in words:
        key, equals, value = word.partition("=")
        if key.startswith("-") or not (key and (equals or key.startswith("~"))):
            raise InputError(f"unexpected argument {word!r}; verl's own settings go last, after --, as KEY=VALUE")
        settings[key] = value
    return settings


def _value(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_value, value))}]"
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{key}:{_value(item)}' for key, item in value.items())}}}"
    text = str(value)
    if _PLAIN.fullmatch(text) or text.startswith(("[", "{", "'", '"', "${")):  # The second kind is Hydra's syntax.
        return text
    # Inside quotes, Hydra treats backslashes as escapes only before a quote.
    return "'" + re.sub(r"(\\*)('|\Z)", lambda found: found[1] * 2 + found[2].replace("'", r"\'"), text) + "'"
