"""Scorers that also say how the run is going, for the trainers' metrics and the server's log."""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from limner import Pipeline, Sample, Score, Scorer
from limner.config.naming import task_name
from limner.config.sections import EpisodeOptions
from limner.core import Scored
from limner.health.history import Report
from limner.health.monitor import Monitor


class Overview(BaseModel):
    """What an adapter needs, besides the scores, to fill in a trainer's metrics."""

    terms: dict[str, list[str]] = {}
    """The term names of each task that the config mentions. The default task is first."""
    health: dict[str, float] = {}
    """The last finished step's metrics."""
    alarms: list[str] = []
    episode: EpisodeOptions | None = None
    """The config's section, if it has one."""
    variety: bool = False
    """Whether a training sample's reward depends on its group."""

    def task_of(self, sample: Sample) -> str:
        return task_name(sample.label.get("task", next(iter(self.terms))))


class ReportingScorer(Scorer):
    overview: Overview
    """Up to date after each call."""

    @abstractmethod
    async def end_step(self) -> None:
        """Say that the trainer's step is over, so that `overview` describes it now rather than during the next."""


class MonitoredScorer(ReportingScorer):
    """A pipeline with a health monitor among its observers."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, config = pipeline, pipeline.config
        self._monitor = Monitor(group_size=config.rollout.group_size, groups_per_step=config.rollout.groups_per_step)
        terms = {name: list(pipeline.task(name)[1]) for name in config.task_names()}
        self.overview = Overview(
            terms=terms, health=self._monitor.metrics(), episode=config.episode, variety=config.variety.weight > 0
        )
        pipeline.observers.append(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.pipeline,)

    async def observe(self, scored: Scored) -> None:
        group_by = self.pipeline.task(scored.task)[0].group_by
        reports = await asyncio.to_thread(
            self._monitor.observe, scored.sample, scored.score, scored.embedding, group_by
        )
        self._publish(reports)

    async def end_step(self) -> None:
        self._publish(self._monitor.flush())

    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]:
        return await self.pipeline.score(samples, pictures=pictures)

    async def _vary(self, group: Sequence[Score]) -> list[Score]:
        return await self.pipeline.vary(group)

    async def _start(self) -> None:
        await self.pipeline.start()

    async def _close(self) -> None:
        await self.end_step()
        await self.pipeline.close()

    def _publish(self, reports: list[Report]) -> None:
        if reports:
            alarms = [str(alarm) for alarm in self._monitor.alarms()]
            self.overview = self.overview.model_copy(update={"health": self._monitor.metrics(), "alarms": alarms})
