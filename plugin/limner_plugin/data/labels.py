"""The labels of a user's rows, for `limner audit`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from limner import Config, InputError
from limner.config.naming import task_name
from limner.core import Label
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader, Source


@contextmanager
def read_labels(config: Config, source: str, task: str | None) -> Iterator[tuple[str, list[Label]]]:
    """The rows' task and their labels. The pictures that labels name last until the block ends."""
    with tempfile.TemporaryDirectory() as scratch:
        rows = Loader(config, ImageStore(Path(scratch), None)).all_rows(Source(source=source, task=task))
        name = task_name(task or rows[0].label["task"]) if rows else ""
        if not (labels := [row.label for row in rows if row.label["task"] == name]):
            raise InputError(f"{source}: no rows" + (f" of the task {name}" if name else ""))
        yield name, list(labels)
