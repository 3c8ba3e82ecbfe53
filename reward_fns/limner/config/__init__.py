"""Reward settings: plain data that rejects unknown keys and pickles."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator

from limner.browser import RenderOptions
from limner.config.naming import builtin_task, load_class, task_name
from limner.core import Options, Task, Term
from limner.core.errors import InputError, describe
from limner.files.text import read_yaml
from limner.models.embedder import EmbedderOptions
from limner.models.judge import JudgeOptions

PRESETS = Path(__file__).parent.parent / "presets"


class FailureOptions(Options):
    """What happens when the fault is ours."""

    retries: int = Field(default=1, ge=0)
    """Further tries of a term that raised, before the sample is unscored."""
    term_seconds: float = Field(default=900, gt=0)
    """How long one try may take, waiting included."""
    window: int = Field(default=128, ge=1)
    max_unscored: float = Field(default=0.25, ge=0, le=1)
    """The share of a full window of recent samples above which the run stops."""


class Config(Options):
    version: Literal[1] = 1
    task: str = "eye"
    """The task of samples whose label names none."""
    tasks: dict[str, dict[str, Any]] = {}
    """By task name: `use` (an import path, for your own task), the task's options, and `terms`."""
    render: RenderOptions = RenderOptions()
    embedder: EmbedderOptions = EmbedderOptions()
    judge: JudgeOptions = JudgeOptions()
    failures: FailureOptions = FailureOptions()

    @field_validator("tasks", "render", "embedder", "judge", "failures", mode="before")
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
    def load(cls, source: str | Path | None = None) -> Self:
        """Read a YAML file or a named preset, checking every task it mentions. None gives the defaults."""
        if source is None:
            return cls()
        data = _read(source)
        try:
            config = cls.model_validate(data)
            for name in config.task_names():
                config.build(name)
        except (ValidationError, InputError) as error:
            raise InputError(f"{source}: {describe(error)}") from None
        return config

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
            task = (load_class(str(options.pop("use")), Task) if "use" in options else builtin_task(name))(**options)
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
    return kind(**(base | {name: _laid_over(base.get(name), value) for name, value in options.items()}))


def _laid_over(option: object, change: object) -> object:
    """An option after a change. A mapping keeps the entries that the change does not name, and null removes one."""
    if not (isinstance(change, dict) and isinstance(option, dict | Options)):
        return change
    entries = dict(option)
    for key, value in change.items():
        if value is None and isinstance(option, dict) and key in entries:
            del entries[key]
        else:
            entries[key] = _laid_over(entries.get(key), value)
    return entries


def _read(source: str | Path) -> dict[str, Any]:
    preset = PRESETS / f"{source}.yaml"
    path = preset if str(source) in _preset_names() else Path(source)
    if not path.is_file():
        raise InputError(f"{source}: no such file or preset; the presets are {', '.join(_preset_names())}")
    data: dict[str, Any] = anchored(read_yaml(path), path.resolve().parent)
    base = data.pop("preset", None)
    if base is not None and base not in _preset_names():
        raise InputError(f"{source}: unknown preset {base!r}; the presets are {', '.join(_preset_names())}")
    return merged(_read(base), data) if base else data


def _preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def anchored(value: Any, folder: Path) -> Any:
    """Make values that start with ./ or ../ relative to the config file, so that they hold in every worker."""
    if isinstance(value, dict):
        return {key: anchored(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [anchored(item, folder) for item in value]
    if isinstance(value, str) and value.startswith(("./", "../")):
        return str(folder / value)
    return value


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, mapping by mapping. Another `use:` starts its mapping afresh."""
    result = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, dict) and "use" in old and value is None:
            del result[key]
        elif isinstance(old, dict) and isinstance(value, dict) and value.get("use") in (None, old.get("use")):
            result[key] = merged(old, value)
        else:
            result[key] = value
    return result
