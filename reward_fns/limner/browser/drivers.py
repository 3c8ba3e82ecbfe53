"""The little that the renderer needs from a browser, through its own pipe or through an automation library."""

import asyncio
import base64
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from limner.browser.chromium import HEADLESS_FLAGS
from limner.browser.confinement import browser_user, environment, new_profile
from limner.browser.devtools import DevTools
from limner.core.errors import SetupError

START_SECONDS = 120
WINDOW_SIDE = 16


@dataclass(frozen=True)
class Tab:
    call: Callable[[str, Any], Awaitable[Any]]
    """Calls a JavaScript function. It takes the function's source and one JSON argument."""
    screenshot: Callable[[int, int], Awaitable[bytes]]
    """A PNG of the page, in a window of this width and height."""


@dataclass(frozen=True)
class Browser:
    pid: int
    open: Callable[[str], Awaitable[Tab]]
    """Opens a tab that shows this HTML."""
    close: Callable[[], Awaitable[None]]


Driver = Callable[[str, Sequence[str]], Awaitable[Browser]]
"""Starts a browser, given its program and its flags."""


async def launch_over_pipe(executable: str, flags: Sequence[str]) -> Browser:
    """Talks to Chromium directly, with no library between."""
    devtools = await DevTools.start([executable, *HEADLESS_FLAGS, *flags])
    try:
        async with asyncio.timeout(START_SECONDS):
            info = await devtools.send("SystemInfo.getProcessInfo")
    except BaseException:
        await devtools.close()
        raise
    # The program that was started may be a script, so the browser is asked for its process.
    pid = next(item["id"] for item in info["processInfo"] if item["type"] == "browser")
    return Browser(pid, lambda html: asyncio.wait_for(_pipe_tab(devtools, html), START_SECONDS), devtools.close)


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

    async def screenshot(width: int, height: int) -> bytes:
        metrics = settings["Emulation.setDeviceMetricsOverride"] | {"width": width, "height": height}
        await devtools.send("Emulation.setDeviceMetricsOverride", session, **metrics)
        return base64.b64decode((await devtools.send("Page.captureScreenshot", session))["data"])

    await call("(html) => { document.open(); document.write(html); document.close(); }", html)
    return Tab(call, screenshot)


async def launch_with_pyppeteer(executable: str, flags: Sequence[str]) -> Browser:
    try:
        from pyppeteer.launcher import Launcher
    except ImportError:
        raise SetupError('the pyppeteer driver is not installed: pip install ".[pyppeteer]"') from None

    profile = new_profile()
    launcher = Launcher(
        executablePath=executable,
        args=list(flags),
        userDataDir=str(profile),
        env=environment(profile),
        # Signal handlers belong to the main thread, and to the trainer.
        handleSIGINT=False,
        handleSIGTERM=False,
        handleSIGHUP=False,
        autoClose=False,
        loop=asyncio.get_running_loop(),
        logLevel="CRITICAL",
    )
    launcher.temporaryUserDataDir = str(profile)  # It deletes this folder when the browser closes.
    launcher.cmd = [*_confined(), *launcher.cmd]
    browser = await launcher.launch()

    async def close() -> None:
        await browser.disconnect()  # Or it would write to a browser that has just been killed.
        await browser.close()

    return Browser(launcher.proc.pid, partial(_pyppeteer_tab, browser), close)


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

    async def screenshot(width: int, height: int) -> bytes:
        await page.setViewport({"width": width, "height": height})
        return bytes(await page.screenshot())

    return Tab(call, screenshot)


def _confined() -> list[str]:
    """pyppeteer talks over a port, so nothing tells the browser when we are killed. The kernel can."""
    setpriv, user = shutil.which("setpriv"), browser_user()
    if setpriv is None and user:
        raise SetupError("as root, the pyppeteer driver needs setpriv, from util-linux, to give up root's rights")
    as_user = [f"--reuid={user}", f"--regid={user}", "--clear-groups"] if user else []
    return [setpriv, *as_user, "--pdeathsig", "KILL"] if setpriv else []
