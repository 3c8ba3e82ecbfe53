"""Quantised weights kept on disk, so that they are worked out once for each user and not once for each process."""

import contextlib
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path

import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from limner.files.atomic import replacing

Weights = dict[str, torch.Tensor]

FOLDER = "int8-v1"
"""Its number must change whenever the same checkpoint would give other weights."""


def cached_weights(fingerprint: str | None, make: Callable[[], Weights]) -> Weights:
    """What `make` returns. `fingerprint` changes whenever the checkpoint does, and None turns the cache off.

    A cache that is damaged, or cannot be read or written, only costs time.
    """
    if fingerprint is None:
        return make()
    # Rounding may differ between versions and processors, and a home folder may be shared between machines.
    key = ascii((fingerprint, str(torch.__version__), torch.backends.cpu.get_cpu_capability()))
    path = user_cache_path("limner") / FOLDER / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
    if weights := _read(path):
        return weights
    weights = make()
    with contextlib.suppress(OSError, SafetensorError), replacing(path) as draft:
        save_file(weights, draft, {"checksum": _checksum(weights)})
    return weights


def _read(path: Path) -> Weights | None:
    with contextlib.suppress(OSError, SafetensorError, RuntimeError, TypeError), safe_open(path, "pt") as file:
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if (file.metadata() or {}).get("checksum") == _checksum(weights):
            return weights
    return None


def _checksum(weights: Weights) -> str:
    total = 0
    for name, weight in sorted(weights.items()):
        total = zlib.crc32(f"{name} {weight.dtype} {list(weight.shape)}".encode(), total)
        total = zlib.crc32(weight.numpy().data, total)
    return f"{total:08x}"
