"""A pool of warm browsers."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from limner.browser.chromium import sandboxed, usable_cores
from limner.browser.drivers import Driver, PlaywrightDriver, PyppeteerDriver
from limner.browser.options import Libraries, RenderOptions
from limner.browser.worker import PageCrashed, Unsupported, Worker
from limner.core import Picture, Rejected
from limner.core.errors import SetupError, describe

T = TypeVar("T")

TRIES = 3
MAX_CODE = 200_000
"""Characters in a sketch."""


class Renderer:
    """Browsers start when there is work for them. Use it from one event loop."""

    def __init__(self, options: RenderOptions) -> None:
        self.options = options
        self._driver: Driver = PlaywrightDriver() if options.driver == "playwright" else PyppeteerDriver()
        self._workers = [Worker(self._driver, options) for _ in range(options.workers or usable_cores())]
        # Last in, first out, so that light use keeps few browsers running.
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()
        for worker in self._workers:
            self._idle.put_nowait(worker)

    async def start(self, libraries: Libraries = "v1", browsers: int = 1) -> None:
        """Check up to this many browsers with a real stroke, side by side. Raises SetupError."""
        checks = (self._check_browser(libraries) for _ in self._workers[:browsers])
        for failure in filter(None, await asyncio.gather(*checks, return_exceptions=True)):
            raise failure

    async def _check_browser(self, libraries: Libraries) -> None:
        try:
            await self._with_worker(lambda worker: worker.prepare(libraries, self._engine(libraries)))
        except SetupError:
            raise
        except Exception as error:
            hint = ""
            if sandboxed() and "sandbox" in str(error).lower():
                hint = " Its sandbox needs user namespaces, or Debian's chromium-sandbox package."
            raise SetupError(f"Chromium did not start ({describe(error).splitlines()[0]}).{hint}") from error

    async def render(self, code: str, libraries: Libraries = "v1") -> Picture:
        """Raises Rejected when the sketch is at fault, and other exceptions when we are."""
        if len(code) > MAX_CODE:
            raise Rejected(f"over budget: more than {MAX_CODE:,} characters of code")

        async def render(worker: Worker) -> Picture:
            try:
                return await worker.render(code, libraries, self._engine(libraries))
            except Unsupported as feature:
                if self.options.engine == "fast":
                    raise Rejected(f"the fast engine does not reproduce {feature}; use auto or webgl") from None
                return await worker.render(code, libraries, "webgl")

        try:
            return await self._with_worker(render)
        except PageCrashed as error:
            raise Rejected(f"over budget: {error} in {TRIES} healthy browsers") from None

    def _engine(self, libraries: Libraries) -> str:
        return "fast" if libraries == "v1" and self.options.engine != "webgl" else "webgl"

    async def _with_worker(self, job: Callable[[Worker], Awaitable[T]]) -> T:
        """Run a job, in a new browser each time one fails. PageCrashed gets out only if that is all that happened."""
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
        await self._driver.close()
