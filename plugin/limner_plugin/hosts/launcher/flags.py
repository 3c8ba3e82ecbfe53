"""Command lines of the form `--name value`, which most hosts take."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from limner import InputError


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """Settings as command-line words: true is a bare flag, false and null are left out, a mapping is JSON."""
    words: list[str] = []
    for name, value in settings.items():
        if value is not None and value is not False:
            values = [] if value is True else value if isinstance(value, list) else [value]
            words += [f"--{name}", *(json.dumps(item) if isinstance(item, dict) else str(item) for item in values)]
    return words


def read_flags(words: Sequence[str]) -> dict[str, Any]:
    """Command-line words as settings: a bare flag is true, and several values are a list."""
    flags: dict[str, list[str]] = {}
    values = None
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            values = flags[name] = [value] if equals else []
        elif values is None:
            raise InputError(f"unexpected argument {word!r}; the host's own flags go last, after --")
        else:
            values.append(word)
    return {name: values[0] if len(values) == 1 else values or True for name, values in flags.items()}


class Syntax(NamedTuple):
    """How a host's settings are written on its command line, and read from the words after `--` on ours."""

    write: Callable[[Mapping[str, Any]], list[str]] = as_flags
    read: Callable[[Sequence[str]], dict[str, Any]] = read_flags
