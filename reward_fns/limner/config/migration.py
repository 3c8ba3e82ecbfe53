"""Configs that earlier releases stored, brought up to date as they are read."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Final

from limner.config.naming import short_name

logger = logging.getLogger("limner")

VERSION: Final = 3

_TASK_FOLDERS = Path(__file__).parents[1] / "tasks"
_LONG_TERM = re.compile(r"limner\.terms\.\w+[:.](\w+)")
_RENAMED_TERMS = {"limner.tasks.copy:Colour": "aligned_colour", "limner.terms.effort:Effort": "thing_craft"}
_BUNDLED_FILE = re.compile(r".*[/\\]limner[/\\](?:tasks[/\\]\w+[/\\])?(presets[/\\].+)")


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """A config's data in today's format. Whatever is not valid is left for the caller to report."""
    data = {key: _relocated(value) for key, value in data.items()}
    version = data.get("version")
    if version in (1, 2):
        logger.warning("a config of version %s gets today's rewards; its own are no longer computed", version)
        data["version"] = VERSION
    elif isinstance(version, int) and version > VERSION:
        raise ValueError(f"config version {version} is from a later Limner; upgrade it")
    render = data.get("render")
    if isinstance(render, dict) and render.get("driver") == "playwright":
        logger.warning("the driver playwright is gone, so the default driver, pipe, is used")
        render["driver"] = "pipe"
    for task in _mappings_in(data.get("tasks")):
        if task.pop("reward_version", None) == 1:
            logger.warning("a task with `reward_version: 1` gets today's reward; its own is no longer computed")
        for term in _mappings_in(task.get("terms")):
            if isinstance(term.get("use"), str):
                term["use"] = _term_now(term)
    return data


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


def _mappings_in(section: object) -> list[dict[str, Any]]:
    return [entry for entry in section.values() if isinstance(entry, dict)] if isinstance(section, dict) else []


def _relocated(value: Any) -> Any:
    """A copy whose paths to the presets' files of another installation lead to this one's."""
    if isinstance(value, dict):
        return {key: _relocated(item) for key, item in value.items()}
    bundled = _BUNDLED_FILE.fullmatch(value) if isinstance(value, str) else None
    if not bundled:
        return value
    candidates = (folder / bundled[1].replace("\\", "/") for folder in _TASK_FOLDERS.iterdir())
    return next((str(path) for path in candidates if path.exists()), value)
