"""What GRPO taught `draw-cpu` under `draw` and under a plain cosine, read from the code that each policy writes.

python benchmarks/scene_learning.py                                  reads the files in recipes/draw-cpu/
python benchmarks/scene_learning.py --collect BEFORE AFTER COSINE    first writes them from run logs of `limner eval`
"""

import argparse
import re
from pathlib import Path

from learning import collect, compare
from limner import Pipeline, Sample
from limner.config.naming import load_named
from limner.files.sheet import save_sheet
from limner.files.text import read_jsonl

FOLDER = Path(__file__).parent.parent / "recipes/draw-cpu"
FILES = {"draw": FOLDER / "heldout.jsonl", "a cosine": FOLDER / "heldout-cosine.jsonl"}
ORIGINS, PATHS = (load_named(f"{FOLDER}/doodles.py:{name}") for name in ("ORIGINS", "PATHS"))
SCENE = re.compile(r"\ban? (\w+) (\w+) (?:to the )?(left|right|above|below) (?:of )?an? (\w+) (\w+)")


def follows(row):
    """Whether a reply like those of the warm start has the asked place, and both colours on the right things."""
    colour, thing, side, other_colour, other = SCENE.search(row["label"]["caption"]).groups()
    reply = re.sub(r"/\*.*?\*/", "", row["completion"]).rstrip()
    rules = re.findall(r"(#\w+|path)\{(.*?)\}", reply) if reply.endswith("</svg>") else []

    def value(name, key):
        """A rule for the thing's id wins over one for every path."""
        own = [body for selector in ("path", f"#{name}") for found, body in rules if found == selector]
        values = re.findall(rf"{key}:(\w+)", ";".join(own))
        return values[-1] if values and f'<path id="{name}" d="{PATHS.get(name)}"' in reply else None

    colours, origins = ((value(thing, key), value(other, key)) for key in ("fill", "transform-origin"))
    return {
        "The asked place": origins == ORIGINS[side],
        "Both colours": colours == (colour, other_colour),
    }


def draw_sheet(stages, path):
    """The first reply to five evenly spaced prompts, whatever it earned."""
    lines = []
    with Pipeline("draw") as pipeline:
        for heading, rows in stages.items():
            firsts = list({row["label"]["caption"]: row for row in reversed(rows)}.values())[::-1]
            firsts = firsts[:: len(firsts) // 5][:5]
            samples = [Sample(completion=row["completion"], label=row["label"]) for row in firsts]
            captions = [re.sub(r"\ban? ", "", SCENE.search(row["label"]["caption"])[0]) for row in firsts]
            lines.append((heading, list(zip(pipeline.score_sync(samples, pictures=True), captions, strict=True))))
    save_sheet(lines, path)


def main(folders, sheet):
    for (_, file), after in zip(FILES.items(), folders[1:] if folders else (), strict=False):
        collect([folders[0], after], file)
    ours, theirs = ([row for _, row in read_jsonl(file)] for file in FILES.values())
    before, after, cosine = (
        [row for row in rows if row["stage"] == stage]
        for rows, stage in ((ours, "before"), (ours, "after"), (theirs, "after"))
    )
    against = [row | {"stage": "before"} for row in cosine] + after
    for title, rows in ("before, after draw", ours), ("before, after a cosine", theirs), ("a cosine, draw", against):
        print(title)
        for name in follows(rows[0]):
            compare(name, rows, [follows(row)[name] for row in rows])
    draw_sheet({"before GRPO": before, "trained on a cosine": cosine, "trained on draw": after}, sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--collect", dest="folders", nargs=3, metavar=("BEFORE", "AFTER", "COSINE"))
    parser.add_argument("--sheet", type=Path, default=Path("out/scenes.png"))
    main(**vars(parser.parse_args()))
