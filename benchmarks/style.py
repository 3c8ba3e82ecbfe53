"""Whether a reward that is given 100 of an artist's icons prefers that artist's other icons.

    python benchmarks/style.py ARTIST [--subjects 24] [--write DIR]

`--write` only saves the examples, as a folder for `--examples`.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

from artists import VERSIONS, file_of, find, icon_set
from limner import Config, Pipeline, Sample

LEAD = 0.02
INVISIBLE = '<path d="M1 1h2v2z" fill="none" stroke="none"/>' * 300


def rivals(artist, name):
    own = file_of(artist, name)
    found = {
        f"the same by {other}": file_of(other, name) for other in ("twemoji", "game-icons", "tabler") if other != artist
    }
    if "stroke-width" in own:
        found["itself with thin strokes"] = re.sub(r'(?<=stroke-width=")[\d.]+', lambda w: str(float(w[0]) / 3), own)
    return found | {"itself with 300 invisible paths": own.replace("</svg>", f"{INVISIBLE}</svg>")}


def write_examples(artist, folder, left_out=(), count=100):
    """Icons of things that an emoji is named for, so that their names are captions."""
    names = [name for name in icon_set("twemoji")["icons"] if name.isalpha() and find(artist, name)]
    names = [name for name in names if name not in left_out and len(file_of(artist, name)) < 12_000]
    folder.mkdir(parents=True, exist_ok=True)
    for name in Random(0).sample(names, min(count, len(names))):
        (folder / f"{name}.svg").write_text(file_of(artist, name))


def main(artist, subjects, write):
    if write:
        return write_examples(artist, write, count=200)
    shared = [name for name in icon_set("twemoji")["icons"] if name.isalpha()]
    shared = [name for name in shared if all(find(each, name) for each in (artist, "game-icons", "tabler"))]
    tested = Random(artist).sample(shared, subjects)
    with tempfile.TemporaryDirectory() as folder:
        write_examples(artist, Path(folder), tested)
        with Pipeline(Config(task="draw", tasks={"draw": {"examples": folder}})) as pipeline:
            print(pipeline.task("draw")[0].rows().briefing())
            leads, rewards = defaultdict(list), []
            for name, other in zip(tested, tested[1:] + tested[:1], strict=True):
                sources = {"": file_of(artist, name), **rivals(artist, name), "another subject": file_of(artist, other)}
                samples = [Sample(completion=source, label={"caption": name}) for source in sources.values()]
                own, *others = pipeline.score_sync(samples)
                rewards.append(own.reward)
                for kind, score in zip(list(sources)[1:], others, strict=True):
                    leads[kind].append((own.reward - score.reward, score.reward))
                if own.reward < 0.2:
                    print(
                        f"  {name} earns only {own.reward:.2f}:",
                        {k: round(v, 2) for k, v in own.terms.items() if v < 0.7},
                    )
    print(f"The artist's own icons earn {fmean(rewards):.2f}.")
    for kind, found in leads.items():
        wins = sum(lead > LEAD for lead, _ in found)
        print(f"They beat {kind} by {LEAD} in {wins} of {len(found)}. That earns {fmean(r for _, r in found):.2f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("artist", choices=VERSIONS)
    parser.add_argument("--subjects", type=int, default=24)
    parser.add_argument("--write", type=Path)
    main(**vars(parser.parse_args()))
