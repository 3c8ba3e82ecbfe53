"""`limner fit`."""

from __future__ import annotations

import asyncio
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from limner import Config, InputError
from limner.files.images import list_files
from limner.models.embedder import Embedder
from limner.models.probe import Probe
from limner.runs.log import read_settings
from limner.runs.ratings import RATINGS
from limner.scoring.rated import Rated, embedding_of, read_rated, save_references
from limner_plugin.cli.common import ConfigOption, SummaryOption, each, print_json

if TYPE_CHECKING:
    from limner.models.crossval import Validation

ENOUGH = 50
"""Distinct pictures, below which the held-out figures swing too far to rely on."""
ENOUGH_OF_EACH = 10


def command(
    sources: Annotated[
        list[Path], typer.Argument(metavar="RUN|DIR|CSV...", help="Rated runs, love/okay/nope folders, or tables.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the probe.")] = Path("probe.json"),
    references: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the loved pictures here, for the judge.")
    ] = None,
    config: ConfigOption = None,
    json: SummaryOption = False,
) -> None:
    """Fit the taste probe to your ratings, and say how far it can be trusted."""
    from limner.models.crossval import cross_validate

    _check_target(out)
    rated = read_rated(sources)
    ratings = [one.rating for one in rated]
    counts = Counter(ratings)
    if len(counts) < 2:
        raise InputError(f"too few ratings: all {len(rated)} are {ratings[0]}, and a probe needs two kinds at least")
    embedder = Embedder((Config.load(config) if config else _config_of(rated)).embedder)
    embeddings = asyncio.run(_embed(rated, embedder, json))
    probe = Probe.fit(embeddings, ratings, embedder.name)
    try:
        validation = cross_validate(embeddings, ratings)
    except InputError:
        validation = None
    probe.save(out)
    doubts = _doubts(counts, validation)
    copied = save_references([one for one in rated if one.rating == "love"], references) if references else set()

    if json:
        figures = asdict(validation) if validation else None
        print_json({"probe": str(out), "counts": probe.counts, "held_out": figures, "warnings": doubts})
        return
    print(f"{len(rated)} ratings: {', '.join(f'{counts[name]} {name}' for name in RATINGS)}")
    if validation:
        low, high = validation.interval
        print(f"Held out, as {validation.groups} distinct pictures with near-duplicates in one fold:")
        print(
            f"  pair accuracy     {validation.pair_accuracy:5.2f}  (90% interval {low:.2f} to {high:.2f}; chance 0.50)"
        )
        print(f"  rank correlation  {validation.rank_correlation:5.2f}  (chance 0.00)")
    for doubt in doubts:
        print(f"warning: {doubt}")
    print(f"Saved {out}. To train with it, set tasks.eye.terms.taste.probe to its path.")
    if references and copied:
        others = len(list_files(references)) - len(copied)
        print(
            f"Copied {len(copied)} loved pictures to {references}" + (f", beside {others} others." if others else ".")
        )
    elif references:
        print(f"warning: no picture is rated love, so none was copied to {references}.")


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


async def _embed(rated: list[Rated], embedder: Embedder, quiet: bool) -> NDArray[np.float32]:
    vectors: list[NDArray[np.float32]] = []
    room = asyncio.Semaphore(16)
    try:
        await each(
            rated, lambda one: embedding_of(one, embedder, room), lambda _, v: vectors.append(v), quiet, "Embedding"
        )
    finally:
        await embedder.close()
    return np.stack(vectors)


def _doubts(counts: Counter[str], validation: Validation | None) -> list[str]:
    if validation is None:
        return [f"too few ratings to trust, or even to test. Rate at least {ENOUGH} different pictures."]
    doubts = []
    scarce = [name for name in ("love", "nope") if counts[name] < ENOUGH_OF_EACH]
    if validation.groups < ENOUGH:
        doubts.append(f"too few ratings to trust: {validation.groups} distinct pictures. Rate at least {ENOUGH}.")
    elif scarce:
        doubts.append(f"too few ratings to trust: rate at least {ENOUGH_OF_EACH} pictures {' and '.join(scarce)}.")
    if validation.interval[0] <= 0.5:
        doubts.append("the probe is not clearly better than chance. Rate more pictures before you train with it.")
    return doubts
