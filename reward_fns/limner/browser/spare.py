"""A browser for code that makes rows, and so has no scorer."""

import asyncio
import atexit
from functools import cache

from limner.browser.pool import BrowserPool
from limner.core import BrowserOptions, Medium, Picture
from limner.core.scorer import wait

IDLE_SECONDS = 3


class SpareBrowser:
    """It starts for a drawing, and closes by itself once no more come. Use it on the background loop."""

    def __init__(self, options: BrowserOptions) -> None:
        self._pool = BrowserPool(options.model_copy(update={"workers": 1}))
        self._busy = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None
        atexit.register(lambda: wait(self._close()))

    async def render(self, medium: Medium, source: str) -> Picture:
        async with self._busy:
            if self._timer:
                self._timer.cancel()
            try:
                await self._pool.start(medium)
                return await self._pool.render(medium, source)
            finally:
                self._timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._begin_closing)

    def _begin_closing(self) -> None:
        self._closing = asyncio.create_task(self._close())

    async def _close(self) -> None:
        async with self._busy:
            await self._pool.close()


@cache
def spare_browser(options: BrowserOptions) -> SpareBrowser:
    return SpareBrowser(options)
