"""Fitting the taste probe to ratings, and saying how far it can be trusted."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limner.browser.pool import BrowserPool
from limner.config import Config
from limner.config.naming import builtin_task, builtin_tasks
from limner.core.errors import InputError
from limner.core.progress import Progress, no_progress
from limner.core.scorer import in_order, wait
from limner.models.crossval import Validation, cross_validate
from limner.models.embedder import Embedder
from limner.models.probe import Probe
from limner.runs.log import read_settings
from limner.scoring.rated import Rated, drawn, embedding_of, read_rated, save_references
from limner.tasks import CAPTION_TASK, DEFAULT_TASK

ENOUGH = 50
"""Distinct pictures, below which the held-out figures swing too far to rely on."""
ENOUGH_OF_EACH = 10


@dataclass(frozen=True)
class Fit:
    probe: Probe
    counts: Counter[str]
    validation: Validation | None
    """None if there were too few ratings to hold any out."""
    warnings: list[str]
    references: set[Path]
    """The loved pictures that were copied."""
    config_key: str
    """Where a config names the probe, for the task of the latest rated sample."""


def fit_probe(
    sources: Sequence[Path],
    out: Path,
    config: Config | None = None,
    references: Path | None = None,
    progress: Progress = no_progress,
) -> Fit:
    """Fit a probe to rated runs, folders and tables, and save it. The default embedder is the latest rated run's."""
    _check_target(out)
    rated = read_rated(sources)
    is_svg = any(one.path.suffix.lower() == ".svg" for one in rated)
    usual_task = config.task if config else CAPTION_TASK if is_svg else None
    task = next((one.record.task for one in reversed(rated) if one.record), usual_task)
    config = config or _config_of(rated)
    embedder, browsers, room = Embedder(config.embedder), BrowserPool(config.render), asyncio.Semaphore(16)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            rated = list(filter(None, in_order(drawn(one, browsers, Path(scratch)) for one in rated)))
            ratings = [one.rating for one in rated]
            if len(counts := Counter(ratings)) < 2:
                found = f"all {len(rated)} are {ratings[0]}" if rated else "no rated file can be used"
                raise InputError(f"too few ratings: {found}, and a probe needs two kinds at least")
            vectors = in_order(embedding_of(one, embedder, room) for one in rated)
            embeddings = np.stack(list(progress(vectors, len(rated))))
        finally:
            wait(embedder.close())
            wait(browsers.close())
        copied = save_references([one for one in rated if one.rating == "love"], references) if references else set()
    probe = Probe.fit(embeddings, ratings, embedder.name)
    try:
        validation = cross_validate(embeddings, ratings)
    except InputError:
        validation = None
    probe.save(out)
    return Fit(probe, counts, validation, _warnings(counts, validation), copied, _config_key(task))


def _config_key(task: str | None) -> str:
    if task is None:  # Bare pictures do not say which task they are for.
        return " or ".join(_config_key(name) for name in (CAPTION_TASK, DEFAULT_TASK))
    own_option = task in builtin_tasks() and "probe" in builtin_task(task).model_fields
    return f"tasks.{task}.probe" if own_option else f"tasks.{task}.terms.taste.probe"


def _check_target(out: Path) -> None:
    try:
        if out.exists():
            Probe.load(out)
    except InputError:
        raise InputError(f"{out} exists and is not a probe; name another file with --out") from None


def _config_of(rated: list[Rated]) -> Config:
    """The embedder that the latest rated run used."""
    stored = (read_settings(one.run, one.record.settings) for one in reversed(rated) if one.run and one.record)
    settings = next(filter(None, stored), None)
    return Config(embedder=settings.config.get("embedder", {})) if settings else Config()


def _warnings(counts: Counter[str], validation: Validation | None) -> list[str]:
    if validation is None:
        return [f"too few ratings to trust, or even to test. Rate at least {ENOUGH} different pictures."]
    warnings = []
    scarce = [name for name in ("love", "nope") if counts[name] < ENOUGH_OF_EACH]
    if validation.groups < ENOUGH:
        warnings.append(f"too few ratings to trust: {validation.groups} distinct pictures. Rate at least {ENOUGH}.")
    elif scarce:
        warnings.append(f"too few ratings to trust: rate at least {ENOUGH_OF_EACH} pictures {' and '.join(scarce)}.")
    if validation.interval[0] <= 0.5:
        warnings.append("the probe is not clearly better than chance. Rate more pictures before you train with it.")
    return warnings
