"""Keeping a sample out of the log when its request is sent again to a server that was killed and restarted."""

import hashlib
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from limner.runs.log import RunReader

_PREFIX = 12
"""The records of one request have ids that begin alike, with this many characters."""


@dataclass(frozen=True)
class OpenRequest:
    prefix: str
    marker: Path | None = None

    def record_id(self, position: int) -> str:
        return f"{self.prefix}{position:08x}"

    async def answered(self) -> None:
        if self.marker:
            self.marker.unlink(missing_ok=True)


class Unanswered:
    """Each open request has an empty file in the run, named by its digest and its prefix. A kill leaves them behind."""

    def __init__(self, run: Path | None) -> None:
        self._folder = run / "unanswered" if run else None
        self._left: dict[str, list[Path]] = {}
        for marker in self._folder.glob("*-*") if self._folder else ():
            self._left.setdefault(marker.name.partition("-")[0], []).append(marker)
        self.logged = self._logged_ids(run) if run and self._left else set()
        """The records of those requests that reached the log."""

    def open(self, body: bytes) -> OpenRequest:
        prefix = uuid.uuid4().hex[:_PREFIX]
        if self._folder is None:
            return OpenRequest(prefix)
        digest = hashlib.sha256(body).hexdigest()[:32]
        if self._left.get(digest):
            marker = self._left[digest].pop()
            return OpenRequest(marker.name.partition("-")[2], marker)
        marker = self._folder / f"{digest}-{prefix}"
        with suppress(OSError):  # A full disk must not stop the trainer.
            self._folder.mkdir(exist_ok=True)
            marker.touch()
        return OpenRequest(prefix, marker)

    def _logged_ids(self, run: Path) -> set[str]:
        prefixes = {marker.name.partition("-")[2] for markers in self._left.values() for marker in markers}
        ids = (stored.record.id for stored in RunReader(run).new())
        return {each for each in ids if each[:_PREFIX] in prefixes}
