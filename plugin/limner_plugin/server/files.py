"""Which files a label may make the server open."""

import os
from collections.abc import Iterable
from pathlib import Path

from limner import InputError, Pipeline, Sample
from limner.core import Label


class ReadableFiles:
    """Those in the operator's folders and the run's, and those that the run's own labels name.

    A caller who could name any path could learn what other users' pictures show.
    """

    def __init__(self, pipeline: Pipeline, folders: Iterable[Path] = (), labels: Iterable[Label] = ()) -> None:
        self._pipeline = pipeline
        self._folders = [folder.resolve() for folder in (*folders, *filter(None, [pipeline.run]))]
        self._files = {path for label in labels for path in self._named(label)}

    def check(self, sample: Sample) -> None:
        """Raises InputError, which is the same whether or not the file exists."""
        for path in self._named(sample.label):
            if path not in self._files and not any(map(path.is_relative_to, self._folders)):
                raise InputError(
                    "label: it names a file outside the folders that this server may read. Start the server with "
                    "--images DIR, or set the task's `references`"
                )

    def _named(self, label: Label) -> list[Path]:
        task = self._pipeline.task(label.get("task", self._pipeline.config.task))[0]
        return [Path(os.path.realpath(name.replace("\0", ""))) for name in task.rows().files_named(label)]
