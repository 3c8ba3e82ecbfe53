"""Processor time to draw an SVG of 100 shapes, in Limner and in CairoSVG, in the same run.

Limner's time includes parsing, checking, and all of Chromium's processes.
"""

import asyncio
import io
import random
import time
from collections.abc import Awaitable, Callable

import cairosvg
import psutil
from PIL import Image

from limner import Config
from limner.browser.pool import BrowserPool
from limner.media import medium_named

DRAWINGS = 40


def drawing(seed: int, reach: int, paint: str) -> str:
    """100 circles, rectangles and closed curves, each up to `reach` pixels from its centre."""
    chance = random.Random(seed)
    shapes = []
    for number in range(100):
        x, y, size = chance.randrange(512), chance.randrange(512), chance.randrange(reach // 4, reach)
        points = " ".join(f"{x + chance.randint(-reach, reach)},{y + chance.randint(-reach, reach)}" for _ in range(6))
        shape = (
            f'circle cx="{x}" cy="{y}" r="{size}"',
            f'rect x="{x}" y="{y}" width="{size}" height="{size}"',
            f'path d="M{x},{y}C{points}Z"',
        )[number % 3]
        shapes.append(f'<{shape} fill="#{chance.randbytes(3).hex()}" {paint}/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 512 512">{"".join(shapes)}</svg>'


def cpu_seconds() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


async def milliseconds(draw: Callable[[str], Awaitable[object]], sources: list[str]) -> float:
    for source in sources[:3]:
        await draw(source)
    began = cpu_seconds()
    for source in sources:
        await draw(source)
    return 1000 * (cpu_seconds() - began) / len(sources)


async def with_cairo(source: str) -> Image.Image:
    png = cairosvg.svg2png(source.encode(), output_width=512, output_height=512, background_color="white")
    return Image.open(io.BytesIO(png)).convert("RGB")


async def main() -> None:
    pool, svg = BrowserPool(Config(render={"workers": 1}).render), medium_named("svg")
    kinds = {"small, opaque": (40, ""), "outlined": (80, 'stroke="#222"'), "large, translucent": (200, 'opacity=".6"')}
    try:
        await pool.start(svg)
        await asyncio.sleep(3)  # Chromium goes on starting for a moment.
        for name, (reach, paint) in kinds.items():
            sources = [drawing(seed, reach, paint) for seed in range(DRAWINGS)]
            ours = await milliseconds(lambda source: pool.render(svg, source), sources)
            theirs = await milliseconds(with_cairo, sources)
            print(f"{name:20} Limner {ours:4.0f} ms   CairoSVG {theirs:4.0f} ms   {theirs / ours:.2f} times as fast")
    finally:
        await pool.close()


if __name__ == "__main__":
    asyncio.run(main())
