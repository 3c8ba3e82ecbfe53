"""Replacing a file in one step, so that no reader sees half of it and a failed write leaves the old one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A temporary file to write, which becomes `path` if the block ends without an error. Folders are made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.touch(mode)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The same for an open file. On Linux it has no name until it is whole, so a kill leaves nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    except (AttributeError, OSError):
        with replacing(path, mode) as draft, draft.open("wb") as file:
            yield file
        return
    with os.fdopen(nameless, "wb") as file:
        yield file
        file.flush()
        with replacing(path, mode) as draft:
            draft.unlink()
            os.link(f"/proc/self/fd/{nameless}", draft, src_dir_fd=nameless, follow_symlinks=True)


def write_atomically(path: Path, content: bytes | str, mode: int = 0o666) -> None:
    """Text is written as UTF-8."""
    with replacing(path, mode) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
