"""Commands on people's icons at a usual size and at ten times that, by the wall clock and with start-up.

python benchmarks/large_inputs.py
"""

import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from artists import drawing, icon_set
from commands import LIMNER, with_no_cached_phrases


def icon_folder(folder, artist, count):
    files = [folder / "icons" / f"{name}.svg" for name in list(icon_set(artist)["icons"])[:count]]
    assert len(files) == count
    files[0].parent.mkdir()
    for file in files:
        file.write_text(drawing(artist, file.stem))
    return files


def examples_to_data(folder, count):
    icon_folder(folder, "tabler", count)
    return ["data", "draw", "--examples", "icons", "--host", "trl", "--out", "data"]


def score_with_examples(folder, count):
    first, *_ = icon_folder(folder, "tabler", count)
    return ["score", first, "--caption", first.stem, "--examples", "icons"]


def audit_pairs(folder, count):
    """Every caption and every drawing is new."""
    files = icon_folder(folder, "twemoji", 2 * count)
    rows = [(one.stem.replace("-", " "), one, other) for one, other in zip(files[::2], files[1::2], strict=True)]
    with (folder / "pairs.csv").open("w") as table:
        csv.writer(table).writerows([("caption", "chosen", "rejected"), *rows])
    return ["audit", "--pairs", "pairs.csv"]


def vectorise(folder, count):
    """Each reference has eight replies."""
    files = icon_folder(folder, "twemoji", count)
    with (folder / "rows.jsonl").open("w") as rows:
        for number, file in enumerate(files):
            label = {"reference": str(files[number - number % 8])}
            print(json.dumps({"completion": file.read_text(), "label": label}), file=rows)
    return ["score", "rows.jsonl", "--config", "vectorise", "--json"]


def measure(arguments, folder):
    """Wall seconds, and the peak megabytes of the largest process. No phrase is cached."""
    log, fresh_cache = folder / "log", os.environ | with_no_cached_phrases(folder)
    with log.open("w") as output:
        began = time.perf_counter()
        process = subprocess.Popen([*LIMNER, *arguments], cwd=folder, env=fresh_cache, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(log.read_text())
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main():
    for prepare, usual in (examples_to_data, 500), (score_with_examples, 500), (audit_pairs, 50), (vectorise, 200):
        for count in usual, 10 * usual:
            with tempfile.TemporaryDirectory() as folder:
                seconds, megabytes = measure(prepare(Path(folder), count), Path(folder))
            print(f"{prepare.__name__}, {count:,}: {seconds:.1f} s, {megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
