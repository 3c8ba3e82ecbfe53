"""A run's records with their steps and groups. Whatever reads a run by step or by group reads it through here."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from pydantic import ValidationError

from limner.config.sections import RolloutOptions
from limner.core.errors import blaming
from limner.runs.log import Record, RunReader, Stored, read_settings
from limner.runs.old_launches import OldLaunches
from limner.runs.settings import OLD_GROUP_BY
from limner.runs.steps import Place, StepAssigner
from limner.runs.tally import Category, category_of


class Timeline:
    """Follows a run as `RunReader` does. Raises InputError if the folder is not a run log.

    The sizes matter only for samples without a step. Those left out come from the config stored with each sample.
    """

    def __init__(self, folder: Path, group_size: int | None = None, groups_per_step: int | None = None) -> None:
        self.reader = RunReader(folder)
        self.steps = StepAssigner()
        self.settings = cache(partial(read_settings, folder))
        self._given = {"group_size": group_size, "groups_per_step": groups_per_step}
        self._sizes: dict[str | None, RolloutOptions] = {}
        self._old_launches = OldLaunches(folder)

    def follow(self) -> Iterator[tuple[Stored, Place]]:
        """What was written since the last call, oldest first. Only later records show whether one was replaced.

        In a log from the first release each sample is given a launch, so that a copy of the log keeps its resumes.
        """
        for stored in self.reader.new():
            record = stored.record
            record.sample = self._old_launches.named(stored)
            if record.sample.step is None:
                sizes = self._sizes_for(record.settings)
                self.steps.group_size, self.steps.groups_per_step = sizes.group_size, sizes.groups_per_step
            yield stored, self.steps.place(record.sample)

    def category(self, record: Record) -> Category | None:
        settings = self.settings(record.settings)
        return category_of(record.sample.label, settings.group_by if settings else OLD_GROUP_BY)

    def _sizes_for(self, name: str | None) -> RolloutOptions:
        if name not in self._sizes:
            settings = self.settings(name)
            stored = settings.config.get("rollout", {}) if settings else {}
            given = {key: size for key, size in self._given.items() if size is not None}
            with blaming(f"the rollout sizes for {self.reader.folder}", ValidationError):
                self._sizes[name] = RolloutOptions.model_validate(stored | given)
        return self._sizes[name]
