"""Laying one set of options over another."""

import re
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError

from limner.core import Options, Term

_SECRET_NAME = re.compile(r"(?i)(?:wandb[._-]key|api[._-]?key|authorization|(?:^|[._-])(?:token|secret|password))$")
_SECRET_ADDRESS = re.compile(r"(?i)[a-z]+://[^/\s]*@|https?://\S*\?")


def is_secret(name: object, value: object) -> bool:
    """Whether a setting is named like a key or a password, or is an address that may hold one."""
    return isinstance(value, str) and bool(_SECRET_NAME.search(str(name)) or _SECRET_ADDRESS.match(value))


def without_secrets(data: dict[str, Any]) -> dict[str, Any]:
    """Settings as a run may store them."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        return without_secrets(value) if isinstance(value, dict) else value

    return {name: cleaned(value) for name, value in data.items() if not is_secret(name, value)}


def anchored(value: Any, folder: Path) -> Any:
    """Make values that start with ./ or ../ relative to the config file, so that they hold in every worker."""
    if isinstance(value, dict):
        return {key: anchored(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [anchored(item, folder) for item in value]
    if isinstance(value, str) and value.startswith(("./", "../")):
        return str(folder / value)
    return value


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, mapping by mapping. Another `use:` starts its mapping afresh."""
    result = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, dict) and "use" in old and value is None:
            del result[key]
        elif isinstance(old, dict) and isinstance(value, dict) and value.get("use") in (None, old.get("use")):
            result[key] = merged(old, value)
        else:
            result[key] = value
    return result


def changed_option(option: object, change: object) -> object:
    """An option after a change. A mapping keeps the entries that the change does not name, and null removes one."""
    if not (isinstance(change, dict) and isinstance(option, dict | Options)):
        return change
    entries = dict(option)
    for key, value in change.items():
        if value is None and isinstance(option, dict) and key in entries:
            del entries[key]
        else:
            entries[key] = changed_option(entries.get(key), value)
    return entries


def stated_options(options: Options, base: Options | None = None) -> dict[str, Any]:
    """Every option as plain data that gives it again when it is laid over `base`, or over the class's defaults.

    An option that plain data cannot express, such as a function, is left out.
    """
    stated = {}
    for name, field in type(options).model_fields.items():
        below = getattr(base, name) if base else field.default if isinstance(options, Term) else None
        try:
            plain = options.model_dump(mode="json", include={name}, warnings=False)[name]
            plain = _with_removals(plain, below)
            again = type(options)(**dict(options) | {name: changed_option(below, plain)})
            if getattr(again, name) == getattr(options, name):
                stated[name] = plain
        except (PydanticSerializationError, KeyError, TypeError, ValueError):
            continue
    return stated


def _with_removals(plain: object, below: object) -> object:
    """A mapping with null for each entry that it lacks and `below` has."""
    if not (isinstance(plain, dict) and isinstance(below, dict)):
        return plain
    return dict.fromkeys(below) | {key: _with_removals(value, below.get(key)) for key, value in plain.items()}
