"""Scoring SVGs for captions that are new, against the script that a user would write.

python benchmarks/draw_speed.py [--captions 8] [--clones DIR] [--memory 20000]

DIR holds a clone of SVGenius.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import psutil

import plain
from artists import icon_set, placed
from captioned import icons
from commands import with_no_cached_phrases
from cpu import cpu_seconds
from drawings import svg
from limner import Pipeline, Sample
from limner.core.scorer import wait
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


def real_groups(clones, count):
    """Captions of people's icons, each with its own icon and seven others."""
    captions, sources = zip(*Random(0).sample(list(icons(clones)), count * GROUP), strict=True)
    return [(captions[first], sources[first : first + GROUP]) for first in range(0, count * GROUP, GROUP)]


def samples_of(found):
    return [
        Sample(completion=source, label={"task": "draw", "caption": caption})
        for caption, drawings in found
        for source in drawings
    ]


def timed(work):
    """Processor seconds and wall seconds."""
    began = cpu_seconds(), time.perf_counter()
    work()
    return np.array([cpu_seconds() - began[0], time.perf_counter() - began[1]])


def plain_script():
    cosines = plain.load()
    return lambda found: [cosines(caption, map(plain.rendered, drawings)) for caption, drawings in found]


def compare(title, baseline, pipeline, work):
    count = len(work) * GROUP
    theirs, ours = timed(lambda: baseline(work)) / count, timed(lambda: pipeline.score_sync(samples_of(work))) / count
    for kind, script, own in zip(("CPU", "wall"), theirs, ours, strict=True):
        print(f"{title}, {kind} seconds a drawing: the script {script:.3f}, Limner {own:.3f}: {script / own:.2f}x")
    print(f"  Limner kept {ours[0] / ours[1]:.2f} cores busy")


def cold_start(folder):
    """The quicker of two runs for each command, on one SVG: under a new caption, and then under the same one."""
    seconds = {"script": [], "a new caption": [], "a known caption": []}
    for caption, (source, *_) in groups(2, 3):
        (file := Path(folder, "one.svg")).write_text(source)
        limner = ["-m", "limner_plugin.cli", "score", file, "--caption", caption]
        for name, command in zip(seconds, ([plain.__file__, caption, file], limner, limner), strict=True):
            run = partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True)
            seconds[name].append(timed(run)[1])
    script = min(seconds.pop("script"))
    for name, own in seconds.items():
        print(f"a cold process, {name}: the script {script:.1f} s, Limner {min(own):.1f} s: {script / min(own):.2f}x")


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


def main(captions, clones, memory):
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= with_no_cached_phrases(cache)
        warm, work, baseline = list(groups(2, 0)), list(groups(captions, 1)), plain_script()
        with Pipeline("draw") as pipeline:
            pipeline.score_sync(samples_of(warm))
            baseline(warm)
            compare("two things", baseline, pipeline, work)
            if clones:
                compare("people's captions", baseline, pipeline, real_groups(clones, captions))
            cached, new = samples_of(warm)[0], samples_of(groups(16, 2))[::GROUP]
            alone = min(wait(seconds_behind(pipeline, cached, [])) for _ in range(3))
            behind = wait(seconds_behind(pipeline, cached, new))
            print(f"a cached caption: {alone:.2f} s alone, {behind:.2f} s behind 16 new ones: {behind / alone:.1f}x")
            if memory:
                cache_growth(pipeline, memory)
        cold_start(cache)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--captions", type=int, default=8)
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--memory", type=int, default=0)
    main(**vars(parser.parse_args()))
