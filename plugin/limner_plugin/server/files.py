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

    def checked(self, sample: Sample) -> Sample:
        """Raises InputError, which is the same whether or not the file exists.

        The prompt's images are only for the log, so the sample is scored without them if they may not be read.
        """
        if not all(map(self._is_readable, self._named(sample.label))):
            raise InputError(
                "label: it names a file outside the folders that this server may read. Start the server with "
                "--images DIR, or set the task's `references`"
            )
        may_log = all(self._is_readable(_real(name)) for name in sample.prompt_images)
        return sample if may_log else sample.model_copy(update={"prompt_images": []})

    def _is_readable(self, path: Path) -> bool:
        return path in self._files or any(map(path.is_relative_to, self._folders))

    def _named(self, label: Label) -> list[Path]:
        task = self._pipeline.task(label.get("task", self._pipeline.config.task))[0]
        return [_real(name) for name in task.rows().files_named(label)]


def _real(name: str) -> Path:
    return Path(os.path.realpath(name.replace("\0", "")))
