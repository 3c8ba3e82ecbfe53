"""Fitting the taste probe to ratings and pairs, and saying how far it can be trusted."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limner.config import Config
from limner.config.naming import builtin_task, builtin_tasks
from limner.core.errors import InputError
from limner.core.progress import Progress, no_progress
from limner.core.scorer import in_order
from limner.models.crossval import Validation, cross_validate
from limner.models.probe import Probe
from limner.pipeline.pipeline import Pipeline
from limner.runs.log import is_run, read_settings
from limner.runs.ratings import read_ratings
from limner.scoring.configs import config_for_pairs, with_probe
from limner.scoring.pairs.held_out import HeldOut, embeddings_of, held_out_agreement
from limner.scoring.pairs.measuring import Judged, judge_pairs
from limner.scoring.pairs.reading import PairReader, holds_pairs
from limner.scoring.rated import MAX_RATINGS, Rated, drawn, embedding_of, read_rated, save_references
from limner.tasks import CAPTION_TASK, DEFAULT_TASK

ENOUGH = 50
"""Distinct pictures, below which the held-out figures swing too far to rely on."""
ENOUGH_OF_EACH = 10
ENOUGH_PAIRS = 20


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
    pairs: int = 0
    held_out: HeldOut | None = None
    """None if there were too few pairs to hold any out."""


def fit_probe(
    sources: Sequence[Path],
    out: Path,
    config: Config | None = None,
    references: Path | None = None,
    progress: Progress = no_progress,
    trust_code: bool = False,
) -> Fit:
    """Fit a probe to runs, folders and tables of ratings or pairs, and save it.

    The default embedder is the latest rated run's. Pairs are scored with their run's reward, or else with `draw`.
    """
    _check_target(out)
    paired = [source for source in sources if holds_pairs(source)]
    rated = read_rated([each for each in sources if each not in paired or (is_run(each) and read_ratings(each))])
    is_svg = any(one.path.suffix.lower() == ".svg" for one in rated)
    usual_task = config.task if config else CAPTION_TASK if is_svg else None
    task = next((one.record.task for one in reversed(rated) if one.record), usual_task)
    if paired:
        config = config_for_pairs(paired, config, _config_of(rated), trust_code)
    config = config or _config_of(rated)
    judged: list[Judged] = []
    with tempfile.TemporaryDirectory() as scratch, Pipeline(config) as pipeline:
        reader = PairReader(pipeline, Path(scratch), MAX_RATINGS)
        embedder, room = pipeline.tools.embedder, asyncio.Semaphore(16)
        for source in paired:
            reader.read(source)
            task = reader.pairs[-1].chosen.sample().label.get("task", config.task)
        rated = list(filter(None, in_order(drawn(one, pipeline.tools.renderer, Path(scratch)) for one in rated)))
        ratings = [one.rating for one in rated]
        if len(counts := Counter(ratings)) < 2 and not paired:
            found = f"all {len(rated)} are {ratings[0]}" if rated else "no rated file can be used"
            raise InputError(f"too few ratings: {found}, and a probe needs two kinds at least")
        embeddings = np.array(list(progress(in_order(embedding_of(one, embedder, room) for one in rated), len(rated))))
        if paired:
            judged, _ = judge_pairs(pipeline, reader.pairs, Path(scratch), progress)
        copied = save_references([one for one in rated if one.rating == "love"], references) if references else set()
        probe = Probe.fit(embeddings, ratings, embedder.name, embeddings_of(judged))
        probe.save(out)
        validation = held_out = None
        with suppress(InputError):
            validation = cross_validate(embeddings, ratings) if len(counts) > 1 else None
        if paired:
            held_out = held_out_agreement(judged, embeddings, ratings, with_probe(config, out))
    warnings = _pair_warnings(held_out) if paired else _warnings(counts, validation)
    return Fit(probe, counts, validation, warnings, copied, _config_key(task), len(judged), held_out)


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


def _pair_warnings(held_out: HeldOut | None) -> list[str]:
    if held_out is None:
        return [f"too few pairs to trust, or even to test. Give at least {ENOUGH_PAIRS}, with different pictures."]
    warnings = []
    if held_out.pairs < ENOUGH_PAIRS:
        warnings.append(f"too few pairs to trust. Give at least {ENOUGH_PAIRS}.")
    if held_out.probe_alone.interval[0] <= 0.5:
        warnings.append("the probe is not clearly better than chance. Give more pairs before you train with it.")
    if held_out.after is None:
        warnings.append("this reward has no task or term that takes a probe. Add the term taste to use it.")
    elif held_out.after.agreement < held_out.before.agreement:
        warnings.append("the reward agrees with you more often without this probe.")
    return warnings
