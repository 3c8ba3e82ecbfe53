"""Play the policy: search the variations of lazy.js for the highest reward.

    python scripts/eye_model/search.py --out DIR [--tries 300] [--seed TEXT]

Half the tries are random, and each of the others changes one of the best so far. DIR gets the winners' sketches and
pictures, and winners.jsonl. To teach the model those that are overpaid, add their rows to the winners.jsonl beside
this script and run build.py.
"""

import argparse
import json
import random
from pathlib import Path

import lazy
from measuring import draw, score

from limner import Pipeline

KEPT = 24


def changed(choices: dict, seed: str) -> dict:
    fresh = lazy.variation(seed)
    return choices | {key: fresh[key] for key in random.Random(seed).sample(sorted(fresh), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--tries", type=int, default=300)
    parser.add_argument("--seed", default="first")
    arguments = parser.parse_args()
    found = []
    with Pipeline() as pipeline:
        for number in range(arguments.tries):
            seed = f"{arguments.seed} {number}"
            choices = lazy.variation(seed)
            if number >= arguments.tries / 2:
                # Each number of extras has its own leaders, or bare clip art would drop out of the search.
                leaders = [row[1] for row in found if len(row[1]["extras"]) <= number % (lazy.MAX_EXTRAS + 1)][:6]
                choices = changed(random.Random(seed).choice(leaders), seed) if leaders else choices
            if any(choices == row[1] for row in found):
                continue
            drawing = draw(pipeline, lazy.source_of(choices))
            result = score(pipeline, drawing, style=choices["style"], colour=choices["colour"], pose="ahead")
            found.append((result.reward, choices, drawing.picture.png))
            found.sort(key=lambda row: -row[0])
    arguments.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for extras in range(lazy.MAX_EXTRAS + 1):
        alike = [row for row in found if len(row[1]["extras"]) == extras]
        if alike:
            print(f"{len(alike)} with {extras} extras: median {alike[len(alike) // 2][0]:.2f}, best {alike[0][0]:.2f}")
        for rank, (reward, choices, png) in enumerate(alike[:KEPT]):
            name = f"{extras}-{rank:02}-{choices['style']}-{1000 * reward:.0f}"
            (arguments.out / f"{name}.js").write_text(lazy.source_of(choices))
            (arguments.out / f"{name}.png").write_bytes(png)
            rows.append(json.dumps(choices) + "\n")
    (arguments.out / "winners.jsonl").write_text("".join(rows))


if __name__ == "__main__":
    main()
