"""The caption parser against the parts that GenEval and SGP-RL give for their captions.

python benchmarks/captions.py GENEVAL/prompts/evaluation_metadata.jsonl SGP-RL/sgp-compbench/prompts/*.json

Name the files in your own clones. `--show` prints the odd-numbered captions that are misread.
The even ones are held out.
"""

import argparse
from pathlib import Path

from limner.tasks.draw.claims import claims_of
from limner_plugin.data.formats import read_records


def parts(claims):
    things = [(thing.name, thing.count or 1, thing.colours) for thing in claims.things]
    places = [claims.in_words(place) for place in claims.places]
    return sorted(things), places


def main(files, show):
    for file in files:
        rows = [row for _, row in read_records(file, skip=file)]
        right = []
        for number, row in enumerate(rows, 1):
            parsed, stated = (parts(claims_of({"caption": row["prompt"]} | extra)) for extra in ({}, row))
            # "sit on" is stated as an action, and parsed as a place.
            right.append(parsed[0] == stated[0] and set(stated[1]) <= set(parsed[1]))
            if show and number % 2 and not right[-1]:
                print(row["prompt"], parsed, stated)
        print(f"{file.name}: {sum(right[1::2])} of {len(right[1::2])} even-numbered captions are read as stated")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true")
    main(**vars(parser.parse_args()))
