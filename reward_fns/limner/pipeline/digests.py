"""Digests of what each term's reading depends on, which tell whether a stored reading still holds."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from limner.config import Config
from limner.core import Term
from limner.core.term import is_built_in
from limner.core.version import VERSION
from limner.models.embedder import Embedder, EmbedderOptions
from limner.models.revisions import cached_revision
from limner.pipeline.code_version import code_version
from limner.runs.settings import RewardSettings

_MAX_HASHED_BYTES = 64 << 20
"""Larger files and folders count by their names and sizes alone."""
_JUDGE_ANSWERS = {"logprobs", "votes", "temperature", "max_tokens", "image_size", "extra_body"}
"""The judge's options that can change a verdict."""


def settings_of(config: Config, name: str) -> RewardSettings:
    """What a run stores about one task of the config."""
    task, terms = config.build(name)
    digests = {key: term_digest(term, config) for key, term in terms.items()}
    formula = {key: [term.weight, term.condition] for key, term in terms.items()}
    medium = task.medium_for({})
    stored = config.resolved(name)
    stored["judge"] = {key: value for key, value in stored["judge"].items() if key in {"model", *_JUDGE_ANSWERS}}
    return RewardSettings(
        task=name,
        config=json.loads(json.dumps(stored, default=str)),
        terms=digests,
        code={key: code_version(type(term)) for key, term in terms.items()},
        models={model: revision for term in terms.values() for model, revision in _models(term, config).items()},
        medium=medium.name if medium else None,
        seed=config.render.seed,
        group_by=task.group_by,
        limner_version=VERSION,
        reward=_digest([name, _by_content(task.model_dump()), digests, formula, config.turn_weights]),
    )


def unchanged_terms(stored: RewardSettings, config: Config) -> set[str]:
    """The terms that would read a stored picture under `config` exactly as they did."""
    unchanged = set()
    for key, term in config.build(stored.task)[1].items():
        revisions = [(stored.models.get(model), now) for model, now in _models(term, config).items()]
        has_moved = any(before and now and before != now for before, now in revisions)
        if stored.terms.get(key) == term_digest(term, config) and not has_moved:
            unchanged.add(key)
    return unchanged


def same_reward(stored: RewardSettings, config: Config) -> bool:
    """Whether `config`, with today's code and models, pays the stored task as the run did."""
    if stored.version < 3:  # It has no digest of its code. Since then, only rewards for pictures have changed.
        return stored.medium is None and not config.build(stored.task)[0].medium_for({})
    same_digest = stored.reward == settings_of(config, stored.task).reward
    return same_digest and unchanged_terms(stored, config) == stored.terms.keys()


def term_digest(term: Term, config: Config) -> str:
    """It changes with the term's options, files and code, and with the models that it can ask."""
    options = _by_content(term.model_dump(exclude={"weight", "condition"}))
    embedder = [Embedder(config.embedder).name, config.embedder.precision] if _can_ask(term, 1) else None
    judge = [config.judge.named_model, config.judge.model_dump(include=_JUDGE_ANSWERS)] if _can_ask(term, 2) else None
    return _digest([options, code_version(type(term)), embedder, judge])


def _can_ask(term: Term, stage: int) -> bool:
    """Whether the term can ask the model of a stage. A user's term can ask any."""
    return term.stage >= stage or not is_built_in(type(term))


def _models(term: Term, config: Config) -> dict[str, str | None]:
    """The revision of each model that the term can ask, its own `model` included. A judge's server tells none."""
    models: dict[str, str | None] = {}
    for model in (config.embedder if _can_ask(term, 1) else None, getattr(term, "model", None)):
        options = EmbedderOptions(model=model) if isinstance(model, str) else model
        if isinstance(options, EmbedderOptions):
            models[options.model] = cached_revision(options.model, options.pinned_revision)
    if _can_ask(term, 2) and config.judge.named_model:
        models[config.judge.named_model] = None
    return models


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


def _digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda item: sorted(item) if isinstance(item, set) else str(item))
    # A default of 1 becomes 1.0 once a config changes any option of its term.
    return hashlib.sha256(repr(json.loads(text, parse_int=float)).encode()).hexdigest()[:16]
