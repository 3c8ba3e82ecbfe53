"""How closely the fast engine matches WebGL. Saves the worst pairs, with their differences, to look at.

python benchmarks/agreement.py --rewards          the eye and wash sketches, with their rewards
python benchmarks/agreement.py --random 200       seeded random sketches
python benchmarks/agreement.py PATH...            your own .js files
python benchmarks/agreement.py --watercolour      p5.brush 2: the bundled sketches, or your own
"""

import argparse
import asyncio
import io
from pathlib import Path

import numpy as np
from PIL import Image

from limner import Config, Pipeline, Rejected, Sample
from limner.browser.pool import BrowserPool
from limner.config.sections import RenderOptions
from limner.media import medium_named
from random_sketches import random_sketch
from render import EYES, WASHES, WATERCOLOURS

ENGINES = ("webgl", "auto")


def psnr(first, second):
    """Decibels after a 4 x 4 box reduction, which averages away the shader's grain."""
    error = np.mean((np.asarray(first.reduce(4), float) - np.asarray(second.reduce(4), float)) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-5))


async def draw(engine, codes, watercolour):
    """For each sketch its image, engine and reward, or None if it was rejected."""
    renderer = BrowserPool(RenderOptions(engine=engine))

    async def one(code):
        try:
            picture = await renderer.render(medium_named("p5-2" if watercolour else "p5"), code)
        except Rejected:
            return None
        return picture.image, picture.engine, None

    try:
        return await asyncio.gather(*map(one, codes.values()))
    finally:
        await renderer.close()


async def score(engine, codes, watercolour):
    styles = {path.stem: path.stem.partition("-")[0] for path in EYES}
    labels = [{"task": "watercolour"} if watercolour else {"style": styles.get(name)} for name in codes]
    samples = [Sample(completion=code, label=label) for code, label in zip(codes.values(), labels, strict=True)]
    pipeline = Pipeline(Config(render=RenderOptions(engine=engine)))
    scores = await pipeline.score(samples, pictures=True)
    await pipeline.close()
    return [each.png and (Image.open(io.BytesIO(each.png)), each.engine, each.reward) for each in scores]


def main(paths, random, first, rewards, watercolour, out):
    bundled = WATERCOLOURS if watercolour else EYES + WASHES
    codes = {f"seed-{seed}": random_sketch(seed) for seed in range(first, first + random)}
    codes |= {path.stem: path.read_text() for path in paths or ([] if random else bundled)}
    results = [asyncio.run((score if rewards else draw)(engine, codes, watercolour)) for engine in ENGINES]
    rows = list(zip(codes, *results, strict=True))
    both = [(name, slow, fast) for name, slow, fast in rows if slow and fast]
    pairs = sorted((psnr(slow[0], fast[0]), name, slow, fast) for name, slow, fast in both if fast[1] == "fast")
    print(f"{len(rows)} sketches, {len(pairs)} compared")
    print("rejected by both:", [name for name, slow, fast in rows if not slow and not fast])
    print("rejected by one:", [name for name, slow, fast in rows if bool(slow) != bool(fast)])
    print("fell back:", [name for name, _, fast in both if fast[1] != "fast"])
    print(f"median {np.median([pair[0] for pair in pairs]):.1f} dB, {sum(pair[0] < 32 for pair in pairs)} under 32 dB")
    print("worst:", ", ".join(f"{name} {decibels:.1f}" for decibels, name, *_ in pairs[:12]))
    if rewards:
        gap, name = max((abs(slow[2] - fast[2]), name) for _, name, slow, fast in pairs)
        print(f"largest reward difference: {gap:.4f} ({name})")

    strips = []
    for _, _, slow, fast in pairs[:4]:
        left, middle = (np.asarray(side[0].resize((384, 384)), int) for side in (slow, fast))
        strips.append(np.hstack([left, middle, np.clip(128 + 4 * (middle - left), 0, 255)]))
    out.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.vstack(strips).astype(np.uint8)).save(out)
    print(f"{out}: webgl, fast, and four times their difference")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--random", type=int, default=0, metavar="N")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--rewards", action="store_true")
    parser.add_argument("--watercolour", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("out/agreement.png"))
    main(**vars(parser.parse_args()))
