"""A run as the viewer follows it, with its alarms and its ratings."""

from pathlib import Path

from limner.health.history import History, Report
from limner.runs.ratings import CHOICES, FILE, Rating, read_choices, read_ratings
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
        self._ratings: tuple[int, dict[str, Rating], list[tuple[str, str]]] = (0, {}, [])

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

    def ratings_revision(self) -> int:
        """It grows with every rating and choice, also those of another viewer of the same run."""
        return sum(path.stat().st_size for name in (FILE, CHOICES) if (path := self.folder / name).exists())

    def ratings(self) -> dict[str, Rating]:
        return self._current_ratings()[0]

    def chosen_pairs(self) -> list[tuple[str, str]]:
        return self._current_ratings()[1]

    def _current_ratings(self) -> tuple[dict[str, Rating], list[tuple[str, str]]]:
        if (revision := self.ratings_revision()) != self._ratings[0]:
            self._ratings = revision, read_ratings(self.folder), read_choices(self.folder)
        return self._ratings[1:]

    def _publish(self) -> None:
        super()._publish()
        self.reports: list[Report] = self._history.reports(self.main_steps())
