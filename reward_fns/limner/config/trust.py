"""A run may be someone else's, so no command runs the code that it names unless the user says so."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from limner.config.naming import is_own_code
from limner.core import printable
from limner.core.errors import InputError

_RUNS_CODE = re.compile(r"browser|trust_remote_code")


def code_named(settings: object, keys: re.Pattern[str] = _RUNS_CODE) -> set[str]:
    """As `key: value`, each `use` of code that is not Limner's, and each setting in force whose key is like `keys`."""
    return {
        f"{key}: {value}"
        for key, value in _entries("", settings)
        if (is_own_code(str(value)) if key == "use" else value and keys.fullmatch(key))
    }


def refuse_code(run: Path, named: Collection[str]) -> None:
    if named:
        listed = printable("; ".join(sorted(named)))
        raise InputError(f"{run} names code that would run as you ({listed}). If you trust it, add --trust-code")


def _entries(key: str, value: object) -> Iterator[tuple[str, object]]:
    """Each key with its value, at any depth."""
    if key == "use" or not isinstance(value, dict | list):
        yield key, value
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _entries(str(inner), item)
    elif isinstance(value, list):
        for item in value:
            yield from _entries(key, item)
