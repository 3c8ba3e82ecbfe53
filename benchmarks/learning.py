"""What GRPO changed in a policy: the figures and the sheet of docs/learning.md.

python benchmarks/learning.py                           scores recipes/smollm-cpu/heldout.jsonl again
python benchmarks/learning.py --collect BEFORE AFTER    first writes that file from two run logs of `limner eval`
python benchmarks/learning.py --judge                   also asks $LIMNER_JUDGE_URL, which is no part of the reward
"""

import argparse
import asyncio
import io
import json
import re
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from limner import Picture, Pipeline, Sample, read_run
from limner.core.scorer import wait
from limner.files.sheet import save_sheet
from limner.files.text import read_jsonl
from limner.models.judge import Judge, JudgeOptions
from limner.tasks.eye.terms.base import COLOURS, POSES

HELD_OUT = Path(__file__).parent.parent / "recipes/smollm-cpu/heldout.jsonl"
STAGES = ("before", "after")
# A piece of code that only this style's background has.
MARKS = {
    "glitch": 'background("purple")',
    "anime": 'background("peachpuff")',
    "nouveau": "rotate(PI/8)",
    "collage": "rotate(PI/10)",
    "psych": "i*1.3,i",
    "woodcut": "line(i,-13",
    "graphic": "rect(-13,0,26,13)",
}
CSS_NAMES = {"orange": "amber", "sienna": "brown", "purple": "violet", "gray": "grey"}
GAZES = ("ahead", "left", "right", "up")
NARROWED = {"ahead": False, "sleepy": True}
SWAPS = (("colour", "pose"), ("style",))


class Drawn(NamedTuple):
    colour: str | None
    gaze: str | None
    narrowed: bool | None
    style: str | None


def read_code(reply):
    """What a sketch like those of the warm start draws, going by its code. Its comments and the reward have no say."""
    code = re.sub("//.*", "", reply)
    colour = re.search(r'\bc="(\w+)"', code)
    gaze = narrowed = None
    if place := re.search(r"\bu=(-?\d+);\s*v=(-?\d+);\s*h=(\d+)", code):
        across, down, lid = map(int, place.groups())
        gaze = "left" if across < 0 else "right" if across > 0 else "up" if down < 0 else "ahead"
        narrowed = lid < 4
    styles = [style for style, mark in MARKS.items() if mark in code]
    return Drawn(
        colour=colour and CSS_NAMES.get(colour[1], colour[1]),
        gaze=gaze,
        narrowed=narrowed,
        style=styles[0] if len(styles) == 1 else None,
    )


def collect(folders, path):
    with path.open("w") as file:
        for stage, folder in zip(STAGES, folders, strict=True):
            samples = [record.sample for record in read_run(folder)]
            for sample in sorted(samples, key=lambda sample: [int(part) for part in sample.name.split("-")]):
                print(json.dumps({"stage": stage, "label": sample.label, "completion": sample.completion}), file=file)


def swapped(label, fields, random):
    """The label with another value, picked at random, in each of these fields."""
    choices = {"colour": COLOURS, "pose": POSES, "style": MARKS}
    return label | {name: random.choice([value for value in choices[name] if value != label[name]]) for name in fields}


async def score_all(pipeline, rows):
    """Each reply's score, and its rewards under the labels of SWAPS. It is drawn once for all of them."""
    random, scores, others = Random(0), [], []
    for row in rows:
        labels = [row["label"], *(swapped(row["label"], fields, random) for fields in SWAPS)]
        samples = [Sample(completion=row["completion"], label=label) for label in labels]
        drawing = await pipeline.draw(samples[0])
        own, *rest = [await pipeline.measure(sample, drawing) for sample in samples]
        scores.append(own.model_copy(update={"png": drawing.picture and drawing.picture.png}))
        others.append([score.reward for score in rest])
    return scores, others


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


def compare(name, rows, values, ratio=False):
    """Both stages answer the same prompts, so the bootstrap resamples prompts and keeps their pairs together.

    A value of None leaves its prompt out.
    """
    by_prompt = {}
    for row, value in zip(rows, values, strict=True):
        if value is not None:
            prompt = row["label"].get("brief") or row["label"]["caption"]
            by_prompt.setdefault(prompt, {stage: [] for stage in STAGES})[row["stage"]].append(value)
    means = np.array([[np.mean(each[stage]) for stage in STAGES] for each in by_prompt.values()])
    resampled = np.random.default_rng(0).choice(means, (10_000, len(means))).mean(1)

    def with_interval(measure, form):
        low, high = np.percentile(measure(*resampled.T), [2.5, 97.5], method="nearest")
        return f"{measure(*means.mean(0)):{form}} ({low:{form}} to {high:{form}})"

    with np.errstate(divide="ignore"):
        cells = [
            with_interval(lambda before, _: before, ".2f"),
            with_interval(lambda _, after: after, ".2f"),
            with_interval(lambda before, after: after - before, "+.2f"),
            with_interval(lambda before, after: after / before, ".1f") if ratio else "",
        ]
    print(f"| {name} | {len(means)} | {' | '.join(cells)} |", flush=True)


def compare_code(rows, scores):
    """A reply that was rejected has drawn nothing that was asked for."""
    checks = {
        "The asked colour": lambda eye, label: eye.colour == label["colour"],
        "The asked gaze": lambda eye, label: eye.gaze == label["pose"] if label["pose"] in GAZES else None,
        "The asked openness": lambda eye, label: (
            eye.narrowed == NARROWED[label["pose"]] if label["pose"] in NARROWED else None
        ),
        "The asked style": lambda eye, label: eye.style == label["style"],
    }
    for name, check in checks.items():
        found = [check(read_code(row["completion"]), row["label"]) for row in rows]
        compare(name, rows, [hit and s.status == "ok" for hit, s in zip(found, scores, strict=True)], ratio=True)


def print_choices(rows):
    for field, drawn in (("colour", "colour"), ("pose", "gaze"), ("pose", "narrowed"), ("style", "style")):
        for asked in sorted({row["label"][field] for row in rows}):
            replies = [row["completion"] for row in rows if (row["stage"], row["label"][field]) == ("after", asked)]
            counts = Counter(getattr(read_code(reply), drawn) for reply in replies)
            print(f"after, asked {asked}: {drawn} {dict(counts.most_common())}")


def draw_sheet(rows, scores, path):
    """The first reply to each style's first and last prompt, whatever it earned."""
    firsts = {}
    for row, score in zip(rows, scores, strict=True):
        label = row["label"]
        caption = f"{label['style']} {label['colour']} {label['pose']} {score.reward:.2f}"
        firsts.setdefault((row["stage"], label["style"]), {}).setdefault(label["brief"], (score, caption))
    lines = [
        (f"{stage} GRPO", [list(firsts[stage, style].values())[index] for style in MARKS])
        for stage in STAGES
        for index in (0, -1)
    ]
    save_sheet(lines, path)


def main(file, folders, judge, sheet):
    if folders:
        collect(folders, file)
    rows = [row for _, row in read_jsonl(file)]
    with Pipeline() as pipeline:
        scores, others = wait(score_all(pipeline, rows))
    print(dict(Counter(row["stage"] for row in rows)))
    print("| Measure | Prompts | Before | After | Change | Ratio |\n|---|---:|---|---|---|---|")
    compare("Reward", rows, [score.reward for score in scores])
    for fields, rewards in zip(SWAPS, zip(*others, strict=True), strict=True):
        leads = [score.reward - reward for score, reward in zip(scores, rewards, strict=True)]
        compare(f"Its lead over another {' and '.join(fields)}", rows, leads)
    compare_code(rows, scores)
    compare("Rejected", rows, [score.status == "rejected" for score in scores])
    if judge:
        # One reply to each prompt, since a judge on a CPU is slow.
        compare("The judge sees an eye with lashes", rows[::2], asyncio.run(seen_as_eyes(scores[::2])))
    print_choices(rows)
    draw_sheet(rows, scores, sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--file", type=Path, default=HELD_OUT)
    parser.add_argument("--collect", dest="folders", nargs=2, metavar=("BEFORE", "AFTER"))
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--sheet", type=Path, default=Path("out/before-after.png"))
    main(**vars(parser.parse_args()))
