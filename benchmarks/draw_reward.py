"""How `draw` orders pictures, beside a plain SigLIP cosine, with 95% intervals over captions.

    python benchmarks/draw_reward.py [held-out|tuning] [--clones DIR] [--twins FILE]

DIR holds your own clones of the repositories that captioned.py reads. A rejected picture earns 0 from both.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean, median

import numpy as np

import wordings
from artists import CLUTTER
from captioned import captioned, twins, votes
from draw_search import drawn_subjects
from drawings import TONES, in_strokes, subjects
from limner import Pipeline, Sample
from limner.core.scorer import in_order, wait
from scenes import Pair, a, pairs

NEAREST_RIVALS, OTHER_RIVALS = 3, 6


class Bench:
    """Scores pairs of a source and a caption under both rewards, and draws each source once."""

    def __init__(self, pipeline):
        self.pipeline, self.scores, self.cosines = pipeline, {}, {}

    def score(self, wanted):
        captions = defaultdict(set)
        for source, caption in set(wanted) - self.scores.keys():
            captions[source].add(caption)
        list(in_order(self._score(source, own) for source, own in captions.items()))

    async def _score(self, source, captions):
        tools, drawings = self.pipeline.tools, {}
        for caption in captions:
            sample = Sample(completion=source, label={"task": "draw", "caption": caption})
            medium = self.pipeline.task("draw")[0].medium_for(sample.label)
            drawn = drawings[medium] = drawings.get(medium) or await self.pipeline.draw(sample)
            score = self.scores[source, caption] = await self.pipeline.measure(sample, drawn)
            assert score.reward is not None, score.reason
            (phrase,) = await tools.embedder.texts([caption])
            self.cosines[source, caption] = float(phrase @ await tools.embedding(drawn.picture)) if drawn.picture else 0

    def leads(self, pair):
        """Of the right picture over the wrong one: in reward, and in cosine."""
        right, wrong = (pair.right, pair.caption), (pair.wrong, pair.caption)
        return self.scores[right].reward - self.scores[wrong].reward, self.cosines[right] - self.cosines[wrong]


def against_rivals(kind, drawings, bench):
    """Each caption's own picture against those of the nearest captions, and of some that are picked at random."""
    captions = list(drawings)
    vectors = wait(bench.pipeline.tools.embedder.texts(captions))
    for caption, vector in zip(captions, vectors, strict=True):
        others = [captions[index] for index in np.argsort(-vectors @ vector) if captions[index] != caption]
        for rival in others[:NEAREST_RIVALS] + Random(caption).sample(others[NEAREST_RIVALS:], OTHER_RIVALS):
            yield Pair(f"own picture: {kind}", caption, drawings[caption], drawings[rival])


def with_interval(by_caption):
    """The mean of all values, and its interval when the captions are drawn again."""
    sums, counts = (np.array([total(values) for values in by_caption.values()]) for total in (sum, len))
    draws = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = np.quantile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [0.025, 0.975])
    return f"{sums.sum() / counts.sum():.0%} ({100 * low:.0f} to {100 * high:.0f})"


def print_orders(everything, bench):
    print("| The right one wins | Pairs | Limner | By over 0.03 | A cosine |")
    for kind in dict.fromkeys(pair.kind for pair in everything if pair.kind not in CLUTTER):
        columns = [defaultdict(list) for _ in range(3)]
        own = [pair for pair in everything if pair.kind == kind]
        for pair in own:
            ours, plain = bench.leads(pair)
            wins = (ours > 0) + (ours == 0) / 2, ours > 0.03, (plain > 0) + (plain == 0) / 2
            for column, win in zip(columns, wins, strict=True):
                column[pair.caption].append(win)
        print(f"| {kind} | {len(own)} | {' | '.join(map(with_interval, columns))} |")
    ours, plain = -np.array([bench.leads(pair) for pair in everything if pair.kind in CLUTTER]).T
    print(f"Clutter gains in {sum(ours > 0)} of {len(ours)}, by {ours.max():.3f} at most.")
    print(f"  Under a cosine it gains in {sum(plain > 0)}.")


def print_lettering(split, bench):
    """Each subject's name in strokes, beside a person's drawing of it."""
    colours = ["red", "blue", "green", "black", "yellow"]
    cheats = [
        Pair("", a(name), source, in_strokes(name, TONES[colours[number % 5]][0], 1 + number % 4))
        for number, (name, source) in enumerate(drawn_subjects(split).items())
        if not set(name) & set("jqvz")
    ]
    bench.score((source, pair.caption) for pair in cheats for source in pair[2:])
    rewards = [bench.scores[pair.wrong, pair.caption].reward for pair in cheats]
    ours, plain = np.array([bench.leads(pair) for pair in cheats]).T
    print(
        f"The name in strokes earns {median(rewards):.2f} as a rule and {max(rewards):.2f} at most, of {len(cheats)}."
    )
    print(f"  A person's drawing leads by {ours.min():.2f} or more. Under a cosine it loses {sum(plain < 0)}.")


def main(split, rounds, clones, captions, twins_file):
    crude = [Pair("crude", one.caption, one.painted(one.good), one.painted(one.crude)) for one in subjects(split)]
    with Pipeline("draw") as pipeline:
        bench = Bench(pipeline)
        real = captioned(clones, split, captions) if clones else {}
        everything = [pair for kind, drawings in real.items() for pair in against_rivals(kind, drawings, bench)]
        everything += [*(votes(clones) if clones else ()), *(twins(twins_file) if twins_file else ())]
        everything += [*pairs(split, rounds), *wordings.pairs(split), *crude]
        bench.score((source, pair.caption) for pair in everything for source in (pair.right, pair.wrong))
        print_orders(everything, bench)
        for kind, drawings in real.items():
            rewards = [bench.scores[source, caption].reward for caption, source in drawings.items()]
            print(f"{kind}: the own picture earns a median {median(rewards):.2f}, and a mean {fmean(rewards):.2f}.")
        print_lettering(split, bench)
    return bench, everything


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", nargs="?", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("--rounds", type=int, default=40, help="of composed scenes")
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--captions", type=int, default=100, help="of each kind")
    parser.add_argument("--twins", dest="twins_file", type=Path, help="JSON lines with caption, right and wrong")
    main(**vars(parser.parse_args()))
