"""Completing a saved model from the one that it started as."""

import json
from pathlib import Path

from limner.files.atomic import replacing, write_atomically

_INDEX = "model.safetensors.index.json"
_UNTRAINED = "model-untrained.safetensors"


def add_missing_tensors(model: Path, base: Path) -> None:
    files = {name: path.name for name, path in _tensors_in(model).items() if path.name != _UNTRAINED}
    missing = {name: path for name, path in _tensors_in(base).items() if name not in files}
    if not (files and missing):
        return
    from safetensors import safe_open
    from safetensors.torch import save_file

    tensors = {}
    for name, path in missing.items():
        with safe_open(path, "pt") as file:
            tensors[name] = file.get_tensor(name)
    with replacing(model / _UNTRAINED) as draft:
        save_file(tensors, draft, {"format": "pt"})
    if (model / "model.safetensors").exists():  # transformers would read this file alone, and not the index.
        (model / "model.safetensors").rename(model / "model-trained.safetensors")
        files = dict.fromkeys(files, "model-trained.safetensors")
    files |= dict.fromkeys(missing, _UNTRAINED)
    size = sum((model / name).stat().st_size for name in set(files.values()))
    write_atomically(model / _INDEX, json.dumps({"metadata": {"total_size": size}, "weight_map": files}, indent=2))


def _tensors_in(folder: Path) -> dict[str, Path]:
    from safetensors import safe_open

    found: dict[str, Path] = {}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "numpy") as file:
            found |= dict.fromkeys(file.keys(), path)
    return found
