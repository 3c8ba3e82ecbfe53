"""How `draw` orders people's drawings, beside a plain SigLIP cosine.

    python benchmarks/draw_reward.py [held-out|tuning] [--rounds 40] [--votes CLONE]

CLONE is your own clone of JannesKlaas/pelican-arena. Its odd prompts are for tuning, and its even ones are held out.
"""

import argparse
import csv
import glob
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

from artists import CLUTTER
from drawings import subjects
from limner import Pipeline, Sample
from limner.core.scorer import wait
from scenes import Pair, pairs


def votes(clone: Path, split: str) -> Iterator[Pair]:
    """The winner first. The hard prompts ask for writing, and are left out."""
    prompts = [max(row.values(), key=len) for row in csv.DictReader((clone / "prompts.csv").read_text().splitlines())]
    for row in csv.DictReader((clone / "comparisons.csv").read_text().splitlines()):
        folder = clone / "batch_outputs" / row["folder_path"]
        number = int(folder.name[:3])
        if number % 2 == (split == "tuning") and "_hard_" not in folder.name and row["winner"] in ("a", "b"):
            names = [glob.escape(row[f"model_{side}"].replace("/", "_")) for side in ("ab", "ba")[row["winner"] == "b"]]
            files = [next(folder.glob(f"*{name}*.svg"), None) for name in names]
            if all(files):
                yield Pair("votes", prompts[number - 1], *(file.read_text() for file in files))


def crude(split: str) -> Iterator[Pair]:
    """These alone are model-written."""
    return (Pair("crude", one.caption, one.painted(one.good), one.painted(one.crude)) for one in subjects(split))


def main(split: str, rounds: int, clone: Path | None) -> None:
    everything = [*pairs(split, rounds), *crude(split), *(votes(clone, split) if clone else ())]
    with Pipeline("draw") as ours, Pipeline("draw-cosine", embedder=ours.tools.embedder) as plain:

        @cache
        def measured(source, caption):
            sample = Sample(completion=source, label={"caption": caption})
            drawing = wait(ours.draw(sample))
            score = wait(ours.measure(sample, drawing))
            assert score.reward is not None, score.reason
            if drawing.picture is None:
                return score, 0.0
            embedding = wait(ours.tools.embedding(drawing.picture))
            return score, wait(plain.measure(sample, drawing, embedding=embedding)).terms.get("cosine", 0.0)

        leads, rights = defaultdict(list), []
        for kind, caption, *sources in everything:
            (right, right_cosine), (wrong, wrong_cosine) = (measured(source, caption) for source in sources)
            if kind != "votes" or "rejected" not in (right.status, wrong.status):
                leads[kind].append((right.reward - wrong.reward, right_cosine - wrong_cosine))
            rights += [right] if kind in ("things", "count", "place", "colour") else []

    print("| The right one wins | Pairs | By over 0.03 | By over 0.05 | At all | A cosine, at all |")
    for kind, found in leads.items():
        if kind not in CLUTTER:
            clearly = (fmean(lead > margin for lead, _ in found) for margin in (0.03, 0.05))
            at_all = (fmean((lead > 0) + (lead == 0) / 2 for lead in side) for side in zip(*found, strict=True))
            print(f"| {kind} | {len(found)} | {' | '.join(f'{share:.1%}' for share in (*clearly, *at_all))} |")
    for kind in CLUTTER:
        gains, cosine_gains = ([-lead for lead in side] for side in zip(*leads[kind], strict=True))
        print(
            f"{kind}: gains {fmean(gains):+.3f} on average and {max(gains):+.3f} at most; it gains at all in "
            f"{fmean(gain > 0 for gain in gains):.0%}, and under a cosine in {fmean(g > 0 for g in cosine_gains):.0%}"
        )
    lettered = sum(score.gate == "lettering" or "lettering" in score.caps for score in rights)
    rejected = sum(score.status != "ok" for score in rights)
    print(f"Of {len(rights)} right scenes, {lettered} are capped or rejected as lettering, and {rejected} rejected.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", nargs="?", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--votes", dest="clone", type=Path)
    main(**vars(parser.parse_args()))
