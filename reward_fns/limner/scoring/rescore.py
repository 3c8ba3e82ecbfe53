"""Scoring a stored run under another reward. Nothing is rendered, and only terms that changed are measured again."""

import asyncio
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from limner.config import Config
from limner.core import Drawing, Reading, Sample, Score, Vector
from limner.core.errors import InputError
from limner.core.progress import Progress, no_progress
from limner.core.scorer import in_order
from limner.pipeline.digests import settings_of, unchanged_terms
from limner.pipeline.formula import own_score, pay_episode, stored_reading
from limner.pipeline.outage import OutageWatch
from limner.pipeline.pipeline import Pipeline
from limner.runs.log import Record, RunWriter, read_settings, stored_file
from limner.runs.settings import RewardSettings
from limner.runs.shelf import Shelf
from limner.runs.steps import Place
from limner.runs.timeline import Timeline
from limner.scoring.compare import GroupChange
from limner.scoring.configs import require_probe, stored_config


@dataclass
class Rescored:
    groups: dict[int, GroupChange] = field(default_factory=dict)
    measured: Counter[str] = field(default_factory=Counter)
    """How often each term was measured instead of taken from the log."""
    status_changes: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """The reasons why samples could not be scored again."""


def rescore(
    run: Path,
    config: Config | str | Path | None = None,
    *,
    probe: Path | None = None,
    out: Path | None = None,
    group_size: int | None = None,
    groups_per_step: int | None = None,
    progress: Progress = no_progress,
    trust_code: bool = False,
) -> Rescored:
    """Compare a run's rewards with those of `config`, by default its own. `out` stores the result as a new run."""
    timeline = Timeline(run, group_size, groups_per_step)
    reward = stored_config(run, trust_code) if config is None else Config.load(config)
    reward = require_probe(reward, probe) if probe else reward
    result = Rescored()
    with Pipeline(reward) as pipeline, _new_run(out) if out else nullcontext() as writer:
        pipeline.tools.shelf = Shelf(out, earlier_run=run)
        replay = _Replay(pipeline, run, result.measured)
        for record, place, sample, score in progress(replay.scores(timeline), None):
            about = category.value if (category := timeline.category(record)) else record.task
            group = result.groups.setdefault(place.group, GroupChange(place.step, about))
            group.add(sample.name or record.id, record.score.reward, score.reward)
            if score.status != record.score.status:
                result.status_changes[f"{record.score.status} -> {score.status}"] += 1
            never_drawn = record.picture is None and score.reason == record.score.reason
            if score.status == "unscored" and score is not record.score and not (never_drawn and sample.earlier):
                result.failures[score.reason or ""] += 1
            if writer:
                picture, settings = stored_file(run, record.picture), replay.change(record).settings
                images = [image for name in record.prompt_images if (image := stored_file(run, name))]
                vector = record.vector()
                writer.write(record.task, sample, score, picture, vector, record.embedder, settings, images=images)
    if not result.groups:
        raise InputError(f"{run} holds no samples yet")
    return result


@contextmanager
def _new_run(out: Path) -> Iterator[RunWriter]:
    """The folder must be empty, or hold what an interrupted rescore left, which goes."""
    unfinished = out / ".unfinished"
    if unfinished.exists():
        shutil.rmtree(out / "samples", ignore_errors=True)
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty; name a new folder with --out")
    writer = RunWriter(out)
    unfinished.touch()
    yield writer
    unfinished.unlink()


class _Change(NamedTuple):
    """From the settings that a record was scored with to the new ones."""

    unchanged: set[str]
    same_precision: bool
    settings: RewardSettings


class _Replay:
    """Hands a run's pictures, readings and embeddings back to a pipeline."""

    def __init__(self, pipeline: Pipeline, run: Path, measured: Counter[str]) -> None:
        self._pipeline, self._run, self._measured = pipeline, run, measured
        self._changes: dict[tuple[str, str | None], _Change] = {}

    def scores(self, timeline: Timeline) -> Iterator[tuple[Record, Place, Sample, Score]]:
        """Each record with its new score, oldest first. The sample holds the new scores of its earlier turns."""
        failures = self._pipeline.config.failures
        outage = OutageWatch(failures.window, failures.max_unscored)
        jobs = (self._episode(stored.record, place) for stored, place in timeline.follow())
        for record, place, sample, score in in_order(jobs):
            if record.score.status != "unscored":
                outage.observe([score])
            yield record, place, sample, score

    def change(self, record: Record) -> _Change:
        if (key := (record.task, record.settings)) not in self._changes:
            config, old = self._pipeline.config, read_settings(self._run, record.settings)
            unchanged = unchanged_terms(old, config) if old else set()
            precision = old.config.get("embedder", {}).get("precision", "auto") if old else config.embedder.precision
            same_precision = precision == config.embedder.precision
            if old:  # The pictures stay, and so does the record of how they were drawn and grouped.
                kept = {name: old.config.get(name, {}) for name in ("render", "rollout")}
                drawn = Config.model_validate(kept)
                config = config.model_copy(update={name: getattr(drawn, name) for name in kept})
            self._changes[key] = _Change(unchanged, same_precision, settings_of(config, record.task))
        return self._changes[key]

    async def _episode(self, record: Record, place: Place) -> tuple[Record, Place, Sample, Score]:
        alone, turns = record.sample.model_copy(update={"earlier": []}), []
        for turn, picture in zip(record.sample.earlier, record.earlier_pictures, strict=True):
            asked = alone.model_copy(update={"completion": turn.completion, "truncated": False})
            score = await self._turn(record, asked, turn.score, picture, None)
            png = await asyncio.to_thread((self._run / picture).read_bytes) if picture else None
            turns.append(turn.model_copy(update={"score": score.model_copy(update={"png": png})}))
        same_model = record.embedder == self._pipeline.tools.embedder.name and self.change(record).same_precision
        old = own_score(record.score)
        score = await self._turn(record, alone, old, record.picture, record.vector() if same_model else None)
        config = self._pipeline.config
        weights = config.turn_weights if config.episode else record.sample.turn_weights
        if turns:
            last = score.model_copy(update={"unchanged": record.score.unchanged})
            score = pay_episode([turn.score for turn in turns], last, weights)
        return (
            record,
            place,
            alone.model_copy(update={"earlier": turns, "turn_weights": weights if turns else None}),
            score,
        )

    async def _turn(self, record: Record, sample: Sample, old: Score, png: str | None, vector: Vector | None) -> Score:
        pipeline = self._pipeline
        name = pipeline.task_of(sample, record.task)
        task = pipeline.task(name)[0]
        if png or old.terms:
            drawing = Drawing.stored(old, self._run / png if png else None, name)
        elif task.scores_text or (old.status == "unscored" and not task.medium_for(sample.label)):
            drawing = await pipeline.draw(sample.model_copy(update={"label": sample.label | {"task": name}}))
        else:
            return old  # It was never drawn, and no reward changes that.
        score = await pipeline.measure(sample, drawing, readings=self._readings(record, old), embedding=vector)
        self._measured.update(score.timings.keys())
        return score

    def _readings(self, record: Record, old: Score) -> dict[str, Reading]:
        """The stored readings that still hold."""
        terms, unchanged = self._pipeline.task(record.task)[1], self.change(record).unchanged
        if old.gate and old.gate not in unchanged:
            # The log names only the first gate that rejected a sample. Others of its stage may have rejected it too.
            last = max((terms[key].stage for key in old.terms if key in terms), default=0)
            unchanged = {key for key in unchanged if terms[key].stage < last}
        return {key: stored_reading(old, key) for key in old.terms if key in unchanged}
