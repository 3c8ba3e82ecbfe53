"""The server's queue: it bounds what is waiting, and scores identical samples once."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic_core import PydanticSerializationError

from limner import Sample, Score
from limner.core import Scored
from limner.core.errors import blaming
from limner_plugin.monitored import MonitoredScorer
from limner_plugin.server.metrics import Metrics
from limner_plugin.server.unanswered import OpenRequest

MAX_WAITING_BYTES = 1 << 30
KEEP_SECONDS = 60
KEEP_BYTES = 32 << 20


class QueueFull(Exception):
    """The queue has no room for these samples now."""


@dataclass(eq=False)
class _Job:
    """The scoring of one sample, which all identical samples share."""

    scoring: asyncio.Task[Scored]
    abandoned: list["Ticket"] = field(default_factory=list)
    """Tickets of callers that disconnected before the score was ready. Their retries reuse them, and are not logged."""


@dataclass(frozen=True)
class Ticket:
    """One caller's claim on a score."""

    job: _Job
    work: asyncio.Task[Score]

    async def score(self) -> Score:
        return await asyncio.shield(self.work)

    def abandon(self) -> None:
        """The caller left. The work goes on, since a host that timed out asks again."""
        self.job.abandoned.append(self)


class ScoringQueue:
    """Each sample goes to the pipeline alone, where models batch across all callers. Use it from one event loop."""

    def __init__(self, scorer: MonitoredScorer, max_queue: int, metrics: Metrics, logged: set[str]) -> None:
        """`logged` holds the ids of records that an earlier server wrote and never answered for."""
        self._logged = logged
        self._scorer, self._max_queue, self._metrics = scorer, max_queue, metrics
        self._jobs: dict[bytes, _Job] = {}
        self._kept: dict[bytes, tuple[float, int]] = {}
        self._tasks: set[asyncio.Task[Score]] = set()
        self._waiting_bytes = self._kept_bytes = 0

    @property
    def waiting(self) -> int:
        return len(self._tasks)

    def admit(self, samples: Sequence[Sample], request: OpenRequest) -> list[Ticket]:
        """Start on all of the samples or on none. Raises InputError for a bad label, and QueueFull."""
        self._forget()
        for sample in samples:
            self._scorer.pipeline.task_of(sample)
        with blaming("a label cannot be stored", PydanticSerializationError):
            encoded = [sample.model_dump_json().encode() for sample in samples]
        keys = [hashlib.sha256(text).digest() for text in encoded]
        new = [len(text) for key, text in zip(keys, encoded, strict=True) if not self._is_retry(key)]
        if new and (self.waiting + len(new) > self._max_queue or self._waiting_bytes > MAX_WAITING_BYTES):
            raise QueueFull(f"the queue is full, with {self.waiting} samples waiting")
        return [
            self._ticket(keys[at], sample, len(encoded[at]), request.record_id(at)) for at, sample in enumerate(samples)
        ]

    async def drain(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_retry(self, key: bytes) -> bool:
        return key in self._jobs and bool(self._jobs[key].abandoned)

    def _ticket(self, key: bytes, sample: Sample, size: int, record_id: str) -> Ticket:
        def finish(work: asyncio.Task[Score]) -> None:
            self._tasks.remove(work)
            self._waiting_bytes -= size
            if not work.cancelled() and not work.exception() and sample.purpose != "preview":
                self._metrics.scored(self._scorer.overview.task_of(sample), work.result())

        job = self._jobs.get(key)
        if job is None:
            job = self._jobs[key] = _Job(asyncio.create_task(self._assess(key, sample)))
        elif job.abandoned:
            self._metrics.reused("retry")
            return job.abandoned.pop()
        else:
            self._metrics.reused("twin")
        work = asyncio.create_task(self._report(job, record_id))
        self._tasks.add(work)
        self._waiting_bytes += size
        work.add_done_callback(finish)
        return Ticket(job, work)

    async def _assess(self, key: bytes, sample: Sample) -> Scored:
        try:
            scored = await self._scorer.pipeline.assess(sample)
        except BaseException:
            del self._jobs[key]
            raise
        if scored.score.reward is None:
            del self._jobs[key]  # Asking again may well succeed.
        else:
            size = 8192 + len(scored.score.png or b"") + len(sample.completion) + len(sample.picture or b"")
            size += len(sample.image or b"") + sum(len(turn.score.png or b"") for turn in sample.earlier)
            self._kept[key] = (time.monotonic() + KEEP_SECONDS, size)
            self._kept_bytes += size
            self._forget()
        return scored

    async def _report(self, job: _Job, record_id: str) -> Score:
        """Every caller's sample reaches the observers, though identical ones are scored once."""
        scored = replace(await asyncio.shield(job.scoring), id=record_id)
        if record_id not in self._logged:
            await self._scorer.pipeline.report(scored)
        return self._scorer.pipeline.with_receipt(scored)

    def _forget(self) -> None:
        while self._kept:
            key, (expiry, size) = next(iter(self._kept.items()))
            if self._kept_bytes <= KEEP_BYTES and expiry > time.monotonic():
                break
            del self._kept[key], self._jobs[key]
            self._kept_bytes -= size
