"""Reading a folder of examples: SVG files, sketches or pictures, each with a caption."""

import logging
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from limner.core import Medium, Rejected, printable
from limner.core.errors import InputError
from limner.files import images
from limner.files.tables import read_csv
from limner.files.text import read_jsonl, read_text
from limner.media import medium_of_suffix, source_suffixes

from ..claims import claims_of
from ..source import SourceFacts, facts_of
from ..split import held_out

logger = logging.getLogger("limner")

MAX_FILES = 5000
MIN_EXAMPLES = 3
_METADATA = re.compile(r"(?:metadata|captions)\.(?:jsonl|csv|tsv)", re.I)
_FILE_COLUMNS = ("file_name", "file name", "filename", "file", "path", "image", "name")
_CAPTION_COLUMNS = ("caption", "text", "prompt", "description", "title")
_WORD = re.compile(r"\d+(?:x\d+|px|dp|pt|x)?(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[^\W_][^\W\d_A-Z]*")
_NOT_A_SUBJECT = re.compile(r"ic|ico|icon|svg|outlined?|filled|regular|\d+(?:x\d+|px|dp|pt|x)|\d{2,}")


@dataclass(frozen=True)
class Example:
    path: Path
    caption: str
    medium: Medium | None = None
    """None for a picture."""
    source: str = ""
    facts: SourceFacts | None = None
    """For SVG."""


def read_examples(folder: Path) -> tuple[Example, ...]:
    """Raises InputError. A file that cannot be used gets a warning with the cause, and is left out."""
    folder = folder.expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of examples")
    files = [folder / name for name in images.list_files(folder, None)]
    if len(files) > MAX_FILES:
        raise InputError(f"{folder}: more than the limit of {MAX_FILES:,} files")
    return _read(folder, tuple((file, file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=4)
def _read(folder: Path, files: tuple[tuple[Path, int], ...]) -> tuple[Example, ...]:
    tables = [file for file, _ in files if _METADATA.fullmatch(file.name)]
    present = {_key(name) for file, _ in files for name in (file, file.with_suffix(""))}
    captions = {key: caption for table in tables for key, caption in _captions_in(table, present).items()}
    found = []
    for file in (file for file, _ in files if file not in tables):
        try:
            named = captions.get(_key(file)) or captions.get(_key(file.with_suffix("")))
            found.append(_example(file, named or caption_from_name(file.stem)))
        except InputError as error:
            logger.warning("%s; it is left out", printable(error))
        except (Rejected, ValueError) as error:
            logger.warning("%s: %s; it is left out", printable(file), printable(error))
    with_source = {example.path.with_suffix("") for example in found if example.medium}
    found = [example for example in found if example.medium or example.path.with_suffix("") not in with_source]
    if len(found) < MIN_EXAMPLES:
        raise InputError(f"{folder}: {len(found)} usable examples, and a style needs {MIN_EXAMPLES} or more")
    return tuple(found)


def caption_from_name(stem: str) -> str:
    """`ic_arrow-left_24px` and `ArrowLeft` both give "arrow left"."""
    words = [word.lower() for word in _WORD.findall(unicodedata.normalize("NFC", stem))]
    return " ".join(word for word in words if not _NOT_A_SUBJECT.fullmatch(word))


def training_examples(folder: Path) -> list[Example]:
    """Neither the reward nor the warm start sees the others."""
    examples = read_examples(folder)
    held = held_out(example.caption for example in examples)
    return [example for example in examples if example.caption not in held]


def _example(file: Path, caption: str) -> Example:
    suffix = file.suffix.lower()
    if suffix not in (*source_suffixes(), *images.SUFFIXES):
        raise ValueError(f"expected {', '.join(source_suffixes())} or a picture")
    if not re.search(r"[^\W\d]", caption):
        raise ValueError("its name gives no caption, so list it in a metadata.csv with file_name and caption")
    claims_of({"caption": caption})
    medium = medium_of_suffix(suffix)
    if medium is None:
        images.read_image(file, 1)
        return Example(file, caption)
    source = medium.clean_source(medium.extract(read_text(file, 1 << 20))).strip()
    facts = facts_of(source) if medium.name == "svg" else None
    if facts and not facts.shapes:
        raise ValueError("it has no shapes")
    return Example(file, caption, medium, source, facts)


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
