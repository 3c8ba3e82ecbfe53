"""Pictures that a label refers to."""

import base64
import binascii
import logging
import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from limner.core import Label, Picture, Rows, printable
from limner.core.errors import InputError
from limner.core.rows import T

logger = logging.getLogger("limner")


class UnusablePicture(InputError, ValueError):
    """It is blank, damaged, or an SVG that cannot be drawn. A folder's other pictures can do without it."""

    def __init__(self, source: Path | bytes, cause: str) -> None:
        super().__init__(f"{source if isinstance(source, Path) else 'the picture'}: {cause}")
        self.cause = cause

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        return InputError, (str(self),)


@cache
def leave_out(why: str) -> None:
    """Each warning is given once, however many parts of a task meet the file."""
    logger.warning("%s; it is left out", printable(why))


def is_held_out(name: Path) -> bool:
    """A tenth are, by name, so that adding pictures never moves one between the splits."""
    return zlib.crc32(bytes(name)) % 10 == 0


def exports_among(files: Iterable[Path]) -> set[Path]:
    """The pictures that lie beside an SVG file of the same name, and so show nothing new."""
    files = list(files)
    drawn = {file.with_suffix("") for file in files if is_svg(file)}
    return {file for file in files if not is_svg(file) and file.with_suffix("") in drawn}


class PictureRows(Rows[T]):
    """Rows whose picture is also their answer. `prompt_for` gets it with its transparency, or as an SVG file."""

    def reply_for(self, label: Label) -> str | None:
        """A good reply for a warm start, if the picture came as source."""
        return None

    def has_replies(self, folders: Sequence[Path]) -> bool:
        """Whether `reply_for` may give any, for the task's own pictures or those in these folders."""
        return False

    def files_for(self, label: Label, source: str) -> Sequence[str]:
        """Ways to fit a cleaned reply to its picture. `generate` saves the one that scores best."""
        return [source]

    def png_of(self, picture: Picture) -> bytes:
        """A drawing as `generate` saves it, with its own proportions and transparency."""
        return picture.png


def is_svg(source: object) -> bool:
    if isinstance(source, Path):
        return source.suffix.lower() == ".svg"
    return isinstance(source, bytes) and source[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def locate(reference: object, folder: Path | None) -> Path | bytes:
    """A data URL's bytes, or the path of a local file, which must lie in `folder` if one is given.

    Labels may come over HTTP, so nothing is ever downloaded. Raises ValueError.
    """
    if not isinstance(reference, str) or not reference.strip():
        raise ValueError("expected a picture's path or a data: URL")
    if data := re.match(r"data:[\w/.+-]*;base64,", reference):
        try:
            return base64.b64decode(reference[data.end() :])
        except binascii.Error:
            raise ValueError("the data: URL is not valid base64") from None
    if re.match(r"[A-Za-z][\w+.-]*://", reference):
        raise ValueError("addresses are not fetched: give a local path or a data: URL")
    try:
        root = folder.expanduser().resolve() if folder else Path.cwd()
        path = root / reference.strip()
        # Checked by name, so that links which the owner put in the folder work.
        if folder and (".." in path.parts or not (path.is_relative_to(root) or path.resolve().is_relative_to(root))):
            raise ValueError(f"{reference} is outside {folder}")
        if not path.is_file():
            raise ValueError(f"{path}: no such file")
    except OSError as error:
        raise ValueError(f"{reference[:80]}: {error.strerror}") from None
    return path
