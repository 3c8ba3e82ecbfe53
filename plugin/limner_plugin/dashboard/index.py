"""A run as the viewer follows it, with its alarms and its ratings."""

from pathlib import Path

from limner.health.history import History, Report
from limner.runs.ratings import FILE, Rating, read_ratings
from limner.runs.run import Run

PREVIEW_BYTES = 6_000_000
"""The end of a longer log is shown while the rest is read."""


class RunIndex(Run):
    compares_pictures = True

    def __init__(
        self, folder: Path, name: str = "", group_size: int | None = None, groups_per_step: int | None = None
    ) -> None:
        self._history = History()
        super().__init__(folder, name, group_size, groups_per_step)
        self.loaded = False
        self.problem: str | None = None
        self.progress = self.timeline.reader.progress
        self._ratings: tuple[int, dict[str, Rating]] = (0, {})

    def preview(self) -> "RunIndex | None":
        """The newest samples of a long log, if they say which steps they belong to."""
        size = self.timeline.reader.size()
        if size < 4 * PREVIEW_BYTES:
            return None
        newest = RunIndex(self.folder, self.name)
        newest.timeline.reader.skip_to_last(PREVIEW_BYTES / size)
        newest.catch_up()
        newest.progress = self.progress
        return None if newest.derived_steps else newest

    def ratings(self) -> dict[str, Rating]:
        """Read again whenever the file has grown, since another viewer may be rating the same run."""
        path = self.folder / FILE
        size = path.stat().st_size if path.exists() else 0
        if size != self._ratings[0]:
            self._ratings = size, read_ratings(self.folder)
        return self._ratings[1]

    def _publish(self) -> None:
        super()._publish()
        self.reports: list[Report] = self._history.reports(self.training)
