"""Scoring into a run folder: the observer that writes the log, and the reward that a continued run keeps."""

import asyncio
import logging
from pathlib import Path

from limner.config import Config
from limner.core import Scored
from limner.core.errors import describe
from limner.runs.log import RunWriter, latest_settings, read_settings
from limner.runs.settings import Settings
from limner.scoring.digests import same_reward, settings_of

logger = logging.getLogger("limner")


class Recorder:
    """The observer that logs each sample. A full disk costs the log its samples, but not the trainer its step."""

    def __init__(self, run: Path, config: Config) -> None:
        self._run, self._config = run, config
        self._writer = RunWriter(run)
        self._settings: dict[str, Settings] = {}
        self._failing = False
        self._stored = _settings_by_task(run)
        for task in config.task_names():
            self._warn_of_new_reward(task)

    async def observe(self, scored: Scored) -> None:
        try:
            await asyncio.to_thread(self._write, scored)
        except (OSError, ValueError) as error:
            if not self._failing:
                logger.error("samples are missing from the run log in %s: %s", self._run, describe(error))
            self._failing = True
        else:
            self._failing = False

    def _write(self, scored: Scored) -> None:
        task, score = scored.task, scored.score
        if task not in self._settings:
            self._settings[task] = settings_of(self._config, task)
            self._warn_of_new_reward(task)
        self._writer.write(
            task, scored.sample, score, score.png, scored.embedding, scored.embedder, self._settings[task]
        )

    def _warn_of_new_reward(self, task: str) -> None:
        """Say, once, if samples are about to join a task that the run scored with another reward."""
        stored = self._stored.pop(task, [])
        if stored and not any(same_reward(settings, self._config, self._run) for settings in stored):
            logger.warning("the reward of task %s differs from the one that %s was scored with", task, self._run)


def config_for_run(source: Config | str | Path | None, run: str | Path | None) -> Config:
    """The config to use on a run: a `Config`, a file, a preset's name, or None for the defaults.

    A config that states no version takes the run's, so that an upgrade of Limner does not change the run's reward.
    """
    stored = latest_settings(Path(run)) if run is not None else None
    version = stored.config.get("version") if stored else None
    if not isinstance(source, Config):
        config = Config.load(source, version=version)
    elif version and "version" not in source.model_fields_set:
        config = source.with_version(version)
    else:
        return source
    if version == config.version == 1:
        logger.warning("%s keeps the version 1 reward that it began with; `version: 2` in a config changes it", run)
    return config


def _settings_by_task(run: Path) -> dict[str, list[Settings]]:
    """For the task of the run's last sample, that sample's settings. For any other task, all that it ever had."""
    found: dict[str, list[Settings]] = {}
    for file in (run / "settings").glob("*.json"):
        if settings := read_settings(run, f"settings/{file.name}"):
            found.setdefault(settings.task, []).append(settings)
    latest = latest_settings(run)
    return found | ({latest.task: [latest]} if latest else {})
