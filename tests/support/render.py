"""A renderer for synchronous tests."""

import asyncio

import numpy as np
import psutil

from limner.browser.pool import BrowserPool
from limner.config.sections import RenderOptions
from limner.core.scorer import wait
from limner.media.p5.medium import BY_LIBRARIES
from support import ROOT


class Studio:
    def __init__(self, **options):
        self.renderer = BrowserPool(RenderOptions(**options))

    def draw(self, code, libraries="v1"):
        return wait(self.renderer.render(BY_LIBRARIES[libraries], code))

    def draw_all(self, codes, libraries="v1"):
        """A picture or an exception for each sketch, all started at once."""

        async def together():
            return await asyncio.gather(
                *(self.renderer.render(BY_LIBRARIES[libraries], code) for code in codes), return_exceptions=True
            )

        return wait(together())

    def pids(self):
        return [worker._browser[0].pid for worker in self.renderer._workers if worker._browser]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        wait(self.renderer.close())


def slip(name):
    """A reply or sketch with one mistake, or its `.fixed.js` twin."""
    return (ROOT / "tests/sketches/slips" / name).read_text()


def small(body, top="", canvas="createCanvas(96, 96, WEBGL);"):
    """A sketch on a small white canvas, which the webgl engine draws quickly."""
    return f"{top}\nfunction setup() {{\n{canvas} background(255); noStroke();\n{body}\n}}"


RED = "fill(255, 0, 0); rect(-20, -20, 40, 40);"


def pixels(picture):
    return np.asarray(picture.image)


def same(first, second):
    return np.array_equal(pixels(first), pixels(second))


def centre(picture):
    return picture.image.getpixel((picture.image.width // 2, picture.image.height // 2))


def running(processes, seconds=30):
    """Those of the processes that are still alive after being given time to end."""

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(seconds * 5):
        if not (processes := [process for process in processes if alive(process)]):
            break
        psutil.wait_procs(processes, timeout=0.2)
    return processes
