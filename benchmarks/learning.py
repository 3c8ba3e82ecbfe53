"""What GRPO changed in a policy: the figures and the sheet of docs/learning.md.

python benchmarks/learning.py                           scores recipes/smollm-cpu/heldout.jsonl again
python benchmarks/learning.py --collect BEFORE AFTER    first writes that file from two run logs of `limner eval`
python benchmarks/learning.py --judge                   also asks $LIMNER_JUDGE_URL, which is no part of the reward
"""

import argparse
import asyncio
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from limner import Picture, Pipeline, Sample, read_run
from limner.files.text import read_jsonl
from limner.models.judge import Judge, JudgeOptions
from limner_plugin.examples.sheet import save_sheet

HELD_OUT = Path(__file__).parent.parent / "recipes/smollm-cpu/heldout.jsonl"
STAGES = ("before", "after")
# A piece of code that only this style's motif has. Reading it owes nothing to the embedder.
MARKS = {
    "glitch": "rect(random(-20,9)",
    "anime": "arc(0,-6",
    "nouveau": "rotate(PI/8)",
    "collage": "rect(i/4",
    "psych": "i,i*1.3",
    "woodcut": "line(x,y",
    "graphic": "rect(-13,0,13,13)",
}
PARTS = ("scale(20)", "i*i/5-8", "ellipse(0,0,19,10)", "circle(0,0,4)")
"""Full size, lashes, an oval white and a pupil."""


def collect(folders, path):
    with path.open("w") as file:
        for stage, folder in zip(STAGES, folders, strict=True):
            samples = [record.sample for record in read_run(folder)]
            for sample in sorted(samples, key=lambda sample: [int(part) for part in sample.name.split("-")]):
                print(json.dumps({"stage": stage, "label": sample.label, "completion": sample.completion}), file=file)


def motif(row):
    found = [style for style, mark in MARKS.items() if mark in row["completion"]]
    return found[0] if len(found) == 1 else "other"


async def seen_as_eyes(scores):
    judge = Judge(JudgeOptions(votes=1, temperature=0, concurrency=1, max_tokens=3))

    async def ask(score):
        if not score.png:
            return False
        picture = Picture(Image.open(io.BytesIO(score.png)))
        return (await judge.ask([picture], "Is this a drawing of an eye with eyelashes?")).likeliest == "yes"

    try:
        return [await ask(score) for score in scores]
    finally:
        await judge.close()


def compare(name, rows, values):
    """Both stages answer the same prompts, so the bootstrap resamples prompts and keeps their pairs together."""
    by_prompt = {}
    for row, value in zip(rows, values, strict=True):
        by_prompt.setdefault(row["label"]["brief"], {stage: [] for stage in STAGES})[row["stage"]].append(value)
    before, after = (np.array([np.mean(each[stage]) for each in by_prompt.values()]) for stage in STAGES)
    low, high = np.percentile(
        np.random.default_rng(0).choice(after - before, (10_000, len(after))).mean(1), [2.5, 97.5]
    )
    change = f"{(after - before).mean():+.3f} ({low:+.3f} to {high:+.3f})"
    print(f"| {name} | {before.mean():.3f} | {after.mean():.3f} | {change} |", flush=True)


def main(file, folders, judge, sheet):
    if folders:
        collect(folders, file)
    rows = [row for _, row in read_jsonl(file)]
    with Pipeline() as pipeline:
        samples = [Sample(completion=row["completion"], label=row["label"]) for row in rows]
        scores = pipeline.score_sync(samples, pictures=True)
    print(dict(Counter(row["stage"] for row in rows)))
    print("| Measure | Before | After | Change (95% interval) |\n|---|---:|---:|---|")
    compare("Reward", rows, [score.reward for score in scores])
    compare("The embedder ranks the asked style first", rows, [" leads " in s.notes.get("style", "") for s in scores])
    compare("The code draws the asked style's motif", rows, [motif(row) == row["label"]["style"] for row in rows])
    compare("The code has all four parts", rows, [all(part in row["completion"] for part in PARTS) for row in rows])
    compare("Rejected", rows, [score.status == "rejected" for score in scores])
    if judge:
        # One reply to each prompt, since a judge on a CPU is slow.
        compare("The judge sees an eye with lashes", rows[::2], asyncio.run(seen_as_eyes(scores[::2])))

    cells = {}
    for row, score in zip(rows, scores, strict=True):
        cells.setdefault((row["stage"], row["label"]["style"]), []).append((row, score))
    for (stage, style), found in sorted(cells.items()):
        print(stage, style, dict(Counter(motif(row) for row, _ in found).most_common()))
    # The first two replies to each style's first prompt, whatever they earned.
    lines = [
        (f"{stage} GRPO", [(s, f"{style}: {s.reward:.2f}") for style in MARKS for _, s in [cells[stage, style][index]]])
        for stage in STAGES
        for index in range(2)
    ]
    save_sheet(lines, sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--file", type=Path, default=HELD_OUT)
    parser.add_argument("--collect", dest="folders", nargs=2, metavar=("BEFORE", "AFTER"))
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--sheet", type=Path, default=Path("out/before-after.png"))
    main(**vars(parser.parse_args()))
