"""Digests of what each term's reading depends on, which tell whether a stored reading still holds."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from limner.config import Config
from limner.core import Task, Term
from limner.core.errors import InputError
from limner.core.task import is_built_in
from limner.models.embedder import Embedder
from limner.runs.settings import Settings

_MAX_HASHED_BYTES = 64 << 20
"""Larger files and folders count by their names and sizes alone."""
_JUDGE_ANSWERS = {"logprobs", "votes", "temperature", "max_tokens", "image_size", "extra_body"}
"""The judge's options that can change a verdict."""


def settings_of(config: Config, name: str) -> Settings:
    """What a run stores about one task of the config."""
    task, terms = config.build(name)
    digests = {key: term_digest(term, config) for key, term in terms.items()}
    stored = config.model_dump(exclude_defaults=True, exclude={"judge"}) | {"version": config.version}
    judge = config.judge.model_dump(include=_JUDGE_ANSWERS, exclude_defaults=True)
    if judge := judge | ({"model": config.judge.named_model} if config.judge.named_model else {}):
        stored["judge"] = judge
    weights = {key: term.weight for key, term in terms.items()}
    return Settings(
        task=name,
        config=json.loads(json.dumps(stored, default=str)),
        terms=digests,
        medium=medium.name if (medium := task.medium_for({})) else None,
        seed=config.render.seed,
        reward=_digest([name, _by_content(task.model_dump()), digests, weights, config.turn_weights]),
    )


def unchanged_terms(stored: Settings, config: Config, run: Path) -> set[str]:
    """The terms that would read a stored picture under `config` exactly as they did."""
    terms = config.build(stored.task)[1]
    if stored.version == 2:
        return {key for key, term in terms.items() if stored.terms.get(key) == term_digest(term, config)}
    # A version 1 digest covers the content of files but misses other things. The stored config shows those.
    try:
        before = stored.stored_config(run)
        judge = config.judge.model_copy(update={"model": before.judge.model})  # It was all that was stored.
        before = before.model_copy(update={"judge": judge})
        old_terms = before.build(stored.task)[1]
    except InputError:
        return set()
    return {
        key
        for key, term in terms.items()
        if stored.terms.get(key) == _version_1_digest(term, config)
        and key in old_terms
        and _surroundings(old_terms[key], before) == _surroundings(term, config)
    }


def same_reward(stored: Settings, config: Config, run: Path) -> bool:
    """Whether `config` pays the stored task as the run did."""
    if stored.version == 2:
        return stored.reward == settings_of(config, stored.task).reward
    try:
        before = stored.stored_config(run).build(stored.task)
    except InputError:
        return False
    now = config.build(stored.task)
    return unchanged_terms(stored, config, run) == stored.terms.keys() and _formula(*before) == _formula(*now)


def _formula(task: Task, terms: dict[str, Term]) -> object:
    return task.model_dump(include=set(Task.model_fields)), {key: term.weight for key, term in terms.items()}


def term_digest(term: Term, config: Config) -> str:
    """It changes with the term's options, files and code, and with the models that it can ask."""
    return _digest([_by_content(term.model_dump(exclude={"weight"})), _surroundings(term, config)])


def _surroundings(term: Term, config: Config) -> list[object]:
    """The term's code and the models that it can ask. A user's term can ask any, whatever its stage."""
    users = [kind for kind in type(term).__mro__ if issubclass(kind, Term) and not is_built_in(kind)]
    embedder = [Embedder(config.embedder).name, config.embedder.precision]
    judge = [config.judge.named_model, config.judge.model_dump(include=_JUDGE_ANSWERS)]
    return [
        [type(term).__qualname__, *map(_source_of, users)]
        if users
        else f"{type(term).__module__}:{type(term).__name__}",
        embedder if users or term.stage >= 1 else None,
        judge if users or term.stage >= 2 else None,
    ]


def _source_of(kind: type) -> object:
    """The name and content of the file that defines a class. One defined in a notebook has only its module's name."""
    with suppress(TypeError, OSError):
        file = Path(inspect.getfile(kind))
        return [file.name, _file_content(file)]
    return kind.__module__


def _by_content(value: Any) -> Any:
    """Options in which files and folders count by their content: a probe may be refitted in place, or moved.

    Text counts as a path only if it has a slash or a suffix, so that a word such as `style` never names a folder.
    """
    if isinstance(value, dict):
        return {key: _by_content(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_by_content(item) for item in value]
    is_path = isinstance(value, Path) or (isinstance(value, str) and bool(re.search(r"/|\.\w{1,12}\Z", value)))
    return _file_content(value) if is_path else value


def _file_content(value: str | Path) -> object:
    if not str(value).strip("./~"):
        return value
    try:
        path = Path(value).expanduser()
        files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        large = sum(file.stat().st_size for file in files) > _MAX_HASHED_BYTES
        summary: Callable[[Path], object] = (lambda file: file.stat().st_size) if large else _hash
        return [[str(file.relative_to(path)), summary(file)] for file in files]
    except (OSError, ValueError, RuntimeError):
        return value


def _hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _version_1_digest(term: Term, config: Config) -> str:
    """As the first release made it. It is only ever compared with stored digests."""
    options = term.model_dump(exclude={"weight"})
    options = {key: _file_content(value) if isinstance(value, str | Path) else value for key, value in options.items()}
    model = {0: None, 1: Embedder(config.embedder).name}.get(term.stage, config.judge.model)
    return _digest([type(term).__qualname__, options, model])


def _digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda item: sorted(item) if isinstance(item, set) else str(item))
    # A default of 1 becomes 1.0 once a config changes any option of its term.
    return hashlib.sha256(repr(json.loads(text, parse_int=float)).encode()).hexdigest()[:16]
