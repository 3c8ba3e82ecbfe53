"""One warm browser, with a tab for each medium. It draws one picture at a time, within the budget."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from PIL import Image

from limner.browser.chromium import RENDER_FLAGS, find_chromium, why_no_sandbox
from limner.browser.confinement import runnable
from limner.browser.drivers import Browser, Driver, Tab
from limner.browser.processes import ProcessTree
from limner.core import BrowserOptions, Medium, Page, PageCrashed, Picture, Rejected
from limner.files.images import read_image

POLL_SECONDS = 0.1
STALLED_POLLS = 600
"""A browser that gets no processor time for this many polls in a row is stuck. That is our fault, not the drawing's."""
COLLECT_ABOVE_MB = 100
REPLACE_ABOVE_MB = 200


class Worker:
    def __init__(self, driver: Driver, options: BrowserOptions) -> None:
        self._driver = driver
        self._options = options
        self._browser: tuple[Browser, ProcessTree] | None = None
        self._pages: dict[Medium, Page] = {}

    async def prepare(self, medium: Medium) -> Page:
        """The medium's tab, ready to draw. The browser starts if need be."""
        if self._browser is None:
            executable = await asyncio.to_thread(runnable, find_chromium(self._options.browser))
            no_sandbox = await asyncio.to_thread(why_no_sandbox, self._options)
            started = await self._driver(executable, [*RENDER_FLAGS, *(["--no-sandbox"] if no_sandbox else [])])
            self._browser = started, ProcessTree(started.pid)
        browser, tree = self._browser
        if medium not in self._pages:
            self._pages[medium] = _BudgetedPage(await browser.open(medium.html), tree, self.close)
            tree.refresh()
        page = self._pages[medium]
        await page.once("prepare", lambda: medium.prepare(page, self._options))
        return page

    async def render(self, medium: Medium, source: str) -> Picture:
        if self._lost_gpu():
            await self.close()
        page = await self.prepare(medium)
        if self._growth_mb() > COLLECT_ABOVE_MB:
            await page.call("() => gc()")
            if self._growth_mb() > REPLACE_ABOVE_MB:
                await self.close()
                page = await self.prepare(medium)
        try:
            return await medium.draw(page, source, self._options)
        finally:
            if self._lost_gpu():  # Neither the picture nor a rejection can be trusted.
                raise PageCrashed("the GPU process died")

    async def close(self) -> None:
        browser, self._browser = self._browser, None
        self._pages.clear()
        if browser:
            browser[1].kill()
            # The driver still has to reap the process and delete its profile folder.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(browser[0].close(), 10)

    def _lost_gpu(self) -> bool:
        return self._browser is not None and self._browser[1].alive() and self._browser[1].lost_gpu()

    def _growth_mb(self) -> float:
        assert self._browser
        tree = self._browser[1]
        return tree.usage()[1] - tree.resting_mb


class _BudgetedPage:
    """A `Page` whose budgets are enforced from outside the browser, since a blocked page cannot time itself out."""

    def __init__(self, tab: Tab, tree: ProcessTree, close_browser: Callable[[], Awaitable[None]]) -> None:
        self._tab, self._tree, self._close_browser = tab, tree, close_browser
        self._done: set[Hashable] = set()

    async def once(self, key: Hashable, job: Callable[[], Awaitable[object]]) -> None:
        if key not in self._done:
            await job()
            self._done.add(key)
            self._tree.mark_resting()

    async def call(self, function: str, argument: object = None, *, seconds: float = 120, megabytes: int = 2048) -> Any:
        return await self._within_budget(self._tab.call(function, argument), seconds, megabytes)

    async def screenshot(self, width: int, height: int, *, seconds: float = 10, megabytes: int = 1024) -> Image.Image:
        png = await self._within_budget(self._tab.screenshot(width, height), seconds, megabytes)
        return await asyncio.to_thread(read_image, png)

    async def _within_budget(self, work: Awaitable[Any], seconds: float, megabytes: int) -> Any:
        tree = self._tree
        cpu_before, memory_before = tree.usage()
        answer = asyncio.ensure_future(work)
        last_cpu, stalled = cpu_before, 0
        try:
            while not (await asyncio.wait([answer], timeout=POLL_SECONDS))[0]:
                cpu, memory = tree.usage()
                last_cpu, stalled = (cpu, 0) if cpu > last_cpu + 0.1 else (last_cpu, stalled + 1)
                if cpu - cpu_before > seconds:
                    raise Rejected(f"over budget: more than {seconds:g} seconds of processor time", cause="over budget")
                if memory - memory_before > megabytes:
                    raise Rejected(f"over budget: more than {megabytes} MB of memory", cause="over budget")
                if not tree.alive():
                    raise ConnectionError("the browser died")
                if stalled > STALLED_POLLS:
                    raise TimeoutError("the browser stopped responding")
        except BaseException:
            answer.cancel()
            await self._close_browser()
            raise
        try:
            return answer.result()
        except Exception as error:
            if "crashed" in str(error) and tree.alive():
                raise PageCrashed("the page crashed") from error
            raise
