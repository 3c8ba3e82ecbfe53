"""The scorer that works in this process: draw the sample, measure the picture, tell the observers."""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from limner.config import Config
from limner.config.naming import task_name
from limner.core import (
    Attempt,
    Drawing,
    Label,
    Observer,
    Picture,
    Reading,
    Rejected,
    Sample,
    Score,
    Scored,
    Task,
    Term,
    Vector,
)
from limner.core.errors import InputError, SetupError, describe
from limner.core.score import Receipt
from limner.core.scorer import Scorer
from limner.core.task import makes_pictures
from limner.core.tools import Embedder, Judge, Renderer
from limner.files.images import read_image
from limner.pipeline.formula import combine, pay_episode
from limner.pipeline.labels import check_label
from limner.pipeline.measuring import Known, Measurement, Measurer, shape_gate
from limner.pipeline.outage import OutageWatch
from limner.pipeline.recording import Recorder
from limner.pipeline.toolbox import Toolbox
from limner.pipeline.turns import repeated_drawing
from limner.pipeline.variety import varied
from limner.replies.answer import require_answer
from limner.runs.log import encoded_vector

logger = logging.getLogger("limner")

IN_FLIGHT = 256
"""Samples being worked on at once. It bounds the pictures held in memory."""
MAX_PICTURE_SIDE = 2048
"""A finished picture with a longer side is scaled down to this."""


class Pipeline(Scorer):
    """Scores in this process, and logs every sample if `run` names a folder.

    A renderer, embedder or judge that is passed in takes the place of the config's, and is left open by `close`. The
    pipeline pickles as its config and run alone.
    """

    def __init__(
        self,
        config: Config | str | Path | None = None,
        run: str | Path | None = None,
        *,
        renderer: Renderer | None = None,
        embedder: Embedder | None = None,
        judge: Judge | None = None,
        measurer: Measurer | None = None,
        observers: Iterable[Observer] = (),
    ) -> None:
        self.config = Config.load(config)
        self.run = None if run is None else Path(run).absolute()
        self.tools = Toolbox(self.config, renderer, embedder, judge)
        self._recorder = Recorder(self.run, self.config) if self.run else None
        self.observers: list[Observer] = [*filter(None, [self._recorder]), *observers]
        """They see each sample in this order, before the outage watch can raise."""
        self._measurer = measurer
        self._outage = OutageWatch(self.config.failures.window, self.config.failures.max_unscored)
        self._tasks: dict[str, tuple[Task, dict[str, Term]]] = {}
        self._room = asyncio.Semaphore(IN_FLIGHT)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self.run)

    def task(self, name: str) -> tuple[Task, dict[str, Term]]:
        """A task and its terms, as the config sets them."""
        if (name := task_name(name)) not in self._tasks:
            self._tasks[name] = self.config.build(name)
        return self._tasks[name]

    def task_of(self, sample: Sample, default: str | None = None) -> str:
        """The name of the sample's task. Raises InputError if the label does not suit it."""
        name = self._task_name(sample, default)
        try:
            task, terms = self.task(name)
            check_label(name, task, terms, sample.label, bool(self.config.judge.address))
            if sample.picture is not None and not makes_pictures(task, sample.label):
                raise ValueError(f"the task {name} scores text, and this is a picture")
        except (ValueError, InputError) as error:
            cause = str(error) if type(error) is ValueError else describe(error)
            raise _label_error(sample, cause) from None
        return name

    async def draw(self, sample: Sample) -> Drawing:
        """The first step of scoring. A failure to draw is part of the result; only InputError and SetupError rise."""
        return (await self._in_background(self._draw(sample)))[0]

    async def measure(
        self,
        sample: Sample,
        drawing: Drawing,
        *,
        readings: Mapping[str, Reading] | None = None,
        embedding: Vector | None = None,
    ) -> Score:
        """The second step: gates, terms and the formula. No observer sees the result.

        Terms in `readings` are neither started nor measured, and an `embedding` stands in for the picture's own.
        """
        return await self._in_background(self._measure(sample, drawing, Known(readings or {}, embedding)))

    async def assess(self, sample: Sample) -> Scored:
        """Both steps, with all that observers need. `report` then shows it to them."""
        return await self._in_background(self._assess(sample, with_png=True))

    async def report(self, scored: Scored) -> None:
        """Show a sample to the observers, unless it is a preview. Raises OutageError."""
        await self._in_background(self._report(scored))

    def with_receipt(self, scored: Scored) -> Score:
        """The score, with what `vary` needs if it is a training sample's and variety is on."""
        takes_part = self.config.variety.weight and scored.sample.purpose == "train" and scored.score.status == "ok"
        if not takes_part or scored.embedding is None:
            return scored.score
        receipt = Receipt(id=scored.id, embedding=encoded_vector(scored.embedding))
        return scored.score.model_copy(update={"receipt": receipt})

    async def prepare(self, labels: Iterable[Label]) -> None:
        """Do ahead of time what samples with these labels will need. Scoring goes on meanwhile."""
        by_task: dict[str, list[Label]] = {}
        for label in labels:
            by_task.setdefault(task_name(label.get("task", self.config.task)), []).append(label)
        for name, own in by_task.items():
            await self._in_background(self._prepare(name, own))

    async def start_task(self, name: str) -> None:
        """Start a task and all its terms now. Raises SetupError."""
        await self._in_background(self._start_all(name, drawing=True))

    async def _start(self) -> None:
        await asyncio.gather(*map(self.start_task, self.config.task_names()))

    async def _prepare(self, name: str, labels: Sequence[Label]) -> None:
        task, terms = self.task(name)
        if not (self._measurer and await self._measurer.prepare(name, task, terms, labels)):
            await task.prepare(labels, self.tools)

    async def _vary(self, group: Sequence[Score]) -> list[Score]:
        scores = varied(group, self.config.variety)
        if self._recorder:
            await self._recorder.record_variety(scores)
        return scores

    async def _close(self) -> None:
        await self.tools.close()

    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]:
        async def score(sample: Sample) -> Score:
            scored = await self._assess(sample, pictures or bool(self.observers))
            await self._notify(scored)
            result = self.with_receipt(scored)
            return result if pictures else result.model_copy(update={"png": None})

        needs = {(self.task_of(sample), sample.picture is None) for sample in samples}
        await asyncio.gather(*(self._start_all(*need) for need in needs))
        scores = await asyncio.gather(*map(score, samples))
        self._outage.observe(s for sample, s in zip(samples, scores, strict=True) if sample.purpose != "preview")
        return scores

    async def _assess(self, sample: Sample, with_png: bool) -> Scored:
        name = self.task_of(sample)
        await self._start_all(name, drawing=sample.picture is None)
        if self._measurer is None:
            # A sample with new phrases waits here, where it holds up no other. If they fail, its terms will say so.
            with suppress(Exception):
                await self.task(name)[0].prepare([sample.label], self.tools)
        async with self._room:
            began = time.monotonic()
            repeated = repeated_drawing(self.task(name)[0], sample)
            drawing, known = (repeated, Known()) if repeated else await self._draw(sample, self._measurer)
            score = await self._measure(sample, drawing, known)
            if score.status == "unscored":
                logger.warning("sample unscored: %s", score.reason)
            timings = {"render": drawing.seconds, **score.timings, "total": time.monotonic() - began}
            picture = drawing.picture
            png = await picture.encoded() if picture and with_png else None
        extra = {"png": png, "timings": {key: round(t, 4) for key, t in timings.items()}, "unchanged": bool(repeated)}
        embedding = self.tools.known_embedding(picture) if picture and known.embedding is None else known.embedding
        embedder = None if embedding is None else self.tools.embedder.name
        return Scored(name, sample, score.model_copy(update=extra), embedding, embedder)

    async def _report(self, scored: Scored) -> None:
        await self._notify(scored)
        if scored.sample.purpose != "preview":
            self._outage.observe([scored.score])

    async def _notify(self, scored: Scored) -> None:
        for observer in self.observers if scored.sample.purpose != "preview" else ():
            await observer.observe(scored)

    async def _draw(self, sample: Sample, measurer: Measurer | None = None) -> tuple[Drawing, Known]:
        name = self._task_name(sample, None)
        task, terms = self.task(name)
        try:
            medium = task.medium_for(sample.label)
        except ValueError as error:
            raise _label_error(sample, str(error)) from None
        drawing = Drawing(task=name, medium=medium.name if medium else None, truncated=sample.truncated)
        if sample.picture is not None:
            image = await asyncio.to_thread(read_image, sample.picture, MAX_PICTURE_SIDE)
            return replace(drawing, picture=Picture(image)), Known()
        await self._start_part(name, None)
        began, known = time.monotonic(), Known()
        try:
            require_answer(sample)
            if measurer and medium and type(task).picture is Task.picture:
                picture, known = await measurer.draw_and_measure(name, terms, sample, medium)
                drawing = replace(drawing, picture=picture)
            else:
                drawing = replace(drawing, picture=await task.picture(sample, self.tools))
        except Exception as error:
            cut = isinstance(error, Rejected) and error.cause == "truncated"
            drawing = replace(drawing, failure=error, truncated=sample.truncated or cut)
        return replace(drawing, seconds=time.monotonic() - began - known.timings.get("node", 0)), known

    async def _measure(self, sample: Sample, drawing: Drawing, known: Known) -> Score:
        name = self.task_of(sample, drawing.task)
        task, terms = self.task(name)
        if drawing.failure:
            score = drawing.failed(drawing.failure)
        elif gate := shape_gate(task, drawing):
            score = combine(task, terms, gate, drawing)
        else:
            attempt = Attempt(sample, drawing.picture, self.tools, known.embedding, task.medium_for(sample.label))
            measurement = Measurement(
                terms, attempt, self.config.failures, known.readings, partial(self._start_part, name)
            )
            error = await measurement.run()
            score = drawing.failed(error) if error else combine(task, terms, measurement.readings, drawing)
            score = score.model_copy(update={"timings": {**known.timings, **measurement.timings}})
        if not sample.earlier or sample.purpose == "preview":
            return score
        return pay_episode(
            [turn.score for turn in sample.earlier], score, sample.turn_weights or self.config.turn_weights
        )

    def _task_name(self, sample: Sample, default: str | None) -> str:
        return task_name(sample.label.get("task", default or self.config.task))

    async def _start_all(self, name: str, drawing: bool) -> None:
        """Finished pictures need the terms, but no browser."""
        parts = [*([None] if drawing else []), *self.task(name)[1]]
        await self.tools.shared(
            ("all", name, drawing), lambda: asyncio.gather(*(self._start_part(name, p) for p in parts))
        )

    async def _start_part(self, name: str, term: str | None) -> None:
        """Start one term of a task, or with None the task itself, unless that is already done."""
        task, terms = self.task(name)
        part, what = (task, f"task {name}") if term is None else (terms[term], f"term {term} of task {name}")
        try:
            await self.tools.shared(("start", name, term), lambda: part.start(self.tools))
        except Exception as error:
            raise SetupError(f"{what} cannot start: {describe(error)}") from error


def _label_error(sample: Sample, cause: str) -> InputError:
    return InputError(f"label{f' of {sample.name}' if sample.name else ''}: {cause}")
