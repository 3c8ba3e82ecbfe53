"""Scoring into a run folder: the observer that writes the log, and whether a continued run keeps its reward."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from limner.config import Config
from limner.core import Rows, Sample, Score, Scored
from limner.core.errors import describe
from limner.core.text import Message
from limner.files.images import SUFFIXES
from limner.pipeline.digests import same_reward, settings_of
from limner.runs.log import RunWriter, latest_settings, read_settings
from limner.runs.settings import RewardSettings

logger = logging.getLogger("limner")


class Recorder:
    """The observer that logs each sample. A full disk costs the log its samples, but not the trainer its step."""

    def __init__(self, run: Path, config: Config) -> None:
        self._run, self._config = run, config
        self._writer = RunWriter(run)
        self._tasks: dict[str, tuple[Rows[Any], RewardSettings]] = {}
        self._failing = False
        self._stored = _settings_by_task(run)
        for task in config.task_names():
            self._warn_of_new_reward(task)

    async def observe(self, scored: Scored) -> None:
        await self._in_thread(partial(self._write, scored))

    async def record_variety(self, group: Sequence[Score]) -> None:
        await self._in_thread(partial(self._writer.write_variety, group))

    async def _in_thread(self, write: Callable[[], None]) -> None:
        try:
            await asyncio.to_thread(write)
        except (OSError, ValueError) as error:
            if not self._failing:
                logger.error("samples are missing from the run log in %s: %s", self._run, describe(error))
            self._failing = True
        else:
            self._failing = False

    def _write(self, scored: Scored) -> None:
        name, score = scored.task, scored.score
        if name not in self._tasks:
            self._tasks[name] = self._config.build(name)[0].rows(), settings_of(self._config, name)
            self._warn_of_new_reward(name)
        rows, settings = self._tasks[name]
        sample = _with_messages(scored.sample, rows)
        images = _own_images(sample) or rows.images_for(sample.label)
        self._writer.write(
            name, sample, score, score.png, scored.embedding, scored.embedder, settings, images=images, id=scored.id
        )

    def _warn_of_new_reward(self, task: str) -> None:
        """Say, once, if samples are about to join a task that the run scored with another reward."""
        stored = self._stored.pop(task, [])
        if stored and not any(same_reward(settings, self._config) for settings in stored):
            logger.warning("the reward of task %s differs from the one that %s was scored with", task, self._run)


def _own_images(sample: Sample) -> list[Path]:
    """Empty unless they are all pictures on this machine. They are not worth losing the sample for."""
    paths = [Path(name) for name in sample.prompt_images]
    are_pictures = all(path.suffix.lower() in SUFFIXES for path in paths)
    return paths if are_pictures and all(map(os.path.isfile, paths)) else []


def _with_messages(sample: Sample, rows: Rows[Any]) -> Sample:
    """A sample that was scored with no prompt, as a file is, gets the messages that its task would have sent."""
    request = None if sample.prompt.strip() else rows.request_for(sample.label)
    if not request:
        return sample
    texts = {"system": rows.system_for(sample.label), "user": request}
    messages = [Message(role=role, content=text) for role, text in texts.items() if text]
    return sample.model_copy(update={"messages": messages})


def changed_rewards(run: Path, config: Config) -> list[str]:
    """The config's tasks that the run scored with a reward that it would not get again."""
    stored = _settings_by_task(run)
    scored = [task for task in config.task_names() if task in stored]
    return [task for task in scored if not any(same_reward(settings, config) for settings in stored[task])]


def _settings_by_task(run: Path) -> dict[str, list[RewardSettings]]:
    """For the task of the run's last sample, that sample's settings. For any other task, all that it ever had."""
    found: dict[str, list[RewardSettings]] = {}
    for file in (run / "settings").glob("*.json"):
        if settings := read_settings(run, f"settings/{file.name}"):
            found.setdefault(settings.task, []).append(settings)
    latest = latest_settings(run)
    return found | ({latest.task: [latest]} if latest else {})
