"""Work on a picture that is done once, however many terms ask for it."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from limner.core.picture import Picture

T = TypeVar("T")


class PerPicture(Generic[T]):
    """Keeps each result for as long as its picture lives. Work that failed runs again on the next call."""

    def __init__(self) -> None:
        self._jobs: weakref.WeakKeyDictionary[Picture, dict[Hashable, asyncio.Future[T]]] = weakref.WeakKeyDictionary()

    async def get(self, picture: Picture, work: Callable[[], Awaitable[T]], key: Hashable = None) -> T:
        """`key` is whatever else the result depends on."""
        jobs = self._jobs.setdefault(picture, {})
        if key not in jobs or _failed(jobs[key]):
            jobs[key] = asyncio.ensure_future(work())
        return await asyncio.shield(jobs[key])  # One term that times out must not cancel it for the others.

    def known(self, picture: Picture) -> T | None:
        job = self._jobs.get(picture, {}).get(None)
        return job.result() if job and job.done() and not _failed(job) else None


def _failed(job: asyncio.Future[T]) -> bool:
    return job.done() and (job.cancelled() or job.exception() is not None)
