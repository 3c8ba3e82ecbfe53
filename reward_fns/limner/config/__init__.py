"""Reward settings: plain data that rejects unknown keys and pickles."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, ValidationError, field_validator, model_validator

from limner.config.layers import changed_option
from limner.config.naming import builtin_task, load_class, task_name
from limner.config.presets import read_config
from limner.config.sections import EpisodeOptions, FailureOptions, RenderOptions, RolloutOptions
from limner.core import Options, RewardVersion, Task, Term
from limner.core.errors import InputError, describe
from limner.core.task import is_built_in
from limner.models.embedder import EmbedderOptions
from limner.models.judge import JudgeOptions

MAX_ASPECT = 3
VERSION_1_CPU_SECONDS = 20.0


class Config(Options):
    version: RewardVersion = 2
    """1 gives the built-in tasks the rewards and prompts of the first release."""
    task: str = "eye"
    """The task of samples whose label names none."""
    tasks: dict[str, dict[str, Any]] = {}
    """By task name: `use` (an import path, for your own task), the task's options, and `terms`."""
    render: RenderOptions = RenderOptions()
    embedder: EmbedderOptions = EmbedderOptions()
    judge: JudgeOptions = JudgeOptions()
    failures: FailureOptions = FailureOptions()
    rollout: RolloutOptions = RolloutOptions()
    episode: EpisodeOptions | None = None

    _source: str | Path | None = PrivateAttr(default=None)

    def __eq__(self, other: object) -> bool:
        """Where a config was read from is no part of it."""
        return isinstance(other, Config) and dict(self) == dict(other)

    @field_validator("tasks", "render", "embedder", "judge", "failures", "rollout", mode="before")
    @classmethod
    def _left_empty(cls, section: object) -> object:
        return {} if section is None else section

    @model_validator(mode="after")
    def _version_1_defaults(self) -> Self:
        if self.version == 1 and "cpu_seconds" not in self.render.model_fields_set:
            vars(self)["render"] = self.render.model_copy(update={"cpu_seconds": VERSION_1_CPU_SECONDS})
        return self

    @field_validator("task")
    @classmethod
    def _default_name(cls, name: str) -> str:
        return task_name(name)

    @field_validator("tasks", mode="before")
    @classmethod
    def _by_name(cls, tasks: object) -> object:
        if not isinstance(tasks, dict):
            return tasks
        named: dict[object, object] = {
            task_name(name): {} if options is None else options for name, options in tasks.items()
        }
        if len(named) < len(tasks):
            raise ValueError("two names differ only in letter case")
        return named

    @classmethod
    def load(cls, source: str | Path | None = None, *, version: RewardVersion | None = None) -> Self:
        """Read a YAML file or a named preset, checking every task it mentions. None gives the defaults.

        `version` applies if the file states none.
        """
        if source is None:
            return cls(version=version) if version else cls()
        data = read_config(source, version)
        try:
            config = cls.model_validate(data)
            for name in config.task_names():
                config.build(name)
        except (ValidationError, InputError) as error:
            raise InputError(f"{source}: {describe(error)}") from None
        config._source = source
        return config

    def with_version(self, version: RewardVersion) -> Self:
        """This config as if it had stated a version. Presets differ by version, so its file is read again."""
        with suppress(InputError):
            if self._source is not None and self.load(self._source) == self:
                return self.load(self._source, version=version)
        return self.model_validate(dict(self) | {"version": version})

    @property
    def turn_weights(self) -> tuple[float, ...] | None:
        """What each turn of an episode is paid, unless it is the last alone."""
        return self.episode.weights if self.episode else None

    def task_names(self) -> list[str]:
        """The default task, then the others that this config mentions."""
        return list(dict.fromkeys([self.task, *self.tasks]))

    def build(self, name: str) -> tuple[Task, dict[str, Term]]:
        """A task and its terms, with this config's changes. Nothing heavy starts."""
        name = task_name(name)
        options = dict(self.tasks.get(name, {}))
        changes = options.pop("terms", None) or {}
        where = f"tasks.{name}"
        try:
            kind = load_class(str(options.pop("use")), Task) if "use" in options else builtin_task(name)
            if "reward_version" in kind.model_fields:
                options.setdefault("reward_version", self.version)
            task = kind(**options)
            terms = dict(task.terms())
            if not isinstance(changes, dict):
                raise InputError("terms must map each term's name to its options")
            for key, change in changes.items():
                where = f"tasks.{name}.terms.{key}"
                if change is None and key in terms:
                    del terms[key]
                else:
                    terms[key] = _changed(terms, key, change)
        except InputError as error:
            if name not in self.tasks:
                raise
            raise InputError(f"{where}: {error}") from None
        except (ValueError, TypeError, NotImplementedError) as error:
            raise InputError(f"{where}: {describe(error)}") from None
        if not any(term.weight for term in terms.values()):
            raise InputError(f"tasks.{name}: no term has a weight above 0")
        embeds = any(term.stage == 1 and is_built_in(type(term)) for term in terms.values())
        if embeds and self.version > 1 and task.max_aspect is None and "max_aspect" not in options:
            task = task.model_copy(update={"max_aspect": MAX_ASPECT})
        return task, terms


def _changed(terms: dict[str, Term], key: str, change: object) -> Term:
    if key not in terms and not (isinstance(change, dict) and "use" in change):
        raise InputError(f"no such term: the task has {', '.join(terms)}; add a new one with `use:`")
    if not isinstance(change, dict):
        raise InputError("expected options such as {weight: 0.3}, or null to remove the term")
    options = dict(change)
    if "use" in options:
        kind = load_class(str(options.pop("use")), Term)
        base = {name: field.default for name, field in kind.model_fields.items() if name in options}
    else:
        kind, base = type(terms[key]), dict(terms[key])
    return kind(**(base | {name: changed_option(base.get(name), value) for name, value in options.items()}))
