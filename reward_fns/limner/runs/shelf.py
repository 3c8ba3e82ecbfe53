"""What a reward works out once and must then keep to, such as the questions that a judge wrote for a caption."""

import asyncio
import hashlib
import json
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from limner.core.errors import blaming
from limner.files.atomic import write_atomically


class _Entry(BaseModel):
    version: Literal[1] = 1
    key: str
    value: Any


@dataclass(frozen=True)
class Shelf:
    """One JSON file for each key, in a run's folder. If processes make a value at once, all use the first one."""

    run: Path | None = None
    earlier_run: Path | None = None
    """A run that is being scored again. It is read, and never written."""

    async def get(self, kind: str, key: str, make: Callable[[], Awaitable[Any]]) -> Any:
        name = Path(kind, f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}.json")
        known = next((run / name for run in (self.run, self.earlier_run) if run and (run / name).exists()), None)
        value = _read(known) if known else await make()
        return await asyncio.to_thread(_first, self.run / name, key, value) if self.run else value


def _first(file: Path, key: str, value: Any) -> Any:
    if not file.exists():
        draft = file.with_name(f".{uuid.uuid4().hex}.tmp")
        write_atomically(draft, json.dumps(_Entry(key=key, value=value).model_dump(), indent=1))
        with suppress(FileExistsError):
            file.hardlink_to(draft)
        draft.unlink()
    return _read(file)


def _read(file: Path) -> Any:
    with blaming(file, ValueError):
        return _Entry.model_validate(json.loads(file.read_bytes())).value
