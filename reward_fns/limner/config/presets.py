"""Reading a config file or a preset into plain data."""

from pathlib import Path
from typing import Any

from limner.config.layers import anchored, merged
from limner.config.migration import migrated, preset_now
from limner.core.errors import InputError
from limner.files.text import read_yaml

TASK_FOLDERS = Path(__file__).parents[1] / "tasks"


def presets() -> dict[str, Path]:
    """The file of each preset. They are kept in their tasks' folders."""
    return dict(sorted((path.stem, path) for path in TASK_FOLDERS.glob("*/presets/*.yaml")))


def read_config(source: str | Path) -> dict[str, Any]:
    """A file laid over its preset, or a preset by name."""
    known = presets()
    path = known.get(preset_now(str(source), known), Path(source))
    if not path.is_file():
        raise InputError(f"{source}: no such file or preset; the presets are {', '.join(known)}")
    data = migrated(anchored(read_yaml(path), path.resolve().parent), import_own_tasks=True)
    base = data.pop("preset", None)
    if base is None:
        return data
    base = preset_now(str(base), known)
    if base not in known:
        raise InputError(f"{source}: unknown preset {base!r}; the presets are {', '.join(known)}")
    return merged(read_config(base), data)
