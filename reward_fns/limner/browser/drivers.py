"""The little that the renderer needs from a browser automation library."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from limner.browser.chromium import sandboxed
from limner.core.errors import SetupError
from limner.core.once import Once

if TYPE_CHECKING:
    from playwright.async_api import Playwright


Tab = Callable[[str, Any], Awaitable[Any]]
"""Calls a JavaScript function in one tab. It takes the function's source and one JSON argument."""


@dataclass(frozen=True)
class Browser:
    pid: int
    open: Callable[[str], Awaitable[Tab]]
    """Opens a tab that shows this HTML."""
    close: Callable[[], Awaitable[None]]


class Driver(Protocol):
    async def launch(self, executable: str, flags: Sequence[str]) -> Browser: ...

    async def close(self) -> None: ...


class PlaywrightDriver:
    def __init__(self) -> None:
        self._once = Once()
        self._playwright: Playwright | None = None

    async def _start(self) -> Playwright:
        from playwright.async_api import async_playwright

        self._playwright = await async_playwright().start()
        return self._playwright

    async def launch(self, executable: str, flags: Sequence[str]) -> Browser:
        playwright = await self._once("start", self._start)
        try:
            browser = await playwright.chromium.launch(
                executable_path=executable, args=list(flags), chromium_sandbox=sandboxed(), handle_sigint=False
            )
        except Exception as error:
            # Playwright's own process has died: the next try starts another.
            if self._playwright is playwright and "onnection closed" in str(error):
                await self.close()
            raise
        try:
            session = await browser.new_browser_cdp_session()
            processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except BaseException:
            await browser.close()
            raise

        async def open_tab(html: str) -> Tab:
            page = await browser.new_page(viewport={"width": 16, "height": 16}, timezone_id="UTC", locale="en-US")
            await page.set_content(html)
            return page.evaluate

        return Browser(next(item["id"] for item in processes if item["type"] == "browser"), open_tab, browser.close)

    async def close(self) -> None:
        playwright, self._playwright = self._playwright, None
        await self._once.cancel()
        if playwright:
            await playwright.stop()


class PyppeteerDriver:
    async def launch(self, executable: str, flags: Sequence[str]) -> Browser:
        try:
            from pyppeteer.launcher import Launcher
        except ImportError:
            raise SetupError('the pyppeteer driver is not installed: pip install ".[pyppeteer]"') from None

        launcher = Launcher(
            executablePath=executable,
            args=[*flags, *([] if sandboxed() else ["--no-sandbox"])],
            # Signal handlers belong to the main thread, and to the trainer.
            handleSIGINT=False,
            handleSIGTERM=False,
            handleSIGHUP=False,
            autoClose=False,
            loop=asyncio.get_running_loop(),
            logLevel="CRITICAL",
        )
        # It talks over a port, so unlike a pipe nothing tells the browser when we are killed. The kernel can.
        launcher.cmd = [*_die_with_parent(), *launcher.cmd]
        browser = await launcher.launch()

        async def close() -> None:
            await browser.disconnect()  # Or it would write to a browser that has just been killed.
            await browser.close()

        return Browser(launcher.proc.pid, partial(_pyppeteer_tab, browser), close)

    async def close(self) -> None:
        pass


async def _pyppeteer_tab(browser: Any, html: str) -> Tab:
    page = await browser.newPage()
    await page.setContent(html)
    crashed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    page.on("error", lambda _: None if crashed.done() else crashed.set_result(None))

    async def call(function: str, argument: Any) -> Any:
        answer = asyncio.ensure_future(page.evaluate(function, argument))
        try:
            await asyncio.wait([answer, crashed], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise RuntimeError("Target crashed")
            return answer.result()
        finally:
            answer.cancel()

    return call


def _die_with_parent() -> list[str]:
    setpriv = shutil.which("setpriv")
    return [setpriv, "--pdeathsig", "KILL"] if setpriv else []
