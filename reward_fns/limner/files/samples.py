"""The PATH arguments of `render` and `score`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from limner.core import Sample
from limner.core.errors import InputError, describe
from limner.files.text import read_jsonl, read_text

REPLIES = (".js", ".md", ".txt")
MAX_REPLY_BYTES = 16 << 20


def read_samples(paths: Sequence[Path]) -> list[Sample]:
    """Every sample in the files and folders, in order."""
    return [sample for _, sample in read_located(paths)]


def read_located(paths: Sequence[Path]) -> list[tuple[str, Sample]]:
    """The same, each with its file and line for messages."""
    found = []
    for path in paths:
        samples = list(_read(path))
        if not samples:
            raise InputError(f"{path}: no samples; expected {', '.join(REPLIES)} files or .jsonl rows")
        found += samples
    return found


def _read(path: Path) -> Iterator[tuple[str, Sample]]:
    suffix = path.suffix.lower()
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if child.suffix.lower() in REPLIES and child.is_file() and not child.name.startswith("."):
                yield from _read(child)
    elif not path.exists():
        raise InputError(f"{path}: no such file or folder")
    elif suffix in REPLIES:
        yield str(path), Sample(name=path.stem, completion=read_text(path, MAX_REPLY_BYTES))
    elif suffix in (".jsonl", ".ndjson"):
        for number, row in read_jsonl(path):
            where = f"{path}, line {number}"
            if "completion" not in row:
                raise InputError(f"{where}: no `completion`; the row has {', '.join(row) or 'no keys'}")
            fields = {key: row[key] for key in ("prompt", "label", "step", "truncated") if row.get(key) is not None}
            fields |= {key: str(row[key]) for key in ("name", "group") if row.get(key) not in (None, "")}
            try:
                yield where, Sample(**{"name": f"{path.stem}-{number}", "completion": row["completion"]} | fields)
            except ValidationError as error:
                raise InputError(f"{where}: {describe(error)}") from None
    else:
        raise InputError(f"{path}: expected {', '.join(REPLIES)}, .jsonl or a folder")
