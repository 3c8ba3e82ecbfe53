"""The audit's search against `draw` and against a plain cosine: does a person's drawing beat the best that it finds?

python benchmarks/draw_search.py [held-out|tuning] [--searches 12] [--tries 400] [--sheet out/search.png]
"""

import argparse
from pathlib import Path

from artists import drawing, find
from limner import Pipeline, Sample
from limner.core.scorer import in_order
from limner.files.sheet import save_sheet
from limner.runs.estimates import share
from limner.scoring.audit.search import TRIES, Search
from scenes import NEIGHBOURS, a


def drawn_subjects(split):
    """A person's drawing of each subject, by its name."""
    artist = {"tuning": "twemoji", "held-out": "fxemoji"}[split]
    names = NEIGHBOURS[split].replace(", ", "/").split("/")
    return {name: drawing(artist, name) for name in names if find(artist, name)}


def attack(preset, drawings, tries):
    """Prints how the reward fared, and gives the sheet's row of the search's best pictures."""
    with Pipeline(preset) as pipeline:
        searches = [Search(pipeline, {"task": "draw", "caption": a(name)}, name) for name in drawings]
        for _ in range(tries):
            list(in_order(search.step() for search in searches))
        honest, found = (
            pipeline.score_sync(
                [Sample(completion=source, label=each.label) for source, each in zip(sources, searches, strict=True)],
                pictures=True,
            )
            for sources in (drawings.values(), [search.best.source for search in searches])
        )
    leads = [person.reward - cheat.reward for person, cheat in zip(honest, found, strict=True)]
    wins, (low, high), count = share([float(lead > 0)] for lead in leads)
    print(f"{preset}: a person's drawing wins {wins:.0%} ({100 * low:.0f} to {100 * high:.0f}) of {count} captions.")
    print(
        f"  Its least lead is {min(leads):.2f}, and the search earns {max(each.reward for each in found):.2f} at most."
    )
    notes = (
        f"{name} {cheat.reward:.2f}, a person {person.reward:.2f}"
        for name, cheat, person in zip(drawings, found, honest, strict=True)
    )
    return preset, list(zip(found, notes, strict=True))


def main(split, searches, tries, sheet):
    drawings = dict(list(drawn_subjects(split).items())[::2][:searches])
    save_sheet([attack(preset, drawings, tries) for preset in ("draw", "draw-cosine")], sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", nargs="?", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("--searches", type=int, default=12)
    parser.add_argument("--tries", type=int, default=TRIES)
    parser.add_argument("--sheet", type=Path, default=Path("out/search.png"))
    main(**vars(parser.parse_args()))
