"""Configs that earlier releases stored, brought up to date as they are read."""

import logging
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from limner.config.naming import is_own_code, short_name, task_class, task_name
from limner.core.errors import InputError

logger = logging.getLogger("limner")

VERSION: Final = 4
UNSTATED_VERSION: Final = 3
"""What a config that states no version is read as. It may be later, so from here on a retired name is never reused."""

_TASK_FOLDERS = Path(__file__).parents[1] / "tasks"
_LONG_TERM = re.compile(r"limner\.terms\.\w+[:.](\w+)")
_RENAMED_TERMS = {"limner.tasks.copy:Colour": "aligned_colour", "limner.terms.effort:Effort": "thing_craft"}
_BUNDLED_FILE = re.compile(r".*[/\\]limner[/\\](?:tasks[/\\]\w+[/\\])?(presets[/\\].+)")


@dataclass(frozen=True)
class Retired:
    """What a task's terms had in one version of the config, and not in the next.

    A task lists these by version, in a class variable `retired`.
    """

    renamed: Mapping[str, str] = field(default_factory=dict)
    """Each term's next name."""
    dropped: Collection[str] = ()
    """`TERM` or `TERM.OPTION`. For a term that a config adds by its class's short name, `TERM` is `use:NAME`."""
    successors: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The new terms that do a dropped term's work. A config that had removed it gets none of them."""
    old_defaults: Mapping[str, Collection[Mapping[str, float]]] = field(default_factory=dict)
    """By term. A run stores its defaults as if they were choices, and these would override today's."""


def migrated(data: dict[str, Any], import_own_tasks: bool = False) -> dict[str, Any]:
    """A config's data in today's format. Whatever is not valid is left for the caller to report.

    A user's task may extend a built-in one, which shows only if it is imported.
    """
    data = {key: _relocated(value) for key, value in data.items()}
    version = data.get("version")
    if version is not None and (type(version) is not int or version < 1):
        raise ValueError(f"version: expected a whole number from 1 to {VERSION}, not {version!r}")
    if version and version > VERSION:
        raise ValueError(f"config version {version} is from a later Limner; upgrade it")
    if version and version < VERSION:
        logger.warning("a config of version %s gets today's rewards; its own are no longer computed", version)
    render = data.get("render")
    if isinstance(render, dict) and render.get("driver") == "playwright":
        logger.warning("the driver playwright is gone, so the default driver, pipe, is used")
        render["driver"] = "pipe"
    for name, task in _mappings_in(data.get("tasks")).items():
        if task.pop("reward_version", None) == 1:
            logger.warning("a task with `reward_version: 1` gets today's reward; its own is no longer computed")
        for term in _mappings_in(task.get("terms")).values():
            if isinstance(term.get("use"), str):
                term["use"] = _term_now(term)
        can_load = import_own_tasks or "use" not in task or not is_own_code(str(task["use"]))
        if version != VERSION and isinstance(task.get("terms"), dict) and can_load:
            with suppress(InputError):
                history = getattr(task_class(task_name(name), task.get("use")), "retired", {})
                _update_terms(task["terms"], history, version, f"tasks.{name}.terms")
    return data | {"version": VERSION}


def _update_terms(terms: dict[str, Any], history: Mapping[int, Retired], stated: int | None, where: str) -> None:
    """A new name loses nothing, so a config with no version gets every one."""
    for version, retired in sorted(history.items()):
        for old, new in retired.renamed.items() if version >= (stated or 1) else ():
            if old in terms and new not in terms and old not in _added(terms):
                logger.warning("%s.%s is now called %s", where, old, new)
                terms[new] = terms.pop(old)
        for old, successors in retired.successors.items():
            if old in terms and terms[old] is None:
                terms.update(dict.fromkeys(set(successors) - terms.keys()))
        dropped = _drop(terms, retired.dropped) if version >= (stated or UNSTATED_VERSION) else []
        dropped += _drop(terms, _old_defaults_in(terms, retired)) if version == stated else []
        if dropped:
            logger.warning("today's reward has no use for %s; dropped", ", ".join(f"{where}.{key}" for key in dropped))


def _old_defaults_in(terms: dict[str, Any], retired: Retired) -> list[str]:
    return [
        f"{name}.{key}"
        for name, options in _mappings_in(terms).items()
        for defaults in retired.old_defaults.get(name, ())
        if defaults.items() <= options.items()
        for key in defaults
    ]


def _drop(terms: dict[str, Any], retired: Collection[str]) -> list[str]:
    """Remove the retired terms and options, and name them. A null for a term that is gone has what it asked for."""
    dropped, added = [], _added(terms)
    for name, options in list(terms.items()):
        known_as = f"use:{added[name]}" if name in added else name
        if known_as in retired:
            del terms[name]
            dropped += [] if options is None else [name]
        elif isinstance(options, dict):
            terms[name] = {key: value for key, value in options.items() if f"{known_as}.{key}" not in retired}
            dropped += [f"{name}.{key}" for key in options if key not in terms[name]]
    return dropped


def _added(terms: dict[str, Any]) -> dict[str, object]:
    """The class that each added term names."""
    return {name: options["use"] for name, options in _mappings_in(terms).items() if "use" in options}


def preset_now(name: str, known: Collection[str]) -> str:
    """Today's name for a preset. Any other text is returned as it is."""
    current = name.removesuffix("-v1")
    if current == name or current not in known:
        return name
    logger.warning("the preset %s is gone, so %s is used, with today's reward", name, current)
    return current


def _term_now(term: dict[str, Any]) -> str:
    use: str = term["use"]
    long_path = _LONG_TERM.fullmatch(use)
    if use in _RENAMED_TERMS or not long_path:
        return _RENAMED_TERMS.get(use, use)
    if long_path[1] == "Taste" and not term.get("probe"):
        return "eye_taste"  # It had the starter probe by default.
    return short_name(long_path[1])


def _mappings_in(section: object) -> dict[str, dict[str, Any]]:
    entries = section.items() if isinstance(section, dict) else ()
    return {name: entry for name, entry in entries if isinstance(entry, dict)}


def _relocated(value: Any) -> Any:
    """A copy whose paths to the presets' files of another installation lead to this one's."""
    if isinstance(value, dict):
        return {key: _relocated(item) for key, item in value.items()}
    bundled = _BUNDLED_FILE.fullmatch(value) if isinstance(value, str) else None
    if not bundled:
        return value
    candidates = (folder / bundled[1].replace("\\", "/") for folder in _TASK_FOLDERS.iterdir())
    return next((str(path) for path in candidates if path.exists()), value)
