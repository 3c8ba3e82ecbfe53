"""A run may be someone else's, so the code and the addresses that it names are used only if the user says so."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from limner.config.naming import is_own_code
from limner.core import printable
from limner.core.errors import InputError
from limner.models.endpoint import EndpointOptions

RUNS_CODE = re.compile(r"browser|trust_remote_code")
_NEEDS_TRUST = re.compile(rf"{RUNS_CODE.pattern}|url|key_env|sandbox")
"""A judge is sent the variable that `key_env` names, at its `url`."""


def code_named(settings: object, keys: re.Pattern[str] = _NEEDS_TRUST) -> set[str]:
    """As `key: value`, each `use` of code that is not Limner's, and each setting in force whose key is like `keys`.

    The judge that the user's own environment gives is left out.
    """
    own = EndpointOptions()
    return {
        f"{key}: {value}"
        for key, value in _entries("", settings)
        if (is_own_code(str(value)) if key == "use" else _is_in_force(key, value) and keys.fullmatch(key))
    } - {f"url: {own.address}", f"key_env: {own.key_env}"}


def _is_in_force(key: str, value: object) -> bool:
    """The browser's sandbox is the one setting that is a risk when it is off."""
    return value is not True if key == "sandbox" else bool(value)


def refuse_code(run: Path, named: Collection[str]) -> None:
    if named:
        raise InputError(
            f"{run} names code that would run as you or with no sandbox, or where your keys would go "
            f"({printable('; '.join(sorted(named)))}). If you trust it, add --trust-code"
        )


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
