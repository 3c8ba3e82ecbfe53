"""Whole commands in this checkout and in another, one after the other, in CPU-seconds.

python benchmarks/against.py CHECKOUT [--only eyes,watercolours,score,cold] [--repeat 3]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from cpu import command_seconds
from render import EYES, ROOT, WATERCOLOURS, variants

# For each row: its title, the command, and the sketches with how many variants of them.
ROWS = {
    "eyes": ("`limner render`, 60 eyes", ["render"], EYES, 60),
    "watercolours": ("`limner render --task watercolour`, 20", ["render", "--task", "watercolour"], WATERCOLOURS, 20),
    "score": ("`limner score`, 60 eyes", ["score"], EYES, 60),
    "cold": ("`limner score`, one eye", ["score"], EYES, 1),
}


def seconds_in(checkout, command, count):
    path = f"{checkout / 'reward_fns'}:{checkout / 'plugin'}"
    output, seconds = command_seconds([sys.executable, "-m", "limner_plugin.cli", *command, "--json"], PYTHONPATH=path)
    statuses = [json.loads(line)["status"] for line in output.splitlines()]
    if statuses != ["ok"] * count:
        raise SystemExit(f"not every sketch was ok in {checkout}: {statuses}")
    return seconds


def main(other, only, repeat):
    print("| Command | Theirs | Ours | Speed |\n|---|---:|---:|---:|")
    for title, command, paths, count in (ROWS[name] for name in only.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            for index, (path, code) in enumerate(variants(paths, count)):
                Path(folder, f"{path.stem}-{index}.js").write_text(code)
            arguments = [*command, folder, *(["--out", f"{folder}/out"] if command[0] == "render" else [])]
            runs = [[seconds_in(each.resolve(), arguments, count) for each in (other, ROOT)] for _ in range(repeat)]
        theirs, ours = map(median, zip(*runs, strict=True))
        print(f"| {title} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, help="the other checkout, with its libraries built")
    parser.add_argument("--only", default=",".join(ROWS))
    parser.add_argument("--repeat", type=int, default=1, help="give the median of this many runs of each")
    main(**vars(parser.parse_args()))
