"""The scorer that works in this process: it takes each sample through its task's step, and tells the observers."""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from limner.browser.chromium import usable_cores
from limner.config import Config
from limner.config.naming import task_name
from limner.core import Drawing, Label, Observer, Reading, Sample, Score, Scored, Task, Term, Vector
from limner.core.errors import InputError, describe
from limner.core.score import Receipt
from limner.core.scorer import Scorer
from limner.core.term import is_built_in
from limner.core.tools import Embedder, Judge, Renderer
from limner.pipeline.labels import check_label
from limner.pipeline.outage import OutageWatch
from limner.pipeline.recording import Recorder
from limner.pipeline.repeats import Repeats, repeated_drawing
from limner.pipeline.step import Known, Nodes, Step
from limner.pipeline.toolbox import Toolbox
from limner.pipeline.variety import varied
from limner.runs.log import encoded_vector

logger = logging.getLogger("limner")

IN_FLIGHT = 256
"""Samples being worked on at once, if they may wait for a judge, a node or a user's term."""
IN_FLIGHT_PER_CORE = 8
"""The same, if they only keep this machine busy. More would hold more pictures in memory, and finish no sooner."""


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
        nodes: Nodes | None = None,
        observers: Iterable[Observer] = (),
    ) -> None:
        self.config = Config.load(config)
        self.run = None if run is None else Path(run).absolute()
        self.tools = Toolbox(self.config, renderer, embedder, judge, self.run)
        self._recorder = Recorder(self.run, self.config) if self.run else None
        self.observers: list[Observer] = [*filter(None, [self._recorder]), *observers]
        """They see each sample in this order, before the outage watch can raise."""
        self._nodes = nodes
        self._outage = OutageWatch(self.config.failures.window, self.config.failures.max_unscored)
        self._steps: dict[str, Step] = {}
        self._repeats = Repeats()
        self._room = asyncio.Semaphore(IN_FLIGHT)
        self._local_room = asyncio.Semaphore(min(IN_FLIGHT, IN_FLIGHT_PER_CORE * usable_cores()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self.run)

    def task(self, name: str) -> tuple[Task, Mapping[str, Term]]:
        """A task and its terms, as the config sets them."""
        step = self._step(name)
        return step.task, step.terms

    def task_of(self, sample: Sample, default: str | None = None) -> str:
        """The name of the sample's task. Raises InputError if the label does not suit it."""
        name = self._task_name(sample, default)
        try:
            task, terms = self.task(name)
            check_label(name, task, terms, sample.label, bool(self.config.judge.address))
            if sample.picture is not None and task.scores_text:
                raise ValueError(f"the task {name} scores text, and this is a picture")
        except (ValueError, InputError) as error:
            cause = str(error) if type(error) is ValueError else describe(error)
            raise _label_error(sample, cause) from None
        return name

    async def draw(self, sample: Sample) -> Drawing:
        """The first half of scoring. A failure to draw is part of the result; only InputError and SetupError rise."""
        step = self._step(self._task_name(sample, None))
        try:
            medium = step.task.medium_for(sample.label)
        except ValueError as error:
            raise _label_error(sample, str(error)) from None
        return await self._in_background(step.draw(sample, medium))

    async def makes_pictures(self, label: Label) -> bool:
        """Whether the label's task scores a picture. One that has no medium is given a reply, to see what it does."""
        sample = Sample(completion="?", label=label)
        if self._step(self._task_name(sample, None)).task.medium_for(label):
            return True
        drawing = await self.draw(sample)
        return bool(drawing.picture or drawing.failure)

    async def measure(
        self,
        sample: Sample,
        drawing: Drawing,
        *,
        readings: Mapping[str, Reading] | None = None,
        embedding: Vector | None = None,
    ) -> Score:
        """The second half: gates, terms and the formula. No observer sees the result.

        Terms in `readings` are neither started nor measured, and an `embedding` stands in for the picture's own.
        """
        step = self._step(self.task_of(sample, drawing.task))
        score, _ = await self._in_background(step.score(sample, Known(drawing, readings or {}, embedding)))
        return score

    async def assess(self, sample: Sample) -> Scored:
        """Both halves, with all that observers need. `report` then shows it to them."""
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
        await self._in_background(self._step(name).start())

    async def _start(self) -> None:
        await asyncio.gather(*map(self.start_task, self.config.task_names()))

    async def _prepare(self, name: str, labels: Sequence[Label]) -> None:
        step = self._step(name)
        if not (self._nodes and await self._nodes.prepare(step, labels)):
            await step.task.prepare(labels, self.tools)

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
        await asyncio.gather(*(self._step(name).start(drawing) for name, drawing in needs))
        scores = await asyncio.gather(*map(score, samples))
        self._outage.observe(s for sample, s in zip(samples, scores, strict=True) if sample.purpose != "preview")
        return scores

    async def _assess(self, sample: Sample, with_png: bool) -> Scored:
        step = self._step(self.task_of(sample))
        await step.start(drawing=sample.picture is None)
        if self._nodes is None:
            # A sample with new phrases waits here, where it holds up no other. If they fail, its terms will say so.
            with suppress(Exception):
                await step.task.prepare([sample.label], self.tools)
        async with self._room_for(step, sample), self._repeats.join(step, sample) as (known, pass_on):
            began = time.monotonic()
            if repeated := repeated_drawing(step.task, sample):
                known = Known(repeated)
            elif self._nodes and not known.drawing:
                known = await self._nodes.begin(step, sample)
            score, known = await step.score(sample, known)
            pass_on(known)
            if score.status == "unscored":
                logger.warning("sample unscored: %s", score.reason)
            assert known.drawing
            timings = {"render": known.drawing.seconds, **score.timings, "total": time.monotonic() - began}
            picture = known.drawing.picture
            png = await picture.encoded() if picture and with_png else None
        unchanged = bool(repeated or (png and sample.earlier and png == sample.earlier[-1].score.png))
        extra = {"png": png, "timings": {key: round(t, 4) for key, t in timings.items()}, "unchanged": unchanged}
        embedder = None if known.embedding is None else self.tools.embedder.name
        return Scored(step.name, sample, score.model_copy(update=extra), known.embedding, embedder)

    def _room_for(self, step: Step, sample: Sample) -> asyncio.Semaphore:
        may_wait = self._nodes or any(term.stage >= 2 or not is_built_in(type(term)) for term in step.terms.values())
        return self._room if may_wait or not step.task.medium_for(sample.label) else self._local_room

    async def _report(self, scored: Scored) -> None:
        await self._notify(scored)
        if scored.sample.purpose != "preview":
            self._outage.observe([scored.score])

    async def _notify(self, scored: Scored) -> None:
        for observer in self.observers if scored.sample.purpose != "preview" else ():
            await observer.observe(scored)

    def _step(self, name: str) -> Step:
        if (name := task_name(name)) not in self._steps:
            self._steps[name] = Step(name, *self.config.build(name), self.tools, self.config)
        return self._steps[name]

    def _task_name(self, sample: Sample, default: str | None) -> str:
        return task_name(sample.label.get("task", default or self.config.task))


def _label_error(sample: Sample, cause: str) -> InputError:
    return InputError(f"label{f' of {sample.name}' if sample.name else ''}: {cause}")
