"""The examples as a browser draws them."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from limner.browser.pool import BrowserPool
from limner.core import BrowserOptions, Picture, Rejected
from limner.core.errors import InputError
from limner.core.tools import Renderer
from limner.files.images import read_image
from limner.media.svg.paint import Paint, paint_in
from limner.tasks._pictures import leave_out

from .folder import Example, read_examples, training_examples

MAX_PAINTED = 128
"""More examples would slow each start, and hardly move the figures."""
BLANK_FROM = 240
"""A picture with no channel darker than this is too faint to see."""


def spread(examples: Sequence[Example], most: int) -> list[Example]:
    return list(examples[:: -(-len(examples) // most) or 1])


async def picture_of(example: Example, renderer: Renderer) -> Picture | None:
    """None, with a warning, if it cannot be drawn or seen."""
    try:
        if example.medium is None:
            picture = Picture(await asyncio.to_thread(read_image, example.path, 512), "")
        else:
            picture = await renderer.render(example.medium, example.source)
    except Rejected as rejection:
        leave_out(f"{example.path}: {rejection}")
        return None
    if np.min(picture.image.getextrema()) >= BLANK_FROM:
        leave_out(f"{example.path}: drawn on white, it is blank: its shapes are white, hidden or only defined")
        return None
    return picture


async def paints_of(folder: Path, renderer: Renderer) -> dict[Example, Paint | None]:
    """For some of the SVG files that are not held out. None marks one that is left out. Raises InputError."""

    async def paint(example: Example) -> Paint | None:
        picture = await picture_of(example, renderer)
        return await asyncio.to_thread(paint_in, picture) if picture else None

    examples = await asyncio.to_thread(read_examples, folder)
    svgs = spread([example for example in examples if example.is_svg], MAX_PAINTED)
    found = dict(zip(svgs, await asyncio.gather(*map(paint, svgs)), strict=True))
    taught = await asyncio.to_thread(training_examples, folder)
    if sum(found.get(example, True) is not None for example in taught) < 2:
        raise InputError(f"{folder}: fewer than two of the examples can be drawn and seen on white")
    return {example: found[example] for example in taught if example in found}


def paints_now(folder: Path, options: BrowserOptions) -> dict[Example, Paint | None]:
    """The same in browsers of its own, for code that makes rows and has no scorer."""
    return _paints_now(folder, options, read_examples(folder))


@lru_cache(maxsize=4)
def _paints_now(folder: Path, options: BrowserOptions, _examples: tuple[Example, ...]) -> dict[Example, Paint | None]:
    async def run() -> dict[Example, Paint | None]:
        browsers = BrowserPool(options.model_copy(update={"workers": min(options.workers or 2, 2)}))
        try:
            if medium := next((example.medium for example in _examples if example.is_svg), None):
                await browsers.start(medium)
            return await paints_of(folder, browsers)
        finally:
            await browsers.close()

    with ThreadPoolExecutor(1) as thread:  # The caller's thread may already run an event loop.
        return thread.submit(asyncio.run, run()).result()
