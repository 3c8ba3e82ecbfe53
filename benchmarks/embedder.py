"""Each precision's speed against float32, and what it does to rewards: python benchmarks/embedder.py [PRECISION...]"""

import sys
import time
from itertools import combinations

from PIL import Image

from limner import Config, Pipeline, Sample
from limner.core.scorer import wait
from limner.models.embedder import Embedder, EmbedderOptions
from limner.models.embedder.linear import PACK_AFTER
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
