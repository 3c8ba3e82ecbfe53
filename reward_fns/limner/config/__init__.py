"""Reward settings: plain data that rejects unknown keys and pickles."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator

from limner.config.layers import changed_option, stated_options, without_secrets
from limner.config.migration import VERSION, migrated
from limner.config.naming import default_task, task_class, task_name, term_class
from limner.config.presets import read_config
from limner.config.sections import EpisodeOptions, FailureOptions, RenderOptions, RolloutOptions, VarietyOptions
from limner.core import Options, Task, Term
from limner.core.errors import InputError, blaming, describe
from limner.core.term import is_built_in
from limner.models.embedder import EmbedderOptions
from limner.models.judge import JudgeOptions

MAX_ASPECT = 3


class Config(Options):
    version: int = VERSION
    """Of the format. Earlier versions are migrated as they are read."""
    task: str = Field(default_factory=default_task)
    """The task of samples whose label names none."""
    tasks: dict[str, dict[str, Any]] = {}
    """By task name: `use` (an import path, for your own task), the task's options, and `terms`."""
    render: RenderOptions = RenderOptions()
    embedder: EmbedderOptions = EmbedderOptions()
    judge: JudgeOptions = JudgeOptions()
    failures: FailureOptions = FailureOptions()
    rollout: RolloutOptions = RolloutOptions()
    variety: VarietyOptions = VarietyOptions()
    episode: EpisodeOptions | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, data: object) -> object:
        return migrated(data) if isinstance(data, dict) else data

    @field_validator("tasks", "render", "embedder", "judge", "failures", "rollout", "variety", mode="before")
    @classmethod
    def _left_empty(cls, section: object) -> object:
        return {} if section is None else section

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
    def load(cls, source: "Config | str | Path | None" = None) -> "Config":
        """Read a YAML file or a named preset, checking every task it mentions. None gives the defaults."""
        if source is None or isinstance(source, Config):
            return source or cls()
        with blaming(source, ValueError):
            data = read_config(source)
        with blaming(source, ValidationError, InputError):
            config = cls.model_validate(data)
            for name in config.task_names():
                config.build(name)
        return config

    def resolved(self, *other_tasks: str) -> dict[str, Any]:
        """The config as a run stores it: plain data that states every default, so that no later default can change it.

        The judge's address is no part of the reward, and is left out with every secret.
        """
        data = self.model_dump(mode="json", exclude={"tasks": True, "judge": {"url"}})
        data["judge"]["model"] = self.judge.named_model
        data["embedder"]["revision"] = self.embedder.pinned_revision
        data["tasks"] = {name: self._resolved_task(name) for name in dict.fromkeys([*self.task_names(), *other_tasks])}
        return without_secrets(data)

    def _resolved_task(self, name: str) -> dict[str, Any]:
        task, terms = self.build(name)
        given = self.tasks.get(name, {})
        changes = given.get("terms") or {}
        defaults = task.terms()
        stated: dict[str, Any] = dict.fromkeys(defaults)  # Null stays for each term that was removed.
        for key, term in terms.items():
            change = changes.get(key, {})
            stated[key] = change | stated_options(term, None if "use" in change else defaults[key])
        return given | stated_options(task) | {"terms": stated}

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
        where = f"tasks.{name}"
        try:
            kind = task_class(name, options.pop("use", None))
            changes = options.pop("terms", None) or {}
            task = kind.model_validate(options, context=self.render)
            terms = dict(task.terms())
            if not isinstance(changes, dict):
                raise InputError("terms must map each term's name to its options")
            for key, change in changes.items():
                where = f"tasks.{name}.terms.{key}"
                if change is None and (key in terms or key in _usual_terms(kind)):
                    terms.pop(key, None)
                else:
                    terms[key] = _changed(kind, terms, key, change)
        except InputError as error:
            if name not in self.tasks:
                raise
            raise InputError(f"{where}: {error}") from None
        except (ValueError, TypeError, NotImplementedError) as error:
            raise InputError(f"{where}: {describe(error)}") from None
        if not any(term.weight for term in terms.values()):
            raise InputError(f"tasks.{name}: no term has a weight above 0")
        embeds = any(term.stage == 1 and is_built_in(type(term)) for term in terms.values())
        if embeds and task.max_aspect is None and "max_aspect" not in options:
            task = task.model_copy(update={"max_aspect": MAX_ASPECT})
        return task, terms


def _usual_terms(task: type[Task]) -> Collection[str]:
    """A preset may remove a term that one of the user's options has removed already."""
    try:
        return task().terms().keys()
    except ValidationError:  # It has an option with no default.
        return ()


def _changed(task: type[Task], terms: dict[str, Term], key: str, change: object) -> Term:
    if key not in terms and not (isinstance(change, dict) and "use" in change):
        raise InputError(f"no such term: the task has {', '.join(terms)}; add a new one with `use:`")
    if not isinstance(change, dict):
        raise InputError("expected options such as {weight: 0.3}, or null to remove the term")
    options = dict(change)
    if "use" in options:
        kind = term_class(str(options.pop("use")), task)
        base = {name: field.default for name, field in kind.model_fields.items() if name in options}
    else:
        kind, base = type(terms[key]), dict(terms[key])
    return kind(**(base | {name: changed_option(base.get(name), value) for name, value in options.items()}))
