"""The `Medium` for SVG."""

import asyncio
import base64
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from PIL import Image
from pydantic import Field

from limner.core import BrowserOptions, Page, Picture, Rejected
from limner.core.errors import SetupError
from limner.core.medium import Facts
from limner.media.svg.extract import extract_svg
from limner.media.svg.paint import Paint

if TYPE_CHECKING:
    from limner.media.svg.clean import Cleaned

SIZE = 512

_FOLDER = Path(__file__).parent
_SCRIPTS = ("pixels.js", "layout.js", "shapes.js", "seen.js", "main.js")
_EDGES = ("fitted_left", "fitted_top", "fitted_right", "fitted_bottom")
"""The facts that say what an SVG with no size was fitted to, so that its file can show the same."""

_RULES = """\
Reply with one ```svg block and nothing else. Begin with \
<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view_box}"> and end with </svg>. The origin is the top left corner, \
and y grows downwards. Work from the back to the front, and write colours as "#rrggbb".
Use path, rect, circle, ellipse, polygon, polyline, line, {last}."""

_PAGE = """<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" \
content="default-src 'none'; img-src data:; script-src 'unsafe-eval'; style-src 'unsafe-inline'"><body>"""


class SvgOptions(BrowserOptions):
    svg_cpu_seconds: float = Field(default=3, gt=0)
    """The processor time that one SVG may take, if less than `cpu_seconds`."""


@dataclass(frozen=True)
class Svg:
    allow_text: bool = False
    """For a prompt that asks for writing."""

    name: ClassVar[str] = "svg"
    suffix: ClassVar[str] = ".svg"
    language: ClassVar[str] = "svg"
    options: ClassVar[type[SvgOptions]] = SvgOptions
    engines: ClassVar[Mapping[str, Mapping[str, object]]] = {"svg": {}}
    html: ClassVar[str] = _PAGE
    on_white: ClassVar[bool] = True

    @property
    def rules(self) -> str:
        return self.rules_for(None, gradients=True)

    def rules_for(self, view_box: str | None, gradients: bool) -> str:
        shapes = _RULES.format(
            view_box=view_box or "0 0 512 512", last="g, use and gradients" if gradients else "g and use"
        )
        return f"{shapes}\n{self._writing_rule}, and use no images, scripts, animation or outside links."

    @property
    def _writing_rule(self) -> str:
        if self.allow_text:
            return "Put only the words that are asked for in text elements"
        return "Write no text or lettering"

    @property
    def example(self) -> str:
        return (_FOLDER / "example.svg").read_text("utf-8")

    def extract(self, reply: str, truncated: bool = False) -> str:
        return extract_svg(reply, truncated)

    def clean_source(self, source: str, facts: Facts | None = None) -> str:
        covered = [facts[edge] for edge in _EDGES] if facts and facts.keys() >= set(_EDGES) else None
        return self._cleaned(source, covered).editable

    def download(self, source: str, seed: int, png: bytes | None = None, facts: Facts | None = None) -> tuple[str, str]:
        try:
            return ".svg", Svg(allow_text=True).clean_source(source, facts)
        except Rejected as rejection:
            return ".txt", f"{rejection}\n\n{source}"

    async def prepare(self, page: Page, options: SvgOptions) -> None:
        script = "\n".join((_FOLDER / "js" / name).read_text("utf-8") for name in _SCRIPTS)
        await page.call("(script) => void Function(script)()", script)
        drawn = await page.call("(job) => drawSvg(job)", _job(self._cleaned(self.example)))
        if drawn is None or decoded(drawn["runs"]).getpixel((256, 200)) != (0xB5, 0x40, 0x2F):
            raise SetupError("Chromium did not draw a test SVG correctly")

    async def draw(self, page: Page, source: str, options: SvgOptions) -> Picture:
        cleaned, drawn, facts = await self._run("drawSvg", page, source, options)
        paint = _paint(drawn["paint"], cleaned.view_box, source)
        return Picture(decoded(drawn["runs"]), "svg", cleaned.repairs, facts=facts | drawn["facts"], details=paint)

    async def _run(
        self, function: str, page: Page, source: str, options: SvgOptions
    ) -> tuple["Cleaned", dict[str, Any], dict[str, float]]:
        """The cleaned source, what the page's function made of it, and the facts that every SVG has."""
        seconds = min(options.cpu_seconds, options.svg_cpu_seconds)
        call = partial(page.call, seconds=seconds, megabytes=options.memory_mb)
        cleaned = await asyncio.to_thread(self._cleaned, source)
        covered = await call("(job) => measureSvg(job)", _job(cleaned)) if cleaned.needs_fitting else None
        if covered:
            cleaned = await asyncio.to_thread(self._cleaned, source, covered)
        drawn = await call(f"(job) => {function}(job)", _job(cleaned))
        if drawn is None:
            raise Rejected("not valid SVG: the browser cannot read it", cause="cannot run")
        return cleaned, drawn, {"elements": cleaned.elements, **dict(zip(_EDGES, covered or (), strict=False))}

    def _cleaned(self, source: str, covered: list[float] | None = None) -> "Cleaned":
        from limner.media.svg.clean import clean  # A trainer that only calls a reward server has no lxml.

        return clean(source, SIZE, self.allow_text, covered, self.on_white)


def _job(cleaned: "Cleaned") -> dict[str, object]:
    return {"text": cleaned.text, "side": SIZE, "size": cleaned.size}


def _paint(found: dict[str, Any], view_box: tuple[float, ...], source: str) -> Paint:
    units_per_pixel = max(view_box[2:]) / SIZE
    return Paint(
        view_box=view_box,
        size=len(source.encode(errors="replace")),
        shapes=found["shapes"],
        filled=found["filled"],
        stroke_widths=tuple(width * units_per_pixel for width in found["stroke_widths"]),
        caps=tuple(found["caps"]),
        colours=frozenset(found["colours"]),
        has_gradients=found["has_gradients"],
    )


def decoded(runs: str) -> Image.Image:
    """The picture from the run-length encoding that `pixels.js` returns."""
    data = base64.b64decode(runs)
    pixels = np.frombuffer(data, np.uint32).repeat(np.frombuffer(data, np.uint8)[3::4])
    return Image.frombytes("RGB", (SIZE, SIZE), pixels.tobytes(), "raw", "RGBX")
