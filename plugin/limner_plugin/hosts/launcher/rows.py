"""What the loader hands a host to make its dataset from, and the file formats that hosts read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from limner.core import Split
from limner.files.atomic import write_atomically
from limner.files.text import read_jsonl

if TYPE_CHECKING:
    from datasets import Dataset

Record = dict[str, Any]
"""One row as a host reads it. Its `images` are a list of paths."""


@dataclass(frozen=True)
class CheckedRow:
    """A row, with its prompt in each form that some host wants."""

    messages: list[dict[str, Any]]
    """Chat messages of plain text, with an `<image>` marker for each image."""
    content_blocks: list[dict[str, Any]]
    """Chat messages with text and image blocks if the policy takes images, else the same as `messages`."""
    render: Callable[[], str]
    """Gives the prompt after the policy's chat template, with thinking off."""
    label: dict[str, Any]
    images: list[str]
    split: Split
    index: int


@dataclass(frozen=True)
class DatasetFacts:
    """What decides the flags with which a host reads a dataset."""

    train: Path
    held_out: Path | None
    max_images: int
    """The most images in one prompt."""
    vision: bool
    """Whether the policy takes images, even if these rows have none."""
    separated: bool
    """Whether the rows are in an order that keeps those with images in steps of their own."""
    template_options: dict[str, bool]
    """The chat template's keywords that turn thinking off."""


def load_dataset(path: Path) -> "Dataset":
    from datasets import Dataset
    from pyarrow import parquet

    if path.suffix == ".parquet":
        return Dataset(parquet.read_table(path))
    return Dataset.from_list([row for _, row in read_jsonl(path)])


def write_dataset(records: Sequence[Record], path: Path) -> None:
    """Write Parquet or JSON lines, as the path's suffix says."""
    write_atomically(path, _parquet(records) if path.suffix == ".parquet" else _json_lines(records))


def _parquet(records: Sequence[Record]) -> bytes:
    import datasets
    import pyarrow
    from pyarrow import parquet

    features = datasets.Dataset.from_list(list(records)).features
    if any(record["images"] for record in records):
        features["images"] = datasets.Sequence(datasets.Image())
    else:
        del features["images"]
    columns = {name: [record[name] for record in records] for name in features}
    buffer = pyarrow.BufferOutputStream()
    parquet.write_table(datasets.Dataset.from_dict(columns, features).data.table, buffer)
    return bytes(buffer.getvalue())


def _json_lines(records: Sequence[Record]) -> bytes:
    lines = [json.dumps(record) + "\n" for record in records]
    # Arrow takes a column's type from the start of a file, and fails later if it saw only empty lists there.
    first = next((index for index, record in enumerate(records) if record["images"]), 0)
    if sum(map(len, lines[:first])) > 100_000:
        lines.insert(0, lines.pop(first))
    return "".join(lines).encode()
