"""Refit every constant of `draw`, and write reward_fns/limner/tasks/draw/calibration.safetensors.

    PYTHONPATH=benchmarks python scripts/draw_calibration/build.py --cache DIR [--rounds N]

It needs Debian's openclipart-svg, and installs the other artists' sets from npm. From an empty DIR it takes about
20 minutes of one core. Each round runs the audit's search against the new file, adds what it finds to winners.jsonl,
and fits again.
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import fitting
import numpy as np
from looking import Looker, Seen
from material import Family, doodles, family_of
from people import FITTED, HELD_OUT, Artwork, artworks, staged_artworks
from winners import search_more, winners

from damage import KINDS
from limner import Pipeline
from limner.tasks.draw.calibration import FILE, Calibration, calibration
from limner.tasks.draw.claims.words import with_article

WRITTEN, NAMED = 450, 150
WINNER_WEIGHT = 6
NEAREST = 0.04
"""The share of the bank that a caption is compared with."""


def families_of(
    found: list[Artwork], looker: Looker, kinds: tuple[str, ...] = KINDS
) -> tuple[list[Family], dict[str, Seen]]:
    families = []
    for artwork in found:
        with suppress(ValueError, IndexError):  # A few of the library's paths are not valid.
            families.append(family_of(artwork, kinds))
    sources = (each for f in families for each in (f.original, *f.damaged.values(), f.recoloured, f.cluttered) if each)
    seen = looker.drawings(sources)
    return [family for family in families if family.original in seen and seen[family.original].is_large], seen


def usual_lead(named: list[Family], seen: dict[str, Seen], bank: np.ndarray, looker: Looker) -> float:
    phrases = looker.phrases([with_article(family.artwork.name) for family in named])
    own = np.array([seen[family.original].embedding for family in named])
    baselines = np.sort(phrases @ bank.T)[:, -round(NEAREST * len(bank)) :].mean(axis=1)
    return float(np.median((phrases * own).sum(axis=1) - baselines))


def report(fitted: Calibration, looker: Looker) -> None:
    families, seen = families_of(list(artworks(HELD_OUT)), looker)
    ordered = np.mean(fitting.damage_steps(families, seen) @ fitted.polish[:-1] > 0)
    originals = np.array([seen[family.original].doodle_inputs for family in families])
    doodled = np.mean(originals @ fitted.doodle[:-1] + fitted.doodle[-1] > fitted.constants.doodle_odds[0])
    print(f"A held-out artist: {ordered:.0%} of damaged copies rank lower, and {doodled:.0%} of originals are doodles.")


def main(cache: Path, rounds: int, searches: int, tries: int) -> None:
    with Pipeline("draw") as pipeline:
        looker = Looker(pipeline, cache)
        plain, seen = families_of(list(artworks(FITTED)), looker)
        staged, more = families_of(list(staged_artworks()), looker, ("scattered", "simplified", KINDS[4]))
        families, seen = plain + staged, seen | more
        bank = np.array([seen[family.original].embedding for family in families[::2]])
        named = [family for family in plain[1::2] if family.artwork.artist in ("twemoji", "game-icons", "tabler")]
        lead = usual_lead(named[:: len(named) // NAMED], seen, bank, looker)
        print(f"{len(families)} drawings. A drawing's own name leads by {lead:.3f}.")

        random_doodles = list(looker.drawings(doodles()).values())
        unwritten = [seen[family.original] for family in plain if family.artwork.artist != "openclipart"]
        on_white = [family for family in plain if not family.artwork.ground]
        to_dress = [f.damaged["bare"] for f in on_white if f.damaged.get("bare") in seen]
        to_dress += [family.original for family in on_white[::6]]
        fitted = Calibration(
            fitting.constants(round(NEAREST * len(bank)), lead),
            bank,
            polish=fitting.polish_probe(families, seen, looker.dressed(to_dress)),
            doodle=np.zeros(0),
            writing=fitting.writing_probe(looker.writing(WRITTEN) + unwritten + random_doodles),
        )
        drawings = [seen[each] for f in families for each in (f.original, f.recoloured, f.cluttered) if each in seen]
        for left in reversed(range(rounds + 1)):
            found = list(looker.drawings(winners()).values())
            fitted = replace(fitted, doodle=fitting.doodle_probe(random_doodles + WINNER_WEIGHT * found, drawings))
            fitted.write(FILE)
            calibration.cache_clear()
            if left:
                rewards = search_more(pipeline, searches, tries)
                print(f"The search reaches {np.median(rewards):.2f} as a rule, and {max(rewards):.2f} at most.")
        report(fitted, looker)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=0)
    parser.add_argument("--searches", type=int, default=12, help="in each round")
    parser.add_argument("--tries", type=int, default=300, help="in each search")
    main(**vars(parser.parse_args()))
