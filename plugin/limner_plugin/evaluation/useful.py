"""Writing the prompts that teach to a file, in the form that they came in."""

import base64
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from limner import InputError
from limner.core.errors import blaming
from limner.files.atomic import replacing, write_atomically
from limner.files.text import read_text
from limner_plugin.data.formats import read_records
from limner_plugin.data.rows import Row

logger = logging.getLogger("limner")


class UsefulFile:
    """A file with its source's ending gets the source's own rows. Otherwise it takes captions, or whole rows."""

    def __init__(self, path: Path, rows: Sequence[Row]) -> None:
        """Raises InputError if these rows cannot be written there, so that no reply is paid for in vain."""
        sources = {Path(row.where.rpartition(", ")[0]) for row in rows}
        self._path, self._suffix = path, path.suffix.lower()
        if path.is_dir() or any(path.resolve() == source.resolve() for source in sources):
            raise InputError(f"--useful {path}: name a new file, and not a folder or the prompts' own")
        source = sources.pop()
        is_one_file = not sources and source.is_file()
        self._source = source if is_one_file and source.suffix.lower() == self._suffix else None
        endings = [source.suffix.lower()] * is_one_file + [".jsonl"]
        endings += [".txt"] * all("caption" in row.label for row in rows)
        if self._suffix not in endings:
            raise InputError(f"--useful {path}: the name must end in {' or '.join(dict.fromkeys(endings))}")
        if self._source and source.resolve().parent != path.resolve().parent and any(row.images for row in rows):
            raise InputError(f"--useful {path}: put it beside {source}, where the paths of the rows' images start")

    def write(self, rows: Sequence[Row]) -> None:
        if self._path.exists():
            logger.warning("replacing %s", self._path)
        with blaming(f"cannot write {self._path}", OSError):
            if self._source:
                self._copy(self._source, {row.where for row in rows})
            else:
                lines = (row.label["caption"] if self._suffix == ".txt" else _whole(row) for row in rows)
                write_atomically(self._path, "".join(f"{line}\n" for line in lines))

    def _copy(self, source: Path, kept: set[str]) -> None:
        records = dict(read_records(source, skip=source))
        places = {int(where.rpartition(" ")[2]) - 1: where in kept for where in records}
        if self._suffix == ".parquet":
            from pyarrow import parquet

            with replacing(self._path) as draft:
                parquet.write_table(parquet.read_table(source).filter(list(places.values())), draft)
        elif next(iter(records)).rpartition(", ")[2].startswith("row"):
            listed = [record for where, record in records.items() if where in kept]
            write_atomically(self._path, json.dumps(listed, ensure_ascii=False, indent=1) + "\n")
        else:
            # What comes before the first row stays, and a row reaches to the next one.
            lines, is_kept = [], True
            for number, line in enumerate(read_text(source).rstrip("\n").split("\n")):
                if is_kept := places.get(number, is_kept):
                    lines.append(f"{line}\n")
            write_atomically(self._path, "".join(lines))


def _whole(row: Row) -> str:
    """As JSON. It names a picture to copy, and holds any other images, whose stored copies may not last."""
    if row.original:
        label = {field: value for field, value in row.label.items() if field in ("task", "medium")}
        return json.dumps({"image": str(row.original.absolute()), "label": label}, ensure_ascii=False)
    label = {field: value for field, value in row.label.items() if value not in map(str, row.images)}
    images = [
        f"data:image/{each.suffix[1:]};base64,{base64.b64encode(each.read_bytes()).decode()}" for each in row.images
    ]
    fields = {"prompt": row.chat(blocks=False), "label": label} | ({"images": images} if images else {})
    return json.dumps(fields, ensure_ascii=False)
