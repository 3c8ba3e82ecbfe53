"""Renders sketches with the stock libraries and none of Limner's renderer: the baselines of render.py."""

import argparse
import asyncio
import base64
from pathlib import Path

from playwright.async_api import async_playwright

from limner.browser.chromium import FLAGS, find_chromium, usable_cores
from limner.media.p5.assets import VENDOR

MODES = {
    "defaults": [flag for flag in FLAGS if flag != "--disable-gpu"],
    "cold": list(FLAGS),
    "flags": list(FLAGS),
}


async def main(mode, libraries, out, paths):
    suffix = "" if libraries == "v1" else "-2"
    scripts = [(VENDOR / f"{name}{suffix}.js").read_text() for name in ("p5", "p5.brush")]
    paint = Path(__file__).with_suffix(".js").read_text()
    out.mkdir(parents=True, exist_ok=True)
    waiting = list(reversed(paths))

    async def work(chromium):
        browser = None
        while waiting:
            path = waiting.pop()
            browser = browser or await chromium.launch(executable_path=find_chromium(), args=MODES[mode])
            page = await browser.new_page()
            png = await page.evaluate(paint, [*scripts, path.read_text()])
            (out / f"{path.stem}.png").write_bytes(base64.b64decode(png.partition(",")[2]))
            await page.close()
            if mode == "cold" or not waiting:
                await browser.close()
                browser = None

    async with async_playwright() as playwright:
        await asyncio.gather(*(work(playwright.chromium) for _ in range(usable_cores())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--libraries", choices=["v1", "v2"], default="v1")
    parser.add_argument("--out", type=Path, required=True)
    asyncio.run(main(**vars(parser.parse_args())))
