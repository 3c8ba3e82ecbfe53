"""One worker's memory over many renders in both versions of p5.brush: python benchmarks/memory.py [--renders 1000]

It is the proportional set size of all the browser's processes, so a page that they share counts once.
"""

import argparse
import asyncio
import contextlib

import psutil

from limner.browser.pool import BrowserPool
from limner.config.sections import RenderOptions
from limner.media import medium_named
from render import EYES, WASHES, WATERCOLOURS

SKETCHES = EYES + WASHES + WATERCOLOURS


def browser():
    return [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]


def megabytes(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


async def main(renders, engine):
    jobs = [(medium_named("p5-2" if path in WATERCOLOURS else "p5"), path.read_text()) for path in SKETCHES]
    renderer, sizes, browsers = BrowserPool(RenderOptions(engine=engine, workers=1)), [], set()
    try:
        for index in range(renders):
            await renderer.render(*jobs[index % len(jobs)])
            processes = browser()
            sizes.append(megabytes(processes))
            browsers.add(min(processes, key=psutil.Process.create_time).pid)
    finally:
        await renderer.close()
    peaks = [max(sizes[renders * fifth // 5 : renders * (fifth + 1) // 5]) for fifth in range(5)]
    print(f"peak MB after a render, in each fifth of {renders}: {', '.join(f'{peak:.0f}' for peak in peaks)}")
    print(f"last against first: {peaks[-1] / peaks[0]:.2f}; browsers started: {len(browsers)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renders", type=int, default=1000)
    parser.add_argument("--engine", default="fast")
    asyncio.run(main(**vars(parser.parse_args())))
