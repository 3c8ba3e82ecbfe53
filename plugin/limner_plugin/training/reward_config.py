"""A job's reward config: made from the recipe, stored in the run, and compared with the stored one on resume."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from limner import Config, InputError
from limner.config.layers import merged, without_secrets
from limner.config.migration import migrated
from limner.config.trust import RUNS_CODE, code_named
from limner.core.errors import blaming
from limner.files.atomic import write_atomically
from limner.files.text import read_yaml
from limner_plugin.training.recipe import StageSettings

FILE = "reward.yaml"
_UNSET = "the default"


def reward_config(settings: StageSettings) -> Config:
    """The recipe's config with its changes and its batch sizes."""
    loaded = Config.load(settings.config)
    sizes = {"rollout": {"group_size": settings.samples, "groups_per_step": settings.prompts}}
    with blaming("reward", ValueError):
        changed = merged(
            loaded.model_dump(mode="json", exclude_unset=True), migrated(settings.reward, import_own_tasks=True)
        )
        return Config.model_validate(changed | sizes)


def with_only_tasks(config: Config, names: Iterable[str]) -> Config:
    """The config with exactly the tasks in the data, so that the server starts all of them and no others."""
    tasks = {name: config.tasks.get(name, {}) for name in names}
    return config.model_copy(update={"task": next(iter(tasks)), "tasks": tasks})


def save_config(config: Config, folder: Path) -> None:
    data = config.resolved()
    data["judge"] |= without_secrets({"url": config.judge.url})
    write_atomically(folder / FILE, yaml.safe_dump(data, sort_keys=False))


def changes_since_stored(config: Config, folder: Path) -> list[str]:
    """Each key that differs from the config that the job last ran with. The batch sizes are no part of the reward."""
    if not (stored := _stored_config(folder)):
        return []
    # Stating a config's defaults imports the code that it names.
    is_trusted = code_named(stored.model_dump(), RUNS_CODE) <= code_named(config.model_dump(), RUNS_CODE)
    stated = _stated(stored) if is_trusted else stored.model_dump(mode="json"), _stated(config)
    before, after = (dict(_dotted(each | {"rollout": None})) for each in stated)
    changed = [key for key in before | after if before.get(key, _UNSET) != after.get(key, _UNSET)]
    # Text is not shown, as a URL may hold a password.
    return [
        f"{key} is changed"
        if isinstance(before.get(key), str) or isinstance(after.get(key), str)
        else f"{key} from {before.get(key, _UNSET)} to {after.get(key, _UNSET)}"
        for key in changed
    ]


def _stated(config: Config) -> dict[str, Any]:
    try:
        return config.resolved()
    except InputError:  # A file that it names has moved.
        return config.model_dump(mode="json")


def _stored_config(folder: Path) -> Config | None:
    if not (folder / FILE).is_file():
        return None
    with blaming(folder / FILE, ValidationError):
        return Config.model_validate(read_yaml(folder / FILE))


def _dotted(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if isinstance(value, dict) and value:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
