"""The records of a user's file or image folder, each with the words that name it in an error."""

import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from limner.core.errors import InputError
from limner.files.images import SUFFIXES
from limner.files.records import Records, json_records, jsonl_records, parquet_records
from limner.files.tables import SEPARATORS, header_line, read_csv
from limner.files.text import read_text

logger = logging.getLogger("limner")

PROMPT_COLUMNS = ("prompt", "messages", "conversations", "instruction", "question", "problem", "input", "text")
IMAGE_COLUMNS = ("images", "image", "image_refs", "file_name")
CAPTION_COLUMNS = ("caption", "captions", "description", "subject", "comment")
OTHER_NAMES = {
    "prompts": "prompt",
    "conversation": "conversations",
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
_PREPARED_COLUMNS = {"prompt", "label", "images", "data_source", "reward_model", "extra_info"}
_METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
_TEXT_TABLES = (".jsonl", ".ndjson", ".csv", ".tsv")
_SHARD = re.compile(r"-\d+-of-\d+")
_PICTURE_FIRST = re.compile(r"^\S+\.(?:jpe?g|png|webp|avif|jfif)(?:#\d+)?\s*[\t,;|]\s*(?:\d+\s*[\t,;|]\s*)?", re.I)


def read_records(path: Path, skip: Path, suffixes: tuple[str, ...] = SUFFIXES) -> Records:
    """Records with lower-case keys. Pictures under the folder `skip` are not part of an image folder."""
    if path.is_dir():
        return _folder(path, skip, suffixes)
    readers = {".jsonl": jsonl_records, ".ndjson": jsonl_records, ".json": _json, ".csv": _csv, ".tsv": _csv}
    readers |= {".parquet": parquet_records, ".txt": _text}
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: expected a folder of images, or a file ending in {', '.join(readers)}")
    return readers[path.suffix.lower()](path)


def is_prepared(path: Path) -> bool:
    """Whether Limner wrote this dataset. Its rows have no field of their own, and a label as JSON text."""
    try:
        row = next(read_records(path, skip=path))[1]
        return "task" in prepared_label(row) and without_image_paths(row).keys() <= _PREPARED_COLUMNS
    except (InputError, StopIteration, LookupError, TypeError, ValueError):
        return False


def is_table_of_pictures(path: Path) -> bool:
    """Whether its first row names a picture and has no words."""
    with suppress(InputError, StopIteration):
        columns = {OTHER_NAMES.get(name, name) for name, value in next(read_records(path, path))[1].items() if value}
        return bool(columns & {*IMAGE_COLUMNS}) and not columns & {*PROMPT_COLUMNS, *CAPTION_COLUMNS}
    return False


def prepared_label(row: dict[str, Any]) -> dict[str, Any]:
    return dict(json.loads(row["reward_model"]["ground_truth"] if "reward_model" in row else row["label"]))


def without_image_paths(row: dict[str, Any]) -> dict[str, Any]:
    """A row that was prepared for slime repeats its images' paths in `metadata`, for the run log."""
    is_ours = isinstance(metadata := row.get("metadata"), dict) and metadata.keys() == {"prompt_images"}
    return {name: value for name, value in row.items() if not (is_ours and name == "metadata")}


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


def _json(path: Path) -> Records:
    return json_records(path, _rows_in)


def _rows_in(data: dict[str, Any]) -> object:
    if isinstance(data.get("annotations"), list):  # COCO.
        rows = data["annotations"]
        return [{"caption": row["caption"]} if isinstance(row, dict) and "caption" in row else row for row in rows]
    lists = [(key, value) for key, value in data.items() if isinstance(value, list)]
    if len(lists) != 1 or {key.lower() for key in data} & {*PROMPT_COLUMNS, *IMAGE_COLUMNS, "caption"}:
        return data
    key, rows = lists[0]  # Such as {"rows": [...]} or {"captions": ["a red teapot"]}.
    are_captions = key.lower() in ("captions", "sentences")
    return [{"caption": row} if are_captions and isinstance(row, str) else row for row in rows]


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


def _folder(folder: Path, skip: Path, suffixes: tuple[str, ...]) -> Records:
    """The rows of the folder's metadata files or other tables, or else a row for each picture and its caption file."""
    files = [path for path in sorted(folder.rglob("*")) if _is_input(path, folder, skip)]
    pictures = [path for path in files if path.suffix.lower() in suffixes]
    tables = _tables(files, folder, bool(pictures))
    splits = [_split_of(table.relative_to(folder)) for table in tables]
    has_splits = len(tables) > 1 and len({SPLIT_NAMES.get(split or "train") for split in splits}) > 1
    for table, split in zip(tables, splits, strict=True):
        for where, record in read_records(table, skip):
            if isinstance(name := record.get("file_name"), str) and table.parent != folder:
                record["file_name"] = table.parent.absolute() / name
            yield where, ({"split": split} if has_splits and split else {}) | record
    if tables:
        return
    others = [path for path in files if path.suffix.lower() not in (*suffixes, ".txt", ".md")]
    if others and pictures:
        names = ", ".join(str(path.relative_to(folder)) for path in others[:20])
        logger.warning("%s: left out %d files that are not pictures of a known kind: %s", folder, len(others), names)
    for path in pictures:
        caption = path.with_suffix(".txt")
        prompt = read_text(caption, 1 << 20).strip() if caption.is_file() else None
        yield str(path), {"file_name": path.absolute(), "prompt": prompt}


def _is_input(path: Path, folder: Path, skip: Path) -> bool:
    """Whether it is a file that is neither hidden nor the loader's own output."""
    if not path.is_file() or any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts):
        return False
    is_dataset = path.resolve().parent == skip.parent and path.stem in ("train", "eval")
    return not is_dataset and skip not in path.resolve().parents


def _tables(files: list[Path], folder: Path, has_pictures: bool) -> list[Path]:
    """The files that list a folder's rows. Beside pictures, only a metadata file or a hub dataset's shards do."""
    if found := [path for path in files if path.name.lower() in _METADATA]:
        return [path for path in found if path.parent == folder][:1] or found
    tables = [path for path in files if _SHARD.search(path.stem) or not has_pictures]
    parquet = [path for path in tables if path.suffix.lower() == ".parquet"]
    return parquet or [path for path in tables if path.suffix.lower() in _TEXT_TABLES]


def _split_of(table: Path) -> str | None:
    """The split that a table's name or folder gives, as in `test-00000-of-00001.parquet` or `val/metadata.csv`."""
    words = re.findall("[a-z]+", str(table).lower())
    return next((word for word in reversed(words) if word in SPLIT_NAMES), None)
