"""The little that the renderer needs from a browser, through its own pipe or through an automation library."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from limner.browser.chromium import HEADLESS_FLAGS
from limner.browser.connection import START_SECONDS, PlaywrightConnection
from limner.browser.devtools import DevTools
from limner.core.errors import SetupError

if TYPE_CHECKING:
    from playwright.async_api import Playwright

WINDOW_SIDE = 16

Tab = Callable[[str, Any], Awaitable[Any]]
"""Calls a JavaScript function in one tab. It takes the function's source and one JSON argument."""


@dataclass(frozen=True)
class Browser:
    pid: int
    open: Callable[[str], Awaitable[Tab]]
    """Opens a tab that shows this HTML."""
    close: Callable[[], Awaitable[None]]


class Driver(Protocol):
    async def launch(self, executable: str, flags: Sequence[str], sandbox: bool) -> Browser: ...

    async def close(self) -> None: ...


class PipeDriver:
    """Talks to Chromium directly, which saves starting Node.js and passing every picture through it."""

    async def launch(self, executable: str, flags: Sequence[str], sandbox: bool) -> Browser:
        devtools = await DevTools.start([executable, *HEADLESS_FLAGS, *flags, *([] if sandbox else ["--no-sandbox"])])
        try:
            async with asyncio.timeout(START_SECONDS):
                pid = _browser_pid(await devtools.send("SystemInfo.getProcessInfo"))
        except BaseException:
            await devtools.close()
            raise
        return Browser(pid, lambda html: asyncio.wait_for(_pipe_tab(devtools, html), START_SECONDS), devtools.close)

    async def close(self) -> None:
        pass


async def _pipe_tab(devtools: DevTools, html: str) -> Tab:
    context = await devtools.send("Target.createBrowserContext")  # Like a private window, it stores nothing on disk.
    await devtools.send("Browser.setDownloadBehavior", behavior="deny", **context)
    target = await devtools.send("Target.createTarget", url="about:blank", **context)
    session = (await devtools.send("Target.attachToTarget", flatten=True, **target))["sessionId"]
    size = dict.fromkeys(("width", "height", "screenWidth", "screenHeight"), WINDOW_SIDE)
    settings: dict[str, dict[str, object]] = {
        "Inspector.enable": {},
        "Emulation.setDeviceMetricsOverride": {**size, "deviceScaleFactor": 1, "mobile": False},
        "Emulation.setFocusEmulationEnabled": {"enabled": True},
        "Emulation.setTimezoneOverride": {"timezoneId": "UTC"},
        "Emulation.setLocaleOverride": {"locale": "en-US"},
        "Emulation.setUserAgentOverride": {"userAgent": "", "acceptLanguage": "en-US"},
    }
    for method, parameters in settings.items():
        await devtools.send(method, session, **parameters)
    window = (await devtools.send("Runtime.evaluate", session, expression="window"))["result"]["objectId"]

    async def call(function: str, argument: Any) -> Any:
        request = {"objectId": window, "functionDeclaration": function, "arguments": [{"value": argument}]}
        reply = await devtools.send("Runtime.callFunctionOn", session, awaitPromise=True, returnByValue=True, **request)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description") or reply["exceptionDetails"]["text"])
        return reply["result"].get("value")

    await call("(html) => { document.open(); document.write(html); document.close(); }", html)
    return call


def _browser_pid(info: dict[str, Any]) -> int:
    """The program that was started may be a script, so the browser is asked."""
    return int(next(item["id"] for item in info["processInfo"] if item["type"] == "browser"))


class PlaywrightDriver:
    """Playwright works through a Node.js process. If that dies or freezes, the next launch starts a new one."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._connection: PlaywrightConnection | None = None

    async def _connect(self) -> PlaywrightConnection:
        async with self._lock:
            if self._connection and not await self._connection.works():
                await self.close()
            self._connection = self._connection or await PlaywrightConnection.start()
            return self._connection

    async def launch(self, executable: str, flags: Sequence[str], sandbox: bool) -> Browser:
        connection = await self._connect()
        browser, pid = await connection.call(_launch(connection.playwright, executable, flags, sandbox))
        connection.find_process(pid)

        async def open_tab(html: str) -> Tab:
            settings: dict[str, Any] = {
                "viewport": {"width": WINDOW_SIDE, "height": WINDOW_SIDE},
                "timezone_id": "UTC",
                "locale": "en-US",
            }
            page = await connection.call(browser.new_page(**settings))
            await connection.call(page.set_content(html))
            return lambda function, argument: connection.call(page.evaluate(function, argument))

        return Browser(pid, open_tab, lambda: connection.call(browser.close()))

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.stop()


async def _launch(playwright: Playwright, executable: str, flags: Sequence[str], sandbox: bool) -> tuple[Any, int]:
    """Playwright's browser, and the id of its process."""
    browser = await playwright.chromium.launch(
        executable_path=executable, args=list(flags), chromium_sandbox=sandbox, handle_sigint=False
    )
    try:
        session = await browser.new_browser_cdp_session()
        return browser, _browser_pid(await session.send("SystemInfo.getProcessInfo"))
    except Exception:
        await browser.close()
        raise


class PyppeteerDriver:
    async def launch(self, executable: str, flags: Sequence[str], sandbox: bool) -> Browser:
        try:
            from pyppeteer.launcher import Launcher
        except ImportError:
            raise SetupError('the pyppeteer driver is not installed: pip install ".[pyppeteer]"') from None

        launcher = Launcher(
            executablePath=executable,
            args=[*flags, *([] if sandbox else ["--no-sandbox"])],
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
