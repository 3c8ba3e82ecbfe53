"""Reply -> sketch -> picture -> gates -> terms -> score -> log."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limner.config import Config
from limner.config.naming import task_name
from limner.core import Attempt, Picture, Reading, Rejected, Sample, Score, Task, Term
from limner.core.errors import InputError, SetupError, describe
from limner.core.scorer import Scorer
from limner.runs.log import RunWriter
from limner.scoring.formula import combine
from limner.scoring.outage import OutageWatch
from limner.scoring.toolbox import Toolbox

logger = logging.getLogger("limner")

IN_FLIGHT = 256
"""Samples being worked on at once. It bounds the pictures held in memory."""
REMEMBERED = 4096
"""Recent embeddings that are kept for the health monitor."""


class Pipeline(Scorer):
    """Scores in this process, and logs every sample if `run` names a folder. It pickles as its settings alone."""

    def __init__(self, config: Config | None = None, run: str | Path | None = None) -> None:
        self.config = config or Config()
        self._run = None if run is None else Path(run).absolute()
        self._log_failing = False
        self._log = RunWriter(Path(run), self.config) if run is not None else None
        self._tools = Toolbox(self.config)
        self._tasks: dict[str, tuple[Task, dict[str, Term]]] = {}
        self._watch = OutageWatch(self.config.failures.window, self.config.failures.max_unscored)
        self._embeddings: dict[int, NDArray[np.float32]] = {}
        self._room = asyncio.Semaphore(IN_FLIGHT)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self._run)

    def task_of(self, sample: Sample) -> str:
        """The name of the sample's task. Raises InputError if the label does not suit it."""
        name = task_name(sample.label.get("task", self.config.task))
        try:
            task, terms = self._task(name)
            task.check(sample.label)
            for term in terms.values():
                term.check(sample.label)
        except (ValueError, InputError) as error:
            cause = str(error) if type(error) is ValueError else describe(error)
            raise InputError(f"label{f' of {sample.name}' if sample.name else ''}: {cause}") from None
        return name

    def _task(self, name: str) -> tuple[Task, dict[str, Term]]:
        if name not in self._tasks:
            self._tasks[name] = self.config.build(name)
        return self._tasks[name]

    async def _start(self) -> None:
        await asyncio.gather(*map(self._ready, self.config.task_names()))

    async def _close(self) -> None:
        await self._tools.close()

    async def _ready(self, name: str) -> None:
        async def start(what: str, part: Task | Term) -> None:
            try:
                await part.start(self._tools)
            except Exception as error:
                raise SetupError(f"{what} cannot start: {describe(error)}") from error

        async def start_all() -> None:
            task, terms = self._task(name)
            parts = [start(f"term {key} of task {name}", term) for key, term in terms.items()]
            await asyncio.gather(start(f"task {name}", task), *parts)

        await self._tools.shared(("task", name), start_all)

    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]:
        names = [self.task_of(sample) for sample in samples]
        await asyncio.gather(*map(self._ready, set(names)))
        scores = await asyncio.gather(*(self._one(s, name, pictures) for s, name in zip(samples, names, strict=True)))
        self._watch.observe(scores)
        return scores

    async def _one(self, sample: Sample, name: str, pictures: bool) -> Score:
        task, terms = self._task(name)
        picture: Picture | None = None
        async with self._room:
            began = time.monotonic()
            timings: dict[str, float] = {}
            try:
                picture = await task.picture(sample, self._tools)
                timings["render"] = time.monotonic() - began
                readings = await self._measure(terms, Attempt(sample, picture, self._tools), timings)
                score = combine(task, terms, readings, picture)
            except Rejected as rejection:
                score = Score(status="rejected", reward=0.0, reason=str(rejection))
            except Exception as error:
                reason = ": ".join([*getattr(error, "__notes__", []), describe(error)])
                logger.warning("sample unscored: %s", reason)
                drawn = {"repairs": list(picture.repairs), "engine": picture.engine} if picture else {}
                score = Score(status="unscored", reward=None, reason=reason).model_copy(update=drawn)
            timings["total"] = time.monotonic() - began
            score = score.model_copy(update={"timings": {key: round(t, 4) for key, t in timings.items()}})
            png = await asyncio.to_thread(lambda: picture.png) if picture and (pictures or self._log) else None
            if picture and png and (embedding := self._tools.known_embedding(picture)) is not None:
                self._embeddings.pop(hash(png), None)
                self._embeddings[hash(png)] = embedding
                if len(self._embeddings) > REMEMBERED:
                    del self._embeddings[next(iter(self._embeddings))]
            await self._record(name, sample, score, png)
        return score.model_copy(update={"png": png}) if pictures else score

    def _embedding_of(self, png: bytes | None) -> NDArray[np.float32] | None:
        """The embedding of a recent picture, if a term asked for it."""
        return self._embeddings.get(hash(png)) if png else None

    async def _record(self, name: str, sample: Sample, score: Score, png: bytes | None) -> None:
        """A full disk costs the log its samples, but must not cost the trainer its step."""
        if not self._log:
            return
        embedding = self._embedding_of(png)
        embedder = self._tools.embedder.name if embedding is not None else None
        try:
            await asyncio.to_thread(self._log.write, name, sample, score, png, embedding, embedder)
        except (OSError, ValueError) as error:
            if not self._log_failing:
                logger.error("samples are missing from the run log in %s: %s", self._run, describe(error))
            self._log_failing = True
        else:
            self._log_failing = False

    async def _measure(
        self, terms: Mapping[str, Term], attempt: Attempt, timings: dict[str, float]
    ) -> dict[str, Reading]:
        readings: dict[str, Reading] = {}
        for stage in sorted({term.stage for term in terms.values()}):
            names = [name for name, term in terms.items() if term.stage == stage]
            work = (self._read(name, terms[name], attempt, timings) for name in names)
            results = dict(zip(names, await asyncio.gather(*work, return_exceptions=True), strict=True))
            readings |= {name: result for name, result in results.items() if isinstance(result, Reading)}
            if any(reading.reject for reading in readings.values()):
                break
            if errors := [result for result in results.values() if isinstance(result, BaseException)]:
                raise next((error for error in errors if isinstance(error, Rejected)), errors[0])
        return readings

    async def _read(self, name: str, term: Term, attempt: Attempt, timings: dict[str, float]) -> Reading:
        began = time.monotonic()
        tries_left = self.config.failures.retries
        while True:
            try:
                async with asyncio.timeout(self.config.failures.term_seconds) as limit:
                    reading = await term.measure(attempt)
                if not isinstance(reading, Reading):
                    raise TypeError(f"measure() must return a Reading, not {type(reading).__name__}")
                for number in (reading.value, reading.cap or 0):
                    if not 0 <= number <= 1:
                        raise ValueError(f"{number} is not in [0, 1]")
            except Exception as error:
                if not tries_left or isinstance(error, Rejected):
                    error.add_note(f"{name}: over failures.term_seconds" if limit.expired() else name)
                    raise
                tries_left -= 1
            else:
                timings[name] = time.monotonic() - began
                return replace(reading, value=float(reading.value))
