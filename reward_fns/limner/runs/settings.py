"""What a sample was scored with, so that a later reader can tell which stored readings still hold."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from limner.browser import Libraries
from limner.config import Config
from limner.core import Options, Term
from limner.models.embedder import Embedder

_SMALL = 64 << 20


class Settings(BaseModel):
    """One task's reward."""

    version: Literal[1] = 1
    task: str
    config: dict[str, Any]
    """Of the judge only the model is kept: its address may hold a password."""
    terms: dict[str, str]
    """A digest of all that each term's reading depends on. The weight is no part of it."""
    reward: str
    """A digest of the terms, their weights and the task's options."""
    libraries: Libraries | None = None
    """What a sketch task paints with."""
    seed: int = 0

    @classmethod
    def of(cls, config: Config, name: str) -> Self:
        task, terms = config.build(name)
        digests = {key: _term_digest(term, config) for key, term in terms.items()}
        plain = json.loads(json.dumps(config.model_dump(exclude_defaults=True, exclude={"judge"}), default=str))
        return cls(
            task=name,
            config=plain | ({"judge": {"model": config.judge.model}} if config.judge.model else {}),
            terms=digests,
            libraries=getattr(task, "libraries", None),
            seed=config.render.seed,
            reward=_digest([name, _options(task), digests, {key: term.weight for key, term in terms.items()}]),
        )


def _term_digest(term: Term, config: Config) -> str:
    options = _options(term)
    del options["weight"]
    model = {0: None, 1: Embedder(config.embedder).name}.get(term.stage, config.judge.model)
    return _digest([type(term).__qualname__, options, model])


def _options(part: Options) -> dict[str, Any]:
    return {name: _content(value) for name, value in part.model_dump().items()}


def _content(value: object) -> object:
    """An option that names a file or folder counts by its content: a probe may be refitted in place, or moved."""
    if not isinstance(value, str | Path) or not str(value).strip("./~"):
        return value
    try:
        path = Path(value).expanduser()
        files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        if sum(file.stat().st_size for file in files) > _SMALL:
            return [[str(file.relative_to(path)), file.stat().st_size] for file in files]
        return [[str(file.relative_to(path)), hashlib.sha256(file.read_bytes()).hexdigest()] for file in files]
    except (OSError, ValueError, RuntimeError):
        return value


def _digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda item: sorted(item) if isinstance(item, set) else str(item))
    # A default of 1 becomes 1.0 once a config changes any option of its term.
    return hashlib.sha256(repr(json.loads(text, parse_int=float)).encode()).hexdigest()[:16]
