"""A pool of warm browsers."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from limner.browser.chromium import usable_cores, why_no_sandbox
from limner.browser.drivers import Driver, launch_over_pipe, launch_with_pyppeteer
from limner.browser.worker import Worker
from limner.core import BrowserOptions, Medium, PageCrashed, Picture, Rejected
from limner.core.errors import SetupError, describe

T = TypeVar("T")

TRIES = 3

_DRIVERS: dict[str, Driver] = {"pipe": launch_over_pipe, "pyppeteer": launch_with_pyppeteer}

SANDBOX_HINT = (
    " Its sandbox often cannot start in a container: allow user namespaces, or turn the sandbox off with"
    " `render: {sandbox: false}` in the config or LIMNER_NO_SANDBOX=1. Without it, code that exploits a bug in Chromium"
    " runs with your user's rights."
)


class BrowserPool:
    """The `Renderer` on this machine. Browsers start when there is work for them. Use it from one event loop."""

    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._workers = [Worker(_DRIVERS[options.driver], options) for _ in range(options.workers or usable_cores())]
        # Last in, first out, so that light use keeps few browsers running.
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()
        for worker in self._workers:
            self._idle.put_nowait(worker)

    async def start(self, medium: Medium, browsers: int = 1) -> None:
        """Start up to this many browsers side by side, and check that each can draw. Raises SetupError."""
        checks = (self._check_browser(medium) for _ in self._workers[:browsers])
        for failure in filter(None, await asyncio.gather(*checks, return_exceptions=True)):
            raise failure

    async def _check_browser(self, medium: Medium) -> None:
        try:
            await self._with_worker(lambda worker: worker.prepare(medium))
        except SetupError:
            raise
        except Exception as error:
            hint = "" if why_no_sandbox(self._options) else SANDBOX_HINT
            raise SetupError(f"Chromium did not start ({describe(error).splitlines()[0]}).{hint}") from error

    async def render(self, medium: Medium, source: str) -> Picture:
        """Raises Rejected when the source is at fault, and other exceptions when we are."""
        try:
            return await self._with_worker(lambda worker: worker.render(medium, source))
        except PageCrashed as error:
            raise Rejected(f"over budget: {error} in {TRIES} healthy browsers", cause="over budget") from None

    async def _with_worker(self, job: Callable[[Worker], Awaitable[T]]) -> T:
        """Run a job, in a new browser after each failure. PageCrashed is raised only if every try ended that way."""
        worker = await self._idle.get()
        failures: list[Exception] = []
        try:
            while len(failures) < TRIES:
                try:
                    return await job(worker)
                except Rejected:
                    raise
                except Exception as error:
                    failures.append(error)
                    await worker.close()
            raise next((error for error in reversed(failures) if not isinstance(error, PageCrashed)), failures[-1])
        finally:
            self._idle.put_nowait(worker)

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in self._workers))
