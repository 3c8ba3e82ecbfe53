"""The `Medium` for each pair of p5 and p5.brush versions."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from PIL import Image

from limner.core import Page, PageCrashed, Picture, Rejected, printable
from limner.core.errors import SetupError
from limner.core.medium import Facts
from limner.media.p5 import assets
from limner.media.p5.extract import extract_sketch
from limner.media.p5.options import Libraries, P5Options

MAX_CODE = 200_000
"""Characters in a sketch."""

_RULES = """\
Reply with one ```javascript block and nothing else: a p5.js sketch that defines setup(), with no draw(). Begin with \
createCanvas(512, 512, WEBGL) and background(colour). The origin is the centre of the canvas: x and y run from -256 to \
256, and y grows downwards. Work from the back to the front, and write colours as "#rrggbb".
For opaque shapes use noStroke, fill, ellipse(x, y, width, height), rect, triangle, beginShape, vertex, bezierVertex \
and endShape. For drawn lines use brush.set("pen", colour, weight), brush.line(x1, y1, x2, y2) and \
brush.spline([[x, y], ...], 0.8). For a see-through wash use brush.fill(colour, opacity), then \
brush.polygon([[x, y], ...]) or brush.circle(x, y, radius).
Write no text or lettering, and load no images."""


class _Unsupported(Exception):
    """The sketch uses something that the fast engine does not reproduce."""


@dataclass(frozen=True)
class P5:
    name: str
    libraries: Libraries
    auto_engine: str = "fast"
    """The engine that `auto` tries first."""

    suffix: ClassVar[str] = ".js"
    language: ClassVar[str] = "javascript"
    rules: ClassVar[str] = _RULES
    options: ClassVar[type[P5Options]] = P5Options
    html: ClassVar[str] = assets.BLANK_PAGE

    @property
    def example(self) -> str:
        return (assets.JS / f"example-{self.libraries}.js").read_text("utf-8")

    @property
    def engines(self) -> Mapping[str, Mapping[str, object]]:
        return {name: {"engine": name} for name in (self._first_engine(P5Options()), "webgl")}

    def extract(self, reply: str, truncated: bool = False) -> str:
        return extract_sketch(reply, truncated)

    def clean_source(self, source: str, facts: Facts | None = None) -> str:
        return source.strip() + "\n"

    def download(self, source: str, seed: int, png: bytes | None = None, facts: Facts | None = None) -> tuple[str, str]:
        return ".html", assets.standalone_page(source, self.libraries, seed, png)

    async def prepare(self, page: Page, options: P5Options) -> None:
        engine = self._first_engine(options)
        await page.call("(script) => void (0, eval)(script)", assets.page_script())
        await page.call("(assets) => limner.load(assets)", assets.library_assets(self.libraries, engine == "fast"))
        await page.once(engine, lambda: self._check(page, engine))

    async def draw(self, page: Page, source: str, options: P5Options) -> Picture:
        if len(source) > MAX_CODE:
            raise Rejected(f"over budget: more than {MAX_CODE:,} characters of code", cause="over budget")
        try:
            return await self._paint(page, source, self._first_engine(options), options)
        except _Unsupported as feature:
            if options.engine == "fast":
                message = f"the fast engine does not reproduce {feature}; use auto or webgl"
                raise Rejected(message, cause="cannot run") from None
        # The webgl engine is slow and has a long budget, so a run that draws nothing first looks for endless work.
        await self._run(page, source, "webgl", options, options.cpu_seconds, rehearsal=True)
        await page.once("webgl", lambda: self._check(page, "webgl"))
        return await self._paint(page, source, "webgl", options)

    def _first_engine(self, options: P5Options) -> str:
        return self.auto_engine if options.engine == "auto" else options.engine

    async def _check(self, page: Page, engine: str) -> None:
        """Draw a known stroke. Without WebGL, or with libraries that do not match, every sketch would seem blank."""
        try:
            picture = await self._paint(page, (assets.JS / "check.js").read_text("utf-8"), engine, P5Options())
            red, green, _ = picture.image.crop((28, 28, 36, 36)).resize((1, 1), Image.Resampling.BOX).tobytes()
            problem = picture.error or (None if red > green + 25 else "it left no mark")
        except (Rejected, _Unsupported, PageCrashed) as error:
            problem = str(error)
        if problem:
            raise SetupError(f"a test stroke failed in the {engine} engine ({problem}); check WebGL and the libraries")

    async def _run(
        self, page: Page, code: str, engine: str, options: P5Options, seconds: float, rehearsal: bool = False
    ) -> dict[str, Any]:
        """The page's result for a sketch that ran to its end. js/page/main.js lists the keys."""
        limits = options.model_dump(include={"seed", "steps", "frames"})
        job = {"code": code, "libraries": self.libraries, "engine": engine, "rehearsal": rehearsal} | limits
        result: dict[str, Any] = await page.call(
            "(job) => limner.render(job)", job, seconds=seconds, megabytes=options.memory_mb
        )
        if "rejected" in result:
            raise Rejected(_brief(result["rejected"]), cause=result["cause"])
        if "unsupported" in result:
            raise _Unsupported(_brief(result["unsupported"]))
        if "lost" in result:
            raise PageCrashed("the WebGL context was lost")
        return result

    async def _paint(self, page: Page, code: str, engine: str, options: P5Options) -> Picture:
        seconds = options.cpu_seconds if engine == "fast" else options.webgl_cpu_seconds
        result = await self._run(page, code, engine, options, seconds)
        size = result["width"], result["height"]
        image = Image.frombytes("RGB", size, base64.b64decode(result["pixels"]))
        shown = result["shownWidth"], result["shownHeight"]
        # It is smaller with pixelDensity() above 1. A sketch can make it NaN, which arrives as None.
        if all(1 <= (side or 0) < full for side, full in zip(shown, size, strict=True)):
            image = image.resize((int(shown[0]), int(shown[1])), Image.Resampling.BOX)
        error = _brief(result["error"]) if result.get("error") else None
        return Picture(image, engine, tuple(map(_brief, result["repairs"])), error, result.get("facts", {}))


def _brief(message: object) -> str:
    """A message from the page, fit for a log or a terminal. It can quote the sketch."""
    return printable(str(message)[:300])


BY_LIBRARIES: Mapping[Libraries, P5] = {"v1": P5("p5", "v1"), "v2": P5("p5-2", "v2")}
