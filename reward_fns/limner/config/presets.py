"""Reading a config file or a preset into plain data."""

from pathlib import Path
from typing import Any

from limner.config.layers import anchored, merged
from limner.core import RewardVersion
from limner.core.errors import InputError
from limner.files.text import read_yaml

PRESETS = Path(__file__).parent.parent / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def read_config(source: str | Path, version: RewardVersion | None = None) -> dict[str, Any]:
    """A file laid over its preset, or a preset by name. `version` applies if the file states none."""
    name = str(source)
    if version == 1 and f"{name}-v1" in preset_names():
        name = f"{name}-v1"
    path = PRESETS / f"{name}.yaml" if name in preset_names() else Path(source)
    if not path.is_file():
        raise InputError(f"{source}: no such file or preset; the presets are {', '.join(preset_names())}")
    data: dict[str, Any] = anchored(read_yaml(path), path.resolve().parent)
    if version:
        data.setdefault("version", version)
    base = data.pop("preset", None)
    if base is not None and base not in preset_names():
        raise InputError(f"{source}: unknown preset {base!r}; the presets are {', '.join(preset_names())}")
    return merged(read_config(base, data.get("version")), data) if base else data
