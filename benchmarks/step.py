"""How long a trainer waits for a step of 64 samples, by the number of cores: python benchmarks/step.py

Each sample's CPU time is measured alone. The waits are worked out from those times, with one sample to a core.
"""

import heapq
import random
from statistics import mean

from cpu import cpu_seconds
from limner import Config, Pipeline, Sample
from mutants import mutant
from render import EYES, WASHES, variants

CORES = (2, 8, 16, 64)
SHUFFLES = 200
ENDLESS = "function setup() { createCanvas(512, 512, WEBGL); brush.fill('red', 99); for (;;) brush.circle(0, 0, 200); }"


def replies():
    """43 eyes, 4 heavy washes, 12 broken sketches, 4 replies with no sketch, and one that paints for ever."""
    broken = [code for task, code in map(mutant, range(40)) if task == "eye"][:12]
    good = [code for _, code in [*variants(EYES, 43), *variants(WASHES, 4)]]
    return [*good, *broken, *["Sorry, I cannot draw."] * 4, ENDLESS]


def wait_for(seconds, cores):
    free = [0.0] * cores
    for taken in seconds:
        heapq.heappush(free, heapq.heappop(free) + taken)
    return max(free)


def report(jobs):
    """`jobs` are pairs of a reply's length and its seconds."""
    rng = random.Random(0)
    arrivals = [[seconds for _, seconds in rng.sample(jobs, len(jobs))] for _ in range(SHUFFLES)]
    orders = {
        "as they arrive": arrivals,
        "longest reply first": [[seconds for _, seconds in sorted(jobs, reverse=True)]],
        "slowest first, if it were known": [sorted(arrivals[0], reverse=True)],
    }
    for name, tries in orders.items():
        waits = (mean(wait_for(seconds, cores) for seconds in tries) for cores in CORES)
        print(f"| {name} | " + " | ".join(f"{wait:.1f}" for wait in waits) + " |")


def main():
    jobs = []
    with Pipeline(Config(render={"workers": 1})) as pipeline:
        pipeline.score_sync([Sample(completion=EYES[0].read_text())])
        for reply in replies():
            before = cpu_seconds()
            pipeline.score_sync([Sample(completion=reply)])
            jobs.append((len(reply), cpu_seconds() - before))
    print(f"{sum(seconds for _, seconds in jobs):.1f} CPU-seconds in all; the endless sketch took {jobs[-1][1]:.1f}\n")
    print("| Order | " + " | ".join(f"{cores} cores" for cores in CORES) + " |\n|---|" + "---:|" * len(CORES))
    report(jobs)


if __name__ == "__main__":
    main()
