"""A run's records with their steps and groups. Whatever reads a run by step or by group reads it through here."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from limner.config.sections import RolloutOptions
from limner.core.errors import InputError, describe
from limner.runs.log import Record, RunReader, Stored, read_at, read_settings
from limner.runs.old_launches import OldLaunches
from limner.runs.steps import Place, StepAssigner


class Placed(NamedTuple):
    record: Record
    """In a log from the first release its sample is given a launch, so that a copy of the log keeps its resumes."""
    place: Place
    replaced: bool
    """The run was later resumed from a checkpoint before this sample's step, so curves leave the sample out."""


class Timeline:
    """Follows a run as `RunReader` does. Raises InputError if the folder is not a run log.

    The sizes matter only for samples without a step. Those left out come from the config stored with each sample.
    """

    def __init__(self, folder: Path, group_size: int | None = None, groups_per_step: int | None = None) -> None:
        self.reader = RunReader(folder)
        self.steps = StepAssigner()
        self._given = {"group_size": group_size, "groups_per_step": groups_per_step}
        self._sizes: dict[str | None, RolloutOptions] = {}
        self._old_launches = OldLaunches(folder)

    def new(self) -> Iterator[Placed]:
        """What was written since the last call, oldest first.

        It is read twice, since only the later records show whether one was replaced.
        """
        found = [
            (stored.file, stored.offset, stored.record.sample.launch, stored.record.sample.first_step, place)
            for stored, place in self.follow()
        ]
        for file, offset, launch, first_step, place in found:
            record = read_at(file, offset)
            record.sample = record.sample.model_copy(update={"launch": launch, "first_step": first_step})
            yield Placed(record, place, self.steps.is_replaced(place))

    def follow(self) -> Iterator[tuple[Stored, Place]]:
        """The same in one reading, for a caller that asks `steps.is_replaced` afterwards."""
        for stored in self.reader.new():
            record = stored.record
            record.sample = self._old_launches.named(stored)
            if record.sample.step is None:
                sizes = self._sizes_for(record.settings)
                self.steps.group_size, self.steps.groups_per_step = sizes.group_size, sizes.groups_per_step
            yield stored, self.steps.place(record.sample)

    def _sizes_for(self, name: str | None) -> RolloutOptions:
        if name not in self._sizes:
            settings = read_settings(self.reader.folder, name)
            stored = settings.config.get("rollout", {}) if settings else {}
            given = {key: size for key, size in self._given.items() if size is not None}
            try:
                self._sizes[name] = RolloutOptions.model_validate(stored | given)
            except ValidationError as error:
                raise InputError(f"the rollout sizes for {self.reader.folder}: {describe(error)}") from None
        return self._sizes[name]
