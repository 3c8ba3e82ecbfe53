"""Samples from the files and folders that a command is given."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import ValidationError

from limner.core import Label, Medium, Purpose, Sample
from limner.core.errors import InputError, blaming
from limner.files import images
from limner.files.text import read_jsonl, read_text
from limner.media import medium_of_suffix, source_suffixes
from limner.pipeline.pipeline import Pipeline

logger = logging.getLogger("limner")

ROWS = (".jsonl", ".ndjson")
MAX_REPLY_BYTES = 16 << 20

_ROW_FIELDS = ("prompt", "label", "step", "truncated", "first_step")


class Input(NamedTuple):
    sample: Sample
    where: str
    """The file and line, for messages."""
    medium: Medium | None = None
    """The medium that the file's suffix names."""
    in_folder: bool = False


def read_inputs(paths: Sequence[Path]) -> list[Input]:
    """Every sample in the files and folders, in order. A folder's pictures count only if it holds no replies."""
    found = []
    for path in paths:
        if not (inputs := list(_read(path))):
            raise InputError(f"{path}: no samples; expected {', '.join(_replies())} files, pictures or .jsonl rows")
        found += inputs
    return found


def labelled(pipeline: Pipeline, inputs: Sequence[Input], defaults: Callable[[Label], Label]) -> Iterator[Sample]:
    """Each sample with the defaults for its label under that label. Raises InputError if it does not suit its task.

    A folder's files in a medium that the task cannot draw are passed over, unless there is nothing else.
    """
    passed_over = []
    for found in inputs:
        label = {**defaults(found.sample.label), **found.sample.label}
        sample = in_own_medium(pipeline, found.sample.model_copy(update={"label": label}), found)
        with blaming(found.where, InputError):
            name = pipeline.task_of(sample.model_copy(update={"name": ""}))
        medium = pipeline.task(name)[0].medium_for(sample.label)
        if not (medium and found.medium and medium.suffix != found.medium.suffix):
            yield sample
            continue
        passed_over.append(f"{found.where}: the task {name} draws {medium.suffix} files")
        if not found.in_folder or len(passed_over) == len(inputs):
            raise InputError(f"{passed_over[-1]}; give --caption or another --task")
    for message in passed_over:
        logger.warning("%s, so this one is left out", message)


def in_own_medium(pipeline: Pipeline, sample: Sample, found: Input) -> Sample:
    """A source file is drawn in the medium that its suffix names, if its task offers a choice."""
    if found.medium is None:
        return sample
    label = sample.label | {"medium": found.medium.name}
    try:
        task = pipeline.task(sample.label.get("task", pipeline.config.task))[0]
        usual, named = task.medium_for(sample.label), task.medium_for(label)
    except (InputError, ValueError):
        return sample  # Checking the label reports it.
    changes = usual and usual.suffix != found.medium.suffix and named and named.name == found.medium.name
    return sample.model_copy(update={"label": label}) if changes else sample


def _replies() -> tuple[str, ...]:
    return (*source_suffixes(), ".md", ".txt")


def _read(path: Path) -> Iterator[Input]:
    suffix = path.suffix.lower()
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith(".")]
        replies = [file for file in files if file.suffix.lower() in _replies()]
        for file in replies or [file for file in files if file.suffix.lower() in images.SUFFIXES]:
            yield from (found._replace(in_folder=True) for found in _read(file))
    elif not path.exists():
        raise InputError(f"{path}: no such file or folder")
    elif suffix in _replies():
        yield Input(
            Sample(name=path.stem, completion=read_text(path, MAX_REPLY_BYTES)), str(path), medium_of_suffix(suffix)
        )
    elif suffix in images.SUFFIXES:
        images.read_image(path, 1)  # Refuses a damaged file by its name, before any scoring.
        yield Input(Sample(name=path.stem, completion="", picture=path.read_bytes()), str(path))
    elif suffix in ROWS:
        yield from _rows(path)
    else:
        raise InputError(f"{path}: expected {', '.join(_replies())}, .jsonl, a picture or a folder")


def _rows(path: Path) -> Iterator[Input]:
    for number, row in read_jsonl(path):
        where = f"{path}, line {number}"
        if "completion" not in row:
            raise InputError(f"{where}: no `completion`; the row has {', '.join(row) or 'no keys'}")
        fields = {key: row[key] for key in _ROW_FIELDS if row.get(key) is not None}
        fields |= {key: str(row[key]) for key in ("name", "group", "launch") if row.get(key) not in (None, "")}
        if row.get("purpose") in get_args(Purpose):  # Any other value is a column of the user's own.
            fields["purpose"] = row["purpose"]
        with blaming(where, ValidationError):
            yield Input(Sample(**{"name": f"{path.stem}-{number}", "completion": row["completion"]} | fields), where)
