"""The run log: every scored sample, in a folder that many processes can write at once.

Each writer appends lines to a file of its own under `samples/`, so writers need no lock and a kill can tear only a
file's last line. Pictures are stored under their hash, and are whole before a line refers to them.
"""

import base64
import hashlib
import json
import logging
import os
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from limner.core import Sample, Score
from limner.errors import InputError, describe

logger = logging.getLogger("limner")

VERSION = 1


class Record(BaseModel):
    """One line of the log."""

    version: Literal[1] = 1
    id: str
    time: float
    """Seconds since 1970, when the sample was scored."""
    task: str
    sample: Sample
    score: Score
    picture: str | None = Field(default=None, pattern=r"^pictures/[0-9a-f]{2}/[0-9a-f]{32}\.png$")
    """The PNG's path inside the run folder."""
    embedder: str | None = None
    embedding: str | None = Field(default=None, repr=False)
    """Little-endian float16 values in base64."""

    def vector(self) -> NDArray[np.float32] | None:
        if self.embedding is None:
            return None
        return np.frombuffer(base64.b64decode(self.embedding), "<f2").astype(np.float32)


class RunWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._id = uuid.uuid4().hex[:12]
        self._lock = threading.Lock()
        try:
            (self._folder / "samples").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write a run log in {folder}: {error.strerror}") from None

    def write(
        self,
        task: str,
        sample: Sample,
        score: Score,
        png: bytes | None = None,
        embedding: NDArray[np.float32] | None = None,
        embedder: str | None = None,
    ) -> Record:
        record = Record(
            id=uuid.uuid4().hex[:20],
            time=time.time(),
            task=task,
            sample=sample.model_copy(update={"image": None}),
            score=score.model_copy(update={"png": None}),
            picture=self._store(png) if png else None,
            embedder=embedder,
            embedding=None if embedding is None else base64.b64encode(embedding.astype("<f2").tobytes()).decode(),
        )
        line = record.model_dump_json(exclude={"sample": {"image"}, "score": {"png"}}).encode() + b"\n"
        with self._lock:
            try:
                with (self._folder / "samples" / f"{self._id}-{os.getpid()}.jsonl").open("ab") as file:
                    file.write(line)
            except OSError:
                self._id = uuid.uuid4().hex[:12]  # Never append to a line that a full disk may have torn.
                raise
        return record

    def _store(self, png: bytes) -> str:
        digest = hashlib.sha256(png).hexdigest()[:32]
        name = f"pictures/{digest[:2]}/{digest}.png"
        path = self._folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
            draft.write_bytes(png)
            draft.replace(path)
        return name


def sample_files(folder: Path) -> list[Path]:
    if not (folder / "samples").is_dir():
        raise InputError(f"{folder} is not a run log: it has no samples folder")
    return sorted((folder / "samples").glob("*.jsonl"))


def read_lines(path: Path, offset: int = 0) -> Iterator[tuple[Record | None, int]]:
    """Each whole line from `offset` on, with the offset that follows it. A damaged line gives None and a warning."""
    with path.open("rb") as file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                return
            start, offset = offset, offset + len(line)
            yield _parse(line, f"{path}, byte {start}") if line.strip() else None, offset


def _parse(line: bytes, where: str) -> Record | None:
    try:
        return Record.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        if any(problem["loc"] == ("version",) for problem in error.errors()):
            found = json.loads(line)["version"]
            raise InputError(f"{where}: format version {found}, but this Limner reads {VERSION}; upgrade it") from None
        logger.warning("%s: skipping a damaged line (%s)", where, describe(error))
        return None


def read_run(folder: str | Path) -> list[Record]:
    """Every whole record of a run, oldest first."""
    records = (record for path in sample_files(Path(folder)) for record, _ in read_lines(path) if record)
    return sorted(records, key=lambda record: record.time)
