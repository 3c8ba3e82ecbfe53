"""Work on a picture that is done once, however many terms ask for it."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from limner.core.picture import Picture

T = TypeVar("T")


class PerPicture(Generic[T]):
    """Keeps each result for as long as its picture lives. Work that failed runs again on the next call."""

    def __init__(self) -> None:
        self._jobs: weakref.WeakKeyDictionary[Picture, asyncio.Future[T]] = weakref.WeakKeyDictionary()

    async def get(self, picture: Picture, work: Callable[[], Awaitable[T]]) -> T:
        job = self._jobs.get(picture)
        if job is None or _failed(job):
            job = self._jobs[picture] = asyncio.ensure_future(work())
        return await asyncio.shield(job)  # One term that times out must not cancel it for the others.

    def known(self, picture: Picture) -> T | None:
        job = self._jobs.get(picture)
        return job.result() if job and job.done() and not _failed(job) else None


def _failed(job: asyncio.Future[T]) -> bool:
    return job.done() and (job.cancelled() or job.exception() is not None)
