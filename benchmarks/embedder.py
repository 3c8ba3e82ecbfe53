"""Each precision's speed against float32, and what it does to rewards: python benchmarks/embedder.py [PRECISION...]"""

import sys
import time
import timeit
from itertools import combinations

import torch
from PIL import Image

from limner import Config, Pipeline, Sample
from limner.core.scorer import wait
from limner.models.embedder import Embedder, EmbedderOptions
from limner.models.embedder.backends import local_folder
from limner.models.embedder.linear import PACK_AFTER
from limner.models.embedder.siglip import ImageTower
from limner.tasks.eye import Eye


def seconds_a_picture(options):
    embedder, image = Embedder(options), Image.effect_noise((512, 512), 60)
    for _ in range(PACK_AFTER + 1):
        wait(embedder.image(image))
    began = time.process_time()
    for _ in range(8):
        wait(embedder.image(image))
    seconds = (time.process_time() - began) / 8
    wait(embedder.close())
    return seconds


def against_its_products():
    """The image tower's time on one core, and that of its int8 products, from torch's profiler."""
    torch.set_num_threads(1)
    tower = ImageTower(local_folder(EmbedderOptions()), "int8")
    pixels = tower.prepare(Image.effect_noise((512, 512), 60).convert("RGB"))[None]
    with torch.inference_mode():
        for _ in range(PACK_AFTER + 1):
            tower.encode(pixels)
        whole = timeit.timeit(lambda: tower.encode(pixels), number=8) / 8
        with torch.profiler.profile() as profile:
            timeit.timeit(lambda: tower.encode(pixels), number=8)
    seconds = {each.key: each.self_cpu_time_total / 8e6 for each in profile.key_averages()}
    products, attention = (sum(t for key, t in seconds.items() if name in key) for name in ("qlinear", "attention"))
    print(f"A picture takes {whole:.3f} s: {whole / products:.2f}x its int8 products. Attention is {attention:.3f} s.")


def rewards(options):
    paths = sorted(Eye().audit_folder().glob("*/*.js"))
    with Pipeline(Config(embedder=options)) as pipeline:
        return [score.reward for score in pipeline.score_sync([Sample(completion=path.read_text()) for path in paths])]


if __name__ == "__main__":
    print("| Precision | CPU-seconds a picture | Speed | Largest change in reward | Pairs that swap |")
    print("|---|---:|---:|---:|---:|")
    results = {}
    for precision in ["float32", *(sys.argv[1:] or ["int8"])]:
        options = EmbedderOptions(precision=precision)
        seconds, ours = results[precision] = seconds_a_picture(options), rewards(options)
        slow, exact = results["float32"]
        change = max(abs(a - b) for a, b in zip(ours, exact, strict=True))
        pairs = list(combinations(range(len(ours)), 2))
        swaps = sum((ours[i] - ours[j]) * (exact[i] - exact[j]) < 0 for i, j in pairs)
        print(f"| {precision} | {seconds:.2f} | {slow / seconds:.1f} | {change:.3f} | {swaps} of {len(pairs)} |")
    against_its_products()
