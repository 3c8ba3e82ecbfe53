"""The rows of a CSV, JSON or Parquet file, each with the words that name it in an error. Keys are in lower case."""

import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from limner.core.errors import InputError
from limner.files.tables import read_csv
from limner.files.text import read_jsonl, read_text

Records = Iterator[tuple[str, dict[str, Any]]]

CSV_SUFFIXES = (".csv", ".tsv", ".txt")


def read_table(path: Path, expect: Collection[str]) -> Records:
    """`expect` lists the column names that are known, as for `read_csv`."""
    suffix = path.suffix.lower()
    if suffix in CSV_SUFFIXES:
        return ((f"{path}, line {number}", row) for number, row in read_csv(path, expect))
    readers = {".jsonl": jsonl_records, ".ndjson": jsonl_records, ".parquet": parquet_records}
    if suffix == ".json":
        return json_records(path, _only_list)
    if suffix not in readers:
        raise InputError(f"{path}: expected a file ending in {', '.join([*CSV_SUFFIXES, '.json', *readers])}")
    return readers[suffix](path)


def numbered(rows: list[Any], name: str) -> Records:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | str):
            raise InputError(f"{name}, row {number}: expected an object, not {type(row).__name__}")
        fields = {"prompt": row} if isinstance(row, str) else row
        yield f"{name}, row {number}", {str(key).strip().lower(): value for key, value in fields.items()}


def jsonl_records(path: Path) -> Records:
    return ((f"{path}, line {number}", row) for number, row in read_jsonl(path))


def json_records(path: Path, rows_in: Callable[[dict[str, Any]], object]) -> Records:
    """A list of rows, JSON lines, or an object in which `rows_in` finds the rows."""
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return jsonl_records(path)
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    data = rows_in(data) if isinstance(data, dict) else data
    return numbered(data if isinstance(data, list) else [data], str(path))


def _only_list(data: dict[str, Any]) -> object:
    lists = [value for value in data.values() if isinstance(value, list)]
    return lists[0] if len(lists) == 1 else data


def parquet_records(path: Path) -> Records:
    import pyarrow
    from pyarrow import parquet

    try:
        rows = (row for batch in parquet.ParquetFile(path).iter_batches(64) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield f"{path}, row {number}", {key.strip().lower(): value for key, value in row.items()}
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error})") from None
