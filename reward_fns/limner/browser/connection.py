"""The connection to Playwright's Node.js process. Calls wait for ever if it freezes, so we check on it."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import psutil

if TYPE_CHECKING:
    from playwright.async_api import Playwright

T = TypeVar("T")

START_SECONDS = 120
CHECK_AFTER_SECONDS = 2
POLL_SECONDS = 0.1
SILENT_POLLS = 50
"""The process is frozen if it answers nothing for this many polls. Counting polls forgives a pause of our own."""


class PlaywrightConnection:
    def __init__(self, playwright: Playwright) -> None:
        self.playwright = playwright
        self._process: psutil.Process | None = None
        self._lost = False

    @classmethod
    async def start(cls) -> Self:
        from playwright.async_api import async_playwright

        return cls(await asyncio.wait_for(async_playwright().start(), START_SECONDS))

    def find_process(self, browser_pid: int) -> None:
        """Playwright does not name its process. It is our child, and an ancestor of each browser."""
        with contextlib.suppress(psutil.Error):
            ancestors = psutil.Process(browser_pid).parents()
            self._process = next((each for each in ancestors if each.ppid() == os.getpid()), self._process)

    async def call(self, request: Awaitable[T]) -> T:
        """The answer to a call of Playwright's. Raises ConnectionError if it can no longer come."""
        answer = asyncio.ensure_future(request)
        try:
            while not (await asyncio.wait([answer], timeout=0 if self._lost else CHECK_AFTER_SECONDS))[0]:
                if not await self.works():
                    raise ConnectionError("Playwright's driver process died or froze")
            return answer.result()
        finally:
            _abandon(answer)

    async def works(self) -> bool:
        """Whether the process answers a request that needs no browser. If it does not, it is killed."""
        if self._process is None:
            return not self._lost  # It has only just started, and each launch has a time limit of its own.
        if not self._lost and not await self._succeeds(self._ping()):
            self._kill()
        return not self._lost

    async def stop(self) -> None:
        if not await self._succeeds(self.playwright.stop()):
            self._kill()

    async def _ping(self) -> None:
        await (await self.playwright.request.new_context()).dispose()

    async def _succeeds(self, request: Awaitable[object]) -> bool:
        answer = asyncio.ensure_future(request)
        try:
            for _ in range(SILENT_POLLS):
                if (await asyncio.wait([answer], timeout=POLL_SECONDS))[0]:
                    return not answer.cancelled() and answer.exception() is None
                if self._process and not self._process.is_running():
                    break
            return False
        finally:
            _abandon(answer)

    def _kill(self) -> None:
        self._lost = True
        if self._process:
            with contextlib.suppress(psutil.Error):
                self._process.kill()


def _abandon(answer: asyncio.Future[Any]) -> None:
    """Cancel it, and keep asyncio from warning about an exception that nobody reads."""
    answer.cancel()
    answer.add_done_callback(lambda done: done.cancelled() or done.exception())
