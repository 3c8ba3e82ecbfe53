"""Scorers that also say how the run is going, for the trainers' metrics and the server's log."""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from limner import Pipeline, Sample, Score, Scorer
from limner.config.naming import task_name
from limner.health.monitor import Monitor, Report


class Overview(BaseModel):
    """What an adapter needs, besides the scores, to fill in a trainer's metrics."""

    terms: dict[str, list[str]] = {}
    """The term names of each task that the config mentions. The default task is first."""
    health: dict[str, float] = {}
    """The last finished step's metrics."""
    alarms: list[str] = []

    def task_of(self, sample: Sample) -> str:
        return task_name(sample.label.get("task", next(iter(self.terms))))


class ReportingScorer(Scorer):
    overview: Overview
    """Up to date after each call."""

    @abstractmethod
    async def end_step(self) -> None:
        """Say that the trainer's step is over, so that `overview` describes it now rather than during the next."""


class MonitoredScorer(ReportingScorer):
    """A pipeline and a health monitor that sees each of its samples."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._monitor = Monitor()
        config = pipeline.config
        terms = {name: list(config.build(name)[1]) for name in config.task_names()}
        self.overview = Overview(terms=terms, health=self._monitor.metrics())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.pipeline,)

    async def end_step(self) -> None:
        self._publish(self._monitor.flush())

    async def repeat(self, sample: Sample, score: Score) -> None:
        """Log and watch a sample that took the score of an identical one."""
        await self.pipeline._record(self.pipeline.task_of(sample), sample, score, score.png)
        await asyncio.to_thread(self._observe, [sample], [score])

    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]:
        scores = await self.pipeline.score(samples, pictures=True)
        await asyncio.to_thread(self._observe, samples, scores)
        return scores if pictures else [score.model_copy(update={"png": None}) for score in scores]

    async def _start(self) -> None:
        await self.pipeline.start()

    async def _close(self) -> None:
        await self.end_step()
        await self.pipeline.close()

    def _observe(self, samples: Sequence[Sample], scores: Sequence[Score]) -> None:
        for sample, score in zip(samples, scores, strict=True):
            self._publish(self._monitor.observe(sample, score, self.pipeline._embedding_of(score.png)))

    def _publish(self, reports: list[Report]) -> None:
        if reports:
            alarms = [str(alarm) for alarm in reports[-1].alarms]
            self.overview = Overview(terms=self.overview.terms, health=reports[-1].metrics, alarms=alarms)
