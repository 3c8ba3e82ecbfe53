"""Scoring SVGs for captions that are new, against the script that a user would write. It needs `pip install cairosvg`.

python benchmarks/draw_speed.py [--captions 8] [--memory 20000]
"""

import argparse
import asyncio
import io
import os
import tempfile
import time
from random import Random

import cairosvg
import numpy as np
import psutil
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

from artists import icon_set, placed
from cpu import cpu_seconds
from drawings import svg
from limner import Pipeline, Sample
from limner.core.scorer import wait
from limner.models.embedder import EmbedderOptions
from limner.models.embedder.phrases import Phrases
from scenes import COLOURS, a

GROUP = 8


def groups(count, seed):
    """Each has a caption of two things that no other has, and eight different drawings."""
    random = Random(seed)
    names = [name for name in icon_set("twemoji")["icons"] if name.isalpha()][seed::4]
    for one, other in np.reshape(random.sample(names, 2 * count), (count, 2)).tolist():
        spots = [random.uniform(30, 70) for _ in range(GROUP)]
        drawings = [svg(placed("twemoji", one, 26, y, 42) + placed("twemoji", other, 74, 50, 42)) for y in spots]
        yield f"{a(f'{random.choice(COLOURS)} {one}')} to the left of {a(other)}", drawings


def samples_of(found):
    return [Sample(completion=source, label={"caption": caption}) for caption, drawings in found for source in drawings]


def timed(work):
    """Processor seconds and wall seconds."""
    began = cpu_seconds(), time.perf_counter()
    work()
    return np.array([cpu_seconds() - began[0], time.perf_counter() - began[1]])


def plain_script():
    name = EmbedderOptions().model
    model, processor = AutoModel.from_pretrained(name).eval(), AutoProcessor.from_pretrained(name)

    @torch.inference_mode()
    def score(found):
        for caption, drawings in found:
            pngs = [cairosvg.svg2png(each.encode(), output_width=512, background_color="white") for each in drawings]
            images = [Image.open(io.BytesIO(png)).convert("RGB") for png in pngs]
            model(**processor(text=[caption], images=images, padding="max_length", max_length=64, return_tensors="pt"))

    return score


async def seconds_behind(pipeline, cached, new):
    """The wait for one sample that is sent just after those with new captions."""
    others = asyncio.ensure_future(pipeline.score(new)) if new else None
    await asyncio.sleep(0.05)
    began = time.perf_counter()
    await pipeline.score([cached])
    waited = time.perf_counter() - began
    await (others or asyncio.sleep(0))
    return waited


def cache_growth(pipeline, count):
    """Random vectors stand in for the text model's, which would take an hour to make."""
    backend = wait(pipeline.tools.embedder._backend())
    backend.text = lambda phrase: np.random.default_rng().random(768, np.float32)
    phrases = Phrases(backend, 1)
    for number in range(count):
        wait(phrases.vectors([f"thing {number}", f"other thing {number}"]))
        if (number + 1) % (count // 5) == 0:
            print(f"after {number + 1:,} captions: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main(captions, memory):
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"HF_HOME": os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))}  # noqa: PTH111
        os.environ["XDG_CACHE_HOME"] = cache
        warm, work, baseline = list(groups(1, 0)), list(groups(captions, 1)), plain_script()
        with Pipeline("draw") as pipeline:
            pipeline.score_sync(samples_of(warm))
            baseline(warm)
            theirs, ours = timed(lambda: baseline(work)), timed(lambda: pipeline.score_sync(samples_of(work)))
            for kind, plain, own in zip(
                ("CPU", "wall"), theirs / captions / GROUP, ours / captions / GROUP, strict=True
            ):
                print(f"{kind} seconds a drawing: the script {plain:.3f}, Limner {own:.3f}: {plain / own:.2f}x")
            cached, new = samples_of(warm)[0], samples_of(groups(16, 2))[::GROUP]
            alone = min(wait(seconds_behind(pipeline, cached, [])) for _ in range(3))
            behind = wait(seconds_behind(pipeline, cached, new))
            print(f"a cached caption: {alone:.2f} s alone, {behind:.2f} s behind 16 new ones: {behind / alone:.1f}x")
            if memory:
                cache_growth(pipeline, memory)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--captions", type=int, default=8)
    parser.add_argument("--memory", type=int, default=0)
    main(**vars(parser.parse_args()))
