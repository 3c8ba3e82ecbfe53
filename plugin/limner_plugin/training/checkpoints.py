"""Finding the checkpoint that each host would resume from."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from limner_plugin.data.export import HostName


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    step: int
    """Steps taken when it was saved."""


def latest_checkpoint(host: HostName, folder: Path) -> Checkpoint | None:
    """The newest whole checkpoint in the folder. Each host writes the file that is read here after the weights."""
    if host == "trl":
        found = [_trl(path) for path in folder.glob("checkpoint-*")]
        return max(filter(None, found), key=lambda checkpoint: checkpoint.step, default=None)
    marker = folder / ("_actor/latest" if host == "openrlhf" else "latest_checkpointed_iteration.txt")
    number = re.search(r"\d+$", tag := marker.read_text().strip()) if marker.is_file() else None
    if not number:
        return None
    if host == "openrlhf":
        checkpoint = Checkpoint(marker.with_name(tag), int(number[0]))
    else:
        checkpoint = Checkpoint(folder / f"iter_{int(number[0]):07d}", int(number[0]) + 1)  # slime counts from 0.
    return checkpoint if checkpoint.path.is_dir() else None


def _trl(path: Path) -> Checkpoint | None:
    try:
        return Checkpoint(path, json.loads((path / "trainer_state.json").read_text())["global_step"])
    except (OSError, ValueError, KeyError):
        return None
