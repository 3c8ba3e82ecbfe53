"""Laying one set of options over another."""

from pathlib import Path
from typing import Any

from limner.core import Options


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
