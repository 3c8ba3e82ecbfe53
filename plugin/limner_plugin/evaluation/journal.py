"""What an evaluation keeps in its run folder, so that the same command asks only for the replies that are missing."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from limner import InputError
from limner.files.atomic import write_atomically
from limner.runs.log import read_lines
from limner_plugin.generation import Reply

SETTINGS = "evaluation.json"
REPLIES = "replies.jsonl"


class StoredSettings(BaseModel):
    version: Literal[1] = 1
    settings: dict[str, Any]
    """All that decides which replies are asked for and what they earn, by the flag's name."""


class _StoredReply(BaseModel):
    version: Literal[1] = 1
    sample: str
    turn: int
    text: str
    truncated: bool


def read_settings(run: Path) -> dict[str, Any] | None:
    """None unless `limner eval` made the run."""
    return next((stored.settings for stored in read_lines(StoredSettings, run / SETTINGS)), None)


class Journal:
    def __init__(self, run: Path | None, settings: dict[str, Any]) -> None:
        """Raises InputError if the run holds anything but an evaluation with these settings."""
        self._path = run / REPLIES if run else None
        self._replies: dict[tuple[str, int], Reply] = {}
        if run is None:
            return
        stored = read_settings(run)
        if stored is None and any(run.glob("samples/*")):
            raise InputError(f"{run} already holds samples, which would be counted with these; choose another --run")
        if stored is None and (taken := [name for name in (SETTINGS, REPLIES) if (run / name).exists()]):
            raise InputError(f"{run / taken[0]} is not from `limner eval`, which would change it; choose another --run")
        self._replies = {
            (each.sample, each.turn): Reply(each.text, each.truncated)
            for each in read_lines(_StoredReply, run / REPLIES)
        }
        if stored and self._replies and stored != settings:
            changes = [
                f"{name} was {stored.get(name)}, and is now {value}"
                for name, value in settings.items()
                if stored.get(name) != value
            ]
            raise InputError(
                f"{run} holds an evaluation with other settings: {'; '.join(changes)}. Choose another --run"
            )
        write_atomically(run / SETTINGS, StoredSettings(settings=settings).model_dump_json() + "\n")

    def get(self, sample: str, turn: int) -> Reply | None:
        return self._replies.get((sample, turn))

    def add(self, sample: str, turn: int, reply: Reply) -> None:
        if self._path is None:
            return
        line = json.dumps(
            _StoredReply(sample=sample, turn=turn, text=reply.text, truncated=reply.truncated).model_dump()
        )
        with self._path.open("a+b") as file:
            is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            file.write(b"\n" * bool(is_torn) + line.encode() + b"\n")
