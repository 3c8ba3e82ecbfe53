"""One warm browser, which draws one sketch at a time within the budget."""

import asyncio
import base64
import contextlib
import json
from typing import Any

from PIL import Image

from limner.browser.chromium import RENDER_FLAGS, find_chromium
from limner.browser.drivers import Driver, Tab
from limner.browser.options import Libraries, RenderOptions
from limner.browser.processes import ProcessTree
from limner.core import Picture, Rejected
from limner.core.errors import SetupError
from limner.media.p5 import assets

POLL_SECONDS = 0.1
STALLED_POLLS = 600
"""A browser that gets no processor time for this many polls in a row is stuck. That is our fault, not the sketch's."""
COLLECT_ABOVE_MB = 100
REPLACE_ABOVE_MB = 200


class Unsupported(Exception):
    """The sketch uses something that the fast engine does not reproduce."""


class PageCrashed(Exception):
    """The page or its WebGL context died, and the browser did not."""


class Worker:
    def __init__(self, driver: Driver, options: RenderOptions) -> None:
        self._driver = driver
        self._options = options
        self._browser: tuple[Tab, ProcessTree] | None = None
        self._loaded: set[Libraries] = set()
        self._checked: set[tuple[Libraries, str]] = set()
        self._resting_mb = 0.0

    async def prepare(self, libraries: Libraries, engine: str) -> tuple[Tab, ProcessTree]:
        """Start the browser if need be, and prove that this engine paints with these libraries."""
        if self._browser is None:
            executable = find_chromium(self._options.browser)
            tab = await self._driver.open(executable, RENDER_FLAGS, assets.host_page())
            self._browser = tab, ProcessTree(tab.pid)
            await self._call("(script) => void (0, eval)(script)", assets.host_script())
        if libraries not in self._loaded:
            fast = libraries == "v1" and self._options.engine != "webgl"
            await self._call(
                "(text) => limner.load(JSON.parse(text))", json.dumps(assets.library_assets(libraries, fast))
            )
            self._loaded.add(libraries)
        if (libraries, engine) not in self._checked:
            await self._check(libraries, engine)
            self._checked.add((libraries, engine))
            self._browser[1].refresh()
            self._resting_mb = self._browser[1].usage()[1]
        return self._browser

    async def _check(self, libraries: Libraries, engine: str) -> None:
        """Without WebGL, or with libraries that do not match, every sketch would seem blank or broken."""
        code = (assets.JS / "check.js").read_text("utf-8")
        try:
            picture = await self._paint(code, libraries, engine, RenderOptions())
            red, green, _ = picture.image.crop((28, 28, 36, 36)).resize((1, 1), Image.Resampling.BOX).tobytes()
            problem = picture.error or (None if red > green + 25 else "it left no mark")
        except (Rejected, Unsupported, PageCrashed) as error:
            problem = str(error)
        if problem:
            raise SetupError(f"a test stroke failed in the {engine} engine ({problem}); check WebGL and the libraries")

    async def render(self, code: str, libraries: Libraries, engine: str) -> Picture:
        _, tree = await self.prepare(libraries, engine)
        if tree.usage()[1] > self._resting_mb + COLLECT_ABOVE_MB:
            await self._call("() => limner.collectGarbage()", None)
            if tree.usage()[1] > self._resting_mb + REPLACE_ABOVE_MB:
                await self.close()
                await self.prepare(libraries, engine)
        return await self._paint(code, libraries, engine, self._options)

    async def _paint(self, code: str, libraries: Libraries, engine: str, limits: RenderOptions) -> Picture:
        job = {"code": code, "libraries": libraries, "engine": engine} | limits.model_dump(
            include={"seed", "steps", "frames"}
        )
        seconds = limits.cpu_seconds if engine == "fast" else limits.webgl_cpu_seconds
        result = await self._call("(job) => limner.render(job)", job, seconds, limits.memory_mb)
        if result.get("rejected"):
            raise Rejected(_printable(result["rejected"]))
        if result.get("unsupported"):
            raise Unsupported(_printable(result["unsupported"]))
        if result.get("lost"):
            raise PageCrashed("the WebGL context was lost")
        size = result["width"], result["height"]
        image = Image.frombytes("RGB", size, base64.b64decode(result["pixels"]))
        shown = result["shownWidth"], result["shownHeight"]
        if all(1 <= side < full for side, full in zip(shown, size, strict=True)):  # pixelDensity() above 1
            image = image.resize((int(shown[0]), int(shown[1])), Image.Resampling.BOX)
        error = _printable(result["error"]) if result.get("error") else None
        return Picture(image, engine, tuple(map(_printable, result["repairs"])), error)

    async def _call(self, function: str, argument: object, seconds: float = 120, megabytes: int = 2048) -> Any:
        """Call into the page. The budget counts processor time, so neither queueing nor a busy machine uses it up."""
        assert self._browser
        tab, tree = self._browser
        cpu_before, memory_before = tree.usage()
        answer = asyncio.ensure_future(tab.call(function, argument))
        last_cpu, stalled = cpu_before, 0
        try:
            while not (await asyncio.wait([answer], timeout=POLL_SECONDS))[0]:
                cpu, memory = tree.usage()
                last_cpu, stalled = (cpu, 0) if cpu > last_cpu + 0.1 else (last_cpu, stalled + 1)
                if cpu - cpu_before > seconds:
                    raise Rejected(f"over budget: more than {seconds:g} seconds of processor time")
                if memory - memory_before > megabytes:
                    raise Rejected(f"over budget: more than {megabytes} MB of memory")
                if not tree.alive():
                    raise ConnectionError("the browser died")
                if stalled > STALLED_POLLS:
                    raise TimeoutError("the browser stopped responding")
        except BaseException:
            answer.cancel()
            await self.close()
            raise
        try:
            return answer.result()
        except Exception as error:
            if "crashed" in str(error) and tree.alive():
                raise PageCrashed("the page crashed") from error
            raise

    async def close(self) -> None:
        browser, self._browser = self._browser, None
        self._loaded.clear()
        self._checked.clear()
        if browser:
            browser[1].kill()
            # The driver still has to reap the process and delete its profile folder.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(browser[0].close(), 10)


def _printable(text: object) -> str:
    """Messages can quote the sketch, so they lose control characters before they reach a log or a terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text)[:300])
