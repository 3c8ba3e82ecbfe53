"""The reward that a command starts from: a run's own, the one for a set of pairs, or either with a probe."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from limner.config import Config
from limner.config.layers import merged
from limner.config.migration import migrated
from limner.config.trust import code_named, refuse_code
from limner.core.errors import InputError
from limner.models.embedder import Embedder
from limner.models.probe import Probe
from limner.runs.log import latest_settings
from limner.tasks import CAPTION_TASK


def stored_config(run: Path, trust_code: bool) -> Config:
    if (settings := latest_settings(run)) is None:
        raise InputError(f"{run} does not record its config; give one with --config")
    if not trust_code:
        refuse_code(run, code_named(settings.config))
    with suppress(ValueError):  # The next line reports it.
        settings = settings.model_copy(update={"config": migrated(settings.config, import_own_tasks=True)})
    return settings.stored_config(run)


def config_for_pairs(sources: Sequence[Path], given: Config | None, usual: Config, trust_code: bool) -> Config:
    """The given config, or else the last run's, or else the usual one. If it names no task, pairs have captions."""
    if given is None and (run := next(filter(latest_settings, reversed(sources)), None)):
        return stored_config(run, trust_code)
    config = given or usual
    if "task" in config.model_fields_set:
        return config
    return config.model_copy(update={"task": next(iter(config.tasks)) if len(config.tasks) == 1 else CAPTION_TASK})


def require_probe(config: Config, path: Path) -> Config:
    if (changed := with_probe(config, path)) is None:
        raise InputError("--probe has no effect: this config has no task or term that takes a probe")
    return changed


def with_probe(config: Config, path: Path) -> Config | None:
    """The config with this probe in each task, or else each term, that has an option named `probe`, if any has."""
    Probe.load(path).check(Embedder(config.embedder).name)
    tasks, option = config.tasks, {"probe": str(path.resolve())}
    for name in config.task_names():
        task, terms = config.build(name)
        if "probe" in type(task).model_fields:
            # A stored config states every option of every term. Only those that the user changed outlast the probe,
            # which brings other weights, and may bring another term.
            now, stated = task.model_copy(update={"probe": path}).terms(), dict(tasks.get(name, {}).get("terms") or {})
            for key, usual in task.terms().items():
                if stated.get(key) and "use" not in stated[key]:
                    shared = type(now[key]).model_fields.keys() & stated[key].keys()
                    own = (field for field in shared if getattr(terms[key], field) != getattr(usual, field))
                    stated[key] = {field: stated[key][field] for field in own}
            tasks = tasks | {name: tasks.get(name, {}) | option | {"terms": stated}}
        for key, term in terms.items():
            if "probe" in type(term).model_fields:
                tasks = merged(tasks, {name: {"terms": {key: option}}})
    return None if tasks is config.tasks else config.model_copy(update={"tasks": tasks})
