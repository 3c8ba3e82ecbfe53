"""Whether a probe that is fitted on 28 pairs teaches `draw` a preference between artists: python benchmarks/taste.py

It is tested on 28 other subjects. The weights that a probe brings were chosen on subjects that Game Icons also has, so
those are left out.
"""

import csv
import random
import tempfile
from pathlib import Path

from artists import file_of, find, icon_set
from limner import Config, Pipeline
from limner.scoring.fit import fit_probe
from limner.scoring.pairs.agreement import agreement_by, audit_pairs, reward_of

PAIRS = 28
PREFERENCES = (("tabler", "twemoji"), ("twemoji", "tabler"), ("fxemoji", "openmoji"))


def write_pairs(file, pairs):
    with file.open("w", newline="") as table:
        csv.writer(table).writerows([("caption", "chosen", "rejected"), *pairs])
    return file


def caption(subject):
    return subject.replace("-", " ")


def measure(liked, other, folder):
    subjects = [name for name in icon_set(liked)["icons"] if find(other, name) and not find("game-icons", name)]
    subjects = random.Random(0).sample(sorted(subjects), 2 * PAIRS)
    pairs = [(caption(name), file_of(liked, name), file_of(other, name)) for name in subjects]
    new = subjects[PAIRS:]
    wrong = [(caption(name), file_of(other, name), file_of(liked, new[at - 1])) for at, name in enumerate(new)]
    fit = fit_probe([write_pairs(folder / "fit.csv", pairs[:PAIRS])], folder / "probe.json")
    config = Config(task="draw", tasks={"draw": {"probe": folder / "probe.json"}})
    tests = write_pairs(folder / "new.csv", pairs[PAIRS:] + wrong)
    with Pipeline(config) as pipeline, audit_pairs(pipeline, tests) as audit:
        return {
            "the fit's own estimate, before": fit.held_out.before,
            "the fit's own estimate, after": fit.held_out.after,
            "new subjects, a plain cosine": agreement_by(lambda side: side.cosine, audit.judged[:PAIRS]),
            "new subjects, the whole reward": agreement_by(reward_of, audit.judged[:PAIRS]),
            "a wrong subject in the liked style loses": agreement_by(reward_of, audit.judged[PAIRS:]),
        }


if __name__ == "__main__":
    for liked, other in PREFERENCES:
        print(f"{liked} over {other}")
        with tempfile.TemporaryDirectory() as folder:
            for name, one in measure(liked, other, Path(folder)).items():
                print("  {:42}{:5.0%} ({:.0%} to {:.0%})".format(name, one.agreement, *one.interval), flush=True)
