"""The one step from a sample to its score: draw it, pass the gates, measure the terms, and apply the formula."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from limner.config import Config
from limner.core import Attempt, Drawing, Label, Medium, Picture, Reading, Rejected, Sample, Score, Task, Term, Vector
from limner.core.errors import SetupError, describe
from limner.files.images import read_image
from limner.pipeline.formula import combine, pay_episode
from limner.pipeline.measuring import Measurement, shape_gate
from limner.pipeline.toolbox import Toolbox
from limner.replies.answer import require_answer

MAX_PICTURE_SIDE = 2048
"""A finished picture with a longer side is scaled down to this."""


@dataclass(frozen=True)
class Known:
    """What has been found out about a sample, here or elsewhere. The step does not do it again."""

    drawing: Drawing | None = None
    readings: Mapping[str, Reading] = field(default_factory=dict)
    embedding: Vector | None = None
    timings: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """For one task. A Ray node begins the step with the terms that it can measure, and the pipeline finishes it."""

    name: str
    task: Task
    terms: Mapping[str, Term]
    tools: Toolbox
    config: Config

    async def start(self, drawing: bool = True) -> None:
        """Raises SetupError. Finished pictures need the terms, but no browser."""
        parts = [*([None] if drawing else []), *self.task.terms_for({}, self.terms)]
        await self.tools.shared(("all", self.name, drawing), lambda: asyncio.gather(*map(self.start_part, parts)))

    async def start_part(self, term: str | None) -> None:
        """Start one term, or with None the task itself, unless that is already done."""
        part = self.task if term is None else self.terms[term]
        try:
            await self.tools.shared(("start", self.name, term), lambda: part.start(self.tools))
        except Exception as error:
            what = f"task {self.name}" if term is None else f"term {term} of task {self.name}"
            raise SetupError(f"{what} cannot start: {describe(error)}") from error

    async def draw(self, sample: Sample, medium: Medium | None) -> Drawing:
        """A failure to draw is part of the result. Only InputError and SetupError rise."""
        drawing = Drawing(task=self.name, medium=medium.name if medium else None, truncated=sample.truncated)
        if sample.picture is not None:
            image = await asyncio.to_thread(read_image, sample.picture, MAX_PICTURE_SIDE)
            return replace(drawing, picture=Picture(image))
        await self.start_part(None)
        began = time.monotonic()
        try:
            require_answer(sample)
            drawing = replace(drawing, picture=await self.task.picture(sample, self.tools))
        except Exception as error:
            cut = isinstance(error, Rejected) and error.cause == "truncated"
            drawing = replace(drawing, failure=error, truncated=sample.truncated or cut)
        return replace(drawing, seconds=time.monotonic() - began)

    async def read(self, sample: Sample, medium: Medium | None, known: Known) -> tuple[Known, Exception | None]:
        """Draw and measure, until a gate rejects. Also gives why there is no picture, or why a term gave no reading."""
        drawing = known.drawing or await self.draw(sample, medium)
        if drawing.failure:
            return Known(drawing), drawing.failure
        if gate := shape_gate(self.task, drawing):
            return Known(drawing, gate, timings=known.timings), None
        attempt = Attempt(sample, drawing.picture, self.tools, known.embedding, medium)
        terms = self.task.terms_for(sample.label, self.terms)
        measurement = Measurement(terms, attempt, self.config.failures, known.readings, self.start_part)
        error = await measurement.run()
        embedding = known.embedding
        if embedding is None and drawing.picture:
            embedding = self.tools.known_embedding(drawing.picture)
        return Known(drawing, measurement.readings, embedding, {**known.timings, **measurement.timings}), error

    async def score(self, sample: Sample, known: Known) -> tuple[Score, Known]:
        known, error = await self.read(sample, self.task.medium_for(sample.label), known)
        assert known.drawing
        terms = self.task.terms_for(sample.label, self.terms)
        score = known.drawing.failed(error) if error else combine(self.task, terms, known.readings, known.drawing)
        score = score.model_copy(update={"timings": dict(known.timings)})
        if sample.earlier and sample.purpose != "preview":
            weights = sample.turn_weights or self.config.turn_weights
            score = pay_episode([turn.score for turn in sample.earlier], score, weights)
        return score, known


class Nodes(Protocol):
    """Other machines, which take as much of a step as they can."""

    async def begin(self, step: Step, sample: Sample) -> Known:
        """What a node found out about the sample, which may be nothing."""

    async def prepare(self, step: Step, labels: Sequence[Label]) -> bool:
        """Do ahead of time what these labels will need. False if their pictures are left to the pipeline."""
