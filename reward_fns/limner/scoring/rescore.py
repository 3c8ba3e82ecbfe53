"""Scoring pictures that are already painted: a stored run under another reward, or one picture under many labels."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.config import Config
from limner.core import Attempt, Picture, Reading, Rejected, Sample, Score, Task, Term
from limner.core.errors import LimnerError, SetupError, describe
from limner.core.scorer import submit, wait
from limner.runs.log import Record, RunReader, read_settings
from limner.runs.settings import Settings
from limner.scoring.formula import combine
from limner.scoring.pipeline import Pipeline

BATCH = 64


class _StoredPicture(Picture):
    """Decoded only if a term looks at the pixels, which new weights and a new probe do not."""

    path: Path

    def __init__(self, path: Path, score: Score) -> None:
        error = (score.reason or "").partition("stopped part-way: ")[2].removesuffix(")" if score.gate else "")
        error = error or "an error"
        vars(self).update(path=path, engine=score.engine, repairs=tuple(score.repairs))
        vars(self).update(error=error if score.partial else None)

    @cached_property
    def image(self) -> Image.Image:
        with Image.open(self.path) as stored:
            return stored.convert("RGB")


@dataclass(frozen=True)
class _Replay(Attempt):
    task: str
    kept: Mapping[str, Reading]
    vector: NDArray[np.float32] | None

    async def embedding(self) -> NDArray[np.float32]:
        return await super().embedding() if self.vector is None else self.vector


class Rescorer(Pipeline):
    """A pipeline that is handed the picture, and starts a term only once it has to measure with it."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.measured = Counter[str]()
        """How often each term was measured instead of taken from the log."""
        self._settings: dict[str, Settings] = {}

    def run(self, folder: Path) -> Iterator[tuple[Record, Score]]:
        """Each record of a run with its new score, oldest first. Nothing is rendered."""
        records = (stored.record for stored in RunReader(folder).new())
        old: dict[str | None, Settings | None] = {}

        async def score(batch: list[Record]) -> list[Score]:
            return await asyncio.gather(*(self._again(folder, record, old[record.settings]) for record in batch))

        while batch := list(islice(records, BATCH)):
            old |= {name: read_settings(folder, name) for name in {record.settings for record in batch} - old.keys()}
            scores = wait(score(batch))
            self._watch.observe(new for was, new in zip(batch, scores, strict=True) if was.score.status != "unscored")
            yield from zip(batch, scores, strict=True)

    async def under_labels(self, variants: Sequence[Sample]) -> list[Score]:
        """Score samples that differ only in their label, painting once. Any loop may await this."""
        return await asyncio.wrap_future(submit(self._under_labels(variants)))

    async def _under_labels(self, variants: Sequence[Sample]) -> list[Score]:
        (name,) = {self.task_of(sample) for sample in variants}
        await self._ready(name)
        try:
            picture = await self._task(name)[0].picture(variants[0], self._tools)
        except Exception as error:
            return [_failed(error)] * len(variants)
        replays = (_Replay(sample, picture, self._tools, name, {}, None) for sample in variants)
        return await asyncio.gather(*map(self._judge, replays))

    async def _again(self, folder: Path, record: Record, old: Settings | None) -> Score:
        name, score = record.task, record.score
        task, terms = self._task(name)
        if record.picture is None and not score.terms and type(task).picture is not Task.picture:
            return score  # It was never painted, and no reward changes that.
        if name not in self._settings:
            self._settings[name] = Settings.of(self.config, name)
        same = {key for key, digest in self._settings[name].terms.items() if old and old.terms.get(key) == digest}
        if score.gate and score.gate not in same:
            # The log names only the first gate that rejected a sample. Others may have rejected it too.
            last = max((terms[key].stage for key in score.terms if key in terms), default=0)
            same = {key for key in same if terms[key].stage < last}
        kept = {
            key: Reading(value, score.notes.get(key, ""), key == score.gate, score.caps.get(key))
            for key, value in score.terms.items()
            if key in same
        }
        picture = _StoredPicture(folder / record.picture, score) if record.picture else None
        vector = record.vector() if record.embedder == self._tools.embedder.name else None
        return await self._judge(_Replay(record.sample, picture, self._tools, name, kept, vector))

    async def _judge(self, replay: _Replay) -> Score:
        task, terms = self._task(replay.task)
        try:
            return combine(task, terms, await self._measure(terms, replay, {}), replay.picture)
        except SetupError:
            raise
        except Exception as error:
            return _failed(error)

    async def _read(self, name: str, term: Term, attempt: Attempt, timings: dict[str, float]) -> Reading:
        assert isinstance(attempt, _Replay)
        if name in attempt.kept:
            return attempt.kept[name]
        try:
            await self._tools.shared(("term", attempt.task, name), lambda: term.start(self._tools))
        except (LimnerError, OSError, ValueError) as error:
            raise SetupError(f"term {name} of task {attempt.task} cannot start: {describe(error)}") from error
        self.measured[name] += 1
        return await super()._read(name, term, attempt, timings)


def _failed(error: Exception) -> Score:
    if isinstance(error, Rejected):
        return Score(status="rejected", reward=0.0, reason=str(error))
    return Score(status="unscored", reward=None, reason=": ".join([*getattr(error, "__notes__", []), describe(error)]))
