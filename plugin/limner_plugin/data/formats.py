"""The records of a user's file or image folder, each with the words that name it in an error."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from limner.core.errors import InputError
from limner.files.images import SUFFIXES
from limner.files.tables import SEPARATORS, header_line, read_csv
from limner.files.text import read_jsonl, read_text

Records = Iterator[tuple[str, dict[str, Any]]]

PROMPT_COLUMNS = ("prompt", "messages", "instruction", "question", "problem", "input", "text")
IMAGE_COLUMNS = ("images", "image", "image_refs", "file_name")
CAPTION_COLUMNS = ("caption", "captions", "description", "subject", "comment")
OTHER_NAMES = {
    "prompts": "prompt",
    "texts": "text",
    "descriptions": "description",
    "subjects": "subject",
    "sentence": "caption",
    "sentences": "captions",
}
"""Columns that mean the same as one of those."""
SPLIT_NAMES = {"train": False, "training": False} | dict.fromkeys(
    ["eval", "test", "val", "valid", "validation", "dev"], True
)
"""Whether the rows of each split are held out."""

_KNOWN_COLUMNS = (*PROMPT_COLUMNS, *IMAGE_COLUMNS, *CAPTION_COLUMNS, *OTHER_NAMES, "label", "task")
_METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
_PICTURE_FIRST = re.compile(r"^\S+\.(?:jpe?g|png|webp)(?:#\d+)?\s*[\t,;|]\s*(?:\d+\s*[\t,;|]\s*)?", re.I)


def read_records(path: Path, skip: Path) -> Records:
    """Records with lower-case keys. Pictures under the folder `skip` are not part of an image folder."""
    if path.is_dir():
        return _folder(path, skip)
    readers = {".jsonl": _jsonl, ".ndjson": _jsonl, ".json": _json, ".csv": _csv, ".tsv": _csv, ".parquet": _parquet}
    readers[".txt"] = _text
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: expected a folder of images, or a file ending in {', '.join(readers)}")
    return readers[path.suffix.lower()](path)


def numbered(rows: list[Any], name: str) -> Records:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | str):
            raise InputError(f"{name}, row {number}: expected an object, not {type(row).__name__}")
        fields = {"prompt": row} if isinstance(row, str) else row
        yield f"{name}, row {number}", {str(key).strip().lower(): value for key, value in fields.items()}


def _text(path: Path) -> Records:
    """One caption a line, or a table. Headings, comments, bullets and the names of pictures are left out."""
    lines = read_text(path).split("\n")
    header = header_line(lines[:3], _KNOWN_COLUMNS)
    is_table = header is not None and set(lines[header]) & set(SEPARATORS)
    if is_table and not any(map(_PICTURE_FIRST.match, lines[:5])):
        yield from _csv(path)
        return
    start = header + 1 if header is not None and is_table else 0
    for number, line in enumerate(lines[start:], start + 1):
        line = _PICTURE_FIRST.sub("", line)
        line = re.sub(r"^(?:[-*\u2022]|[0-9]+[.)])\s+", "", line.strip("\ufeff\x1a").strip())
        if quoted := re.fullmatch(r'["\u201c]([^"]*)["\u201d],?', line):
            line = quoted[1].strip()
        is_heading = line.lower().rstrip(":") in (*CAPTION_COLUMNS, "prompt", "prompts")
        if line and not is_heading and not line.startswith(("#", "```")):
            yield f"{path}, line {number}", {"caption": line}


def _jsonl(path: Path) -> Records:
    return ((f"{path}, line {number}", row) for number, row in read_jsonl(path))


def _json(path: Path) -> Records:
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return _jsonl(path)
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    if isinstance(data, dict) and isinstance(data.get("annotations"), list):  # COCO.
        data = [
            {"caption": row["caption"]} if isinstance(row, dict) and "caption" in row else row
            for row in data["annotations"]
        ]
    if isinstance(data, dict) and not {key.lower() for key in data} & {*PROMPT_COLUMNS, *IMAGE_COLUMNS, "caption"}:
        lists = [(key, value) for key, value in data.items() if isinstance(value, list)]
        if len(lists) == 1:  # Such as {"rows": [...]} or {"captions": ["a red teapot"]}.
            key, rows = lists[0]
            data = [
                {"caption": row} if key.lower() in ("captions", "sentences") and isinstance(row, str) else row
                for row in rows
            ]
    return numbered(data if isinstance(data, list) else [data], str(path))


def _csv(path: Path) -> Records:
    for number, row in read_csv(path, expect=_KNOWN_COLUMNS):
        yield f"{path}, line {number}", {key.replace(" ", "_"): _cell(key, text) for key, text in row.items() if text}


def _cell(column: str, text: str) -> object:
    """A cell's JSON list or object, if it holds one."""
    # A prompt may well look like JSON. Only a list of chat messages is taken as such.
    if re.match(r'\[\s*\{.*"role"' if column in PROMPT_COLUMNS else r"[\[{]", text, re.DOTALL):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _parquet(path: Path) -> Records:
    import pyarrow
    from pyarrow import parquet

    try:
        rows = (row for batch in parquet.ParquetFile(path).iter_batches(64) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield f"{path}, row {number}", {key.strip().lower(): value for key, value in row.items()}
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error})") from None


def _folder(folder: Path, skip: Path) -> Records:
    """The rows of the metadata files in the folder or its splits, else a row for each picture and its caption file."""
    found = [
        path for depth in ("*", "*/*", "*/*/*") for path in sorted(folder.glob(depth)) if path.name.lower() in _METADATA
    ]
    tables = found[:1] if found and found[0].parent == folder else found
    has_splits = any(SPLIT_NAMES.get(table.parent.name.lower()) for table in tables) and len(tables) > 1
    for table in tables:
        split = {"split": table.parent.name} if has_splits and table.parent.name.lower() in SPLIT_NAMES else {}
        for where, record in read_records(table, skip):
            name = record.get("file_name")
            yield (
                where,
                split
                | record
                | (
                    {"file_name": table.parent.absolute() / name}
                    if isinstance(name, str) and table.parent != folder
                    else {}
                ),
            )
    if tables:
        return
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not hidden and skip not in path.resolve().parents:
            caption = path.with_suffix(".txt")
            prompt = read_text(caption, 1 << 20).strip() if caption.is_file() else None
            yield str(path), {"file_name": path.absolute(), "prompt": prompt}
