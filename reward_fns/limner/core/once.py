"""Work that is done once, however many callers ask for it."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Hashable
from contextlib import nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


class cached_property(functools.cached_property[T]):
    """Without the lock of Python 3.11, under which all the instances of a class take turns."""

    def __init__(self, func: Callable[[Any], T]) -> None:
        super().__init__(func)
        self.lock = nullcontext()


class Once:
    """Runs each keyed job once, however many callers wait for it. A job that failed runs again on the next call."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, asyncio.Future[Any]] = {}

    async def __call__(self, key: Hashable, job: Callable[[], Awaitable[T]]) -> T:
        running = self._jobs.get(key)
        if running is None or (running.done() and (running.cancelled() or running.exception())):
            running = self._jobs[key] = asyncio.ensure_future(job())
        result: T = await asyncio.shield(running)  # One caller that times out must not cancel it for the others.
        return result

    def results(self) -> list[Any]:
        """What the jobs that have succeeded returned."""
        return [
            job.result() for job in self._jobs.values() if job.done() and not job.cancelled() and not job.exception()
        ]

    async def cancel(self) -> None:
        """Stop unfinished jobs and forget all results."""
        jobs, self._jobs = list(self._jobs.values()), {}
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)
