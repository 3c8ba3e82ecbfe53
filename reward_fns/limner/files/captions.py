"""Captions: in a request, and for a folder's drawings from a metadata file, a text file beside each, or their names."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from limner.core import printable
from limner.core.errors import InputError
from limner.files.names import captions_from_names
from limner.files.tables import read_csv
from limner.files.text import read_jsonl, read_text

logger = logging.getLogger("limner")

REQUEST = re.compile(
    # "Paint brushes in a jar" asks for brushes, so a verb that is also a noun needs an article or a number after it.
    r"(?:please )?(?:draw|illustrate|create|generate"
    r"|(?:paint|sketch|make)(?=:| (?:me|an?|the|some|\d+|one|two|three|four|five|six) ))"
    r"(?: me)?:? (?:an? (?:svg|picture|image|drawing|illustration) of )?",
    re.I,
)
_METADATA = re.compile(r"(?:metadata|captions)\.(?:jsonl|csv|tsv)", re.I)
_CAPTION_SUFFIXES = (".txt", ".caption")
_FILE_COLUMNS = ("file_name", "file name", "filename", "file", "path", "image", "name")
_CAPTION_COLUMNS = ("caption", "text", "prompt", "description", "title")


def without_request(text: str) -> str:
    """What a request such as "Draw me a fox." asks for. Any other text stays as it is."""
    return text[asks.end() :].rstrip(".") if (asks := REQUEST.match(text)) else text


def captions_of(folder: Path, drawings: Sequence[Path], others: Sequence[Path]) -> tuple[list[str], list[Path]]:
    """Each drawing's caption, empty if it has none, and those of the other files that hold no captions.

    Raises InputError.
    """
    present = {_key(name) for file in drawings for name in (file, file.with_suffix(""))}
    beside: dict[str, str] = {}
    listed: dict[str, str] = {}
    unused = []
    for file in others:
        if _METADATA.fullmatch(file.name):
            listed |= _captions_in(file, present)
        elif file.suffix.lower() in _CAPTION_SUFFIXES and (key := _key(file.with_suffix(""))) in present:
            lines = read_text(file, 1 << 20).strip().splitlines()  # Caption datasets give one to a line.
            beside[key] = " ".join(lines[0].split()) if lines else ""
        else:
            unused.append(file)

    def stated(file: Path) -> str:
        keys = _key(file), _key(file.with_suffix(""))
        return next((captions[key] for captions in (listed, beside) for key in keys if captions.get(key)), "")

    named = captions_from_names([file.relative_to(folder) for file in drawings])
    return [stated(file) or name for file, name in zip(drawings, named, strict=True)], unused


def _captions_in(table: Path, present: set[str]) -> dict[str, str]:
    is_jsonl = table.suffix.lower() == ".jsonl"
    captions = {}
    for number, row in read_jsonl(table) if is_jsonl else read_csv(table, _FILE_COLUMNS + _CAPTION_COLUMNS):
        file, caption = (
            next((row[key] for key in keys if row.get(key)), None) for keys in (_FILE_COLUMNS, _CAPTION_COLUMNS)
        )
        if not all(any(key in row for key in keys) for keys in (_FILE_COLUMNS, _CAPTION_COLUMNS)):
            raise InputError(f"{table}, line {number}: expected file_name and caption, not {', '.join(row)}")
        key = _key(table.parent / str(file).replace("\\", "/"))
        if key not in present:
            logger.warning("%s, line %d: there is no file %s", table, number, printable(file))
        elif caption:
            captions[key] = " ".join(str(caption).split())
    return captions


def _key(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()
