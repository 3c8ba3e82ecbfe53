"""The interface that the pipeline, the HTTP client and the Ray pool share."""

import asyncio
import atexit
import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from limner.core.sample import Sample
from limner.core.score import Score

T = TypeVar("T")

EXIT_SECONDS = 30
AHEAD = 256
"""How many jobs `in_order` starts before the oldest must be done."""

_lock = threading.Lock()
_loops: dict[int, tuple[asyncio.AbstractEventLoop, threading.Thread]] = {}
_open: "weakref.WeakKeyDictionary[Scorer, int]" = weakref.WeakKeyDictionary()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on this process's one background loop.

    Browsers, clients and locks all live on that loop, so callers may use any thread and any loop of their own.
    """
    with _lock:
        if os.getpid() not in _loops:
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=loop.run_forever, name="limner", daemon=True)
            thread.start()
            _loops[os.getpid()] = loop, thread
        loop, _ = _loops[os.getpid()]
    return asyncio.run_coroutine_threadsafe(work, loop)


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Block until a coroutine ends on the background loop, cancelling it on Ctrl-C."""
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


def in_order(jobs: Iterable[Coroutine[Any, Any, T]]) -> Iterator[T]:
    """Run many coroutines at once on the background loop, and give their results in order."""
    running: deque[Future[T]] = deque()
    try:
        for job in jobs:
            running.append(submit(job))
            while running and (len(running) >= AHEAD or running[0].done()):
                yield running[0].result()
                running.popleft()
        while running:
            yield running[0].result()
            running.popleft()
    finally:
        for future in running:
            future.cancel()


class Scorer(ABC):
    """Samples in, scores out, in order. Safe across threads and event loops.

    A subclass implements the underscored coroutines, which always run on the background loop.
    """

    async def score(self, samples: Sequence[Sample], *, pictures: bool = False) -> list[Score]:
        """Score samples. `pictures` fills in `Score.png`.

        Raises InputError for a bad label, SetupError if a needed part cannot start, and OutageError once too many
        recent samples were unscored.
        """
        return await self._in_background(self._score(samples, pictures))

    def score_sync(self, samples: Sequence[Sample], *, pictures: bool = False) -> list[Score]:
        """`score` for synchronous callers. It also works inside a running event loop, which it blocks."""
        return wait(self.score(samples, pictures=pictures))

    async def vary(self, group: Sequence[Score]) -> list[Score]:
        """The scores of one prompt's samples, with less for good ones that repeat each other, if the config says so."""
        if not any(score.receipt for score in group):
            return list(group)
        return await self._in_background(self._vary(group))

    async def start(self) -> None:
        """Start and check everything now instead of on the first sample."""
        await self._in_background(self._start())

    async def close(self) -> None:
        """Release browsers and connections. Scoring again starts them anew."""
        _open.pop(self, None)
        await asyncio.wrap_future(submit(self._close()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        wait(self.close())

    async def _in_background(self, work: Coroutine[Any, Any, T]) -> T:
        """Run work on the background loop, and note that this scorer must be closed at exit."""
        _open[self] = os.getpid()
        return await asyncio.wrap_future(submit(work))

    @abstractmethod
    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]: ...

    async def _vary(self, group: Sequence[Score]) -> list[Score]:
        return list(group)

    @abstractmethod
    async def _start(self) -> None: ...

    @abstractmethod
    async def _close(self) -> None: ...


@atexit.register
def _shut_down() -> None:
    for scorer, pid in list(_open.items()):
        if pid == os.getpid():
            submit(scorer.close()).exception(timeout=EXIT_SECONDS)
    # The process aborts if Python ends while a thread is inside torch, even if it is only freeing a model.
    if running := _loops.pop(os.getpid(), None):
        loop, thread = running
        loop.call_soon_threadsafe(loop.stop)
        thread.join(EXIT_SECONDS)
        if not loop.is_running():
            loop.close()  # The collector might free its sockets first, and then print an error.
