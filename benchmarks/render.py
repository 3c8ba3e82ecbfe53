"""Rendering against three baselines that use the stock libraries, in CPU-seconds for whole commands.

python benchmarks/render.py                       the eye and wash sketches
python benchmarks/render.py --only flags,fast     just these rows
python benchmarks/render.py --watercolour         the p5 2.x sketches
python benchmarks/render.py --reward              the whole eye reward, against `flags` and plain.py, by the wall clock
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from cpu import command_seconds

ROOT = Path(__file__).parent.parent
EYES = sorted((ROOT / "reward_fns/limner/tasks/eye/audit/good").glob("*.js"))
WASHES = sorted((ROOT / "benchmarks/sketches/washes").glob("*.js"))
WATERCOLOURS = sorted((ROOT / "benchmarks/sketches/watercolour").glob("*.js"))

ROWS = {
    "defaults": "stock libraries, warm browsers, Chromium's default 2D canvas",
    "cold": "stock libraries, a new browser for each sketch, `--disable-gpu`",
    "flags": "stock libraries, warm browsers, `--disable-gpu`",
    "webgl": "Limner, `webgl` engine",
    "fast": "Limner, `fast` engine",
}


def variants(paths, count):
    """Pairs of a path and its code with a seed of its own, so that no two texts or pictures are alike."""
    for seed, path in enumerate(islice(cycle(paths), count)):
        yield path, re.sub(r"createCanvas\(.*?\);", rf"\g<0> randomSeed({seed}); brush.seed({seed});", path.read_text())


def whole_command(row, paths, watercolour):
    """CPU-seconds from starting Python to its exit, with every picture written."""
    with tempfile.TemporaryDirectory() as out:
        if row in ("webgl", "fast"):
            options = ["--engine", row, "--json", *(["--task", "watercolour"] if watercolour else [])]
            command = ["-m", "limner_plugin.cli", "render", *options]
        else:
            command = [ROOT / "benchmarks/stock.py", row, "--libraries", "v2" if watercolour else "v1"]
        # The baselines have no sandbox, and the kernel does not report the time of a sandboxed process that is killed.
        output, seconds = command_seconds([sys.executable, *command, *paths, "--out", out], LIMNER_NO_SANDBOX="1")
        failed = [line for line in output.splitlines() if json.loads(line)["status"] != "ok"]
        if failed or not any(Path(out).iterdir()):
            raise SystemExit(f"{row} did not draw every sketch: {failed}")
    return seconds


def renderers(rows, paths, watercolour):
    seconds = {row: whole_command(row, paths, watercolour) for row in rows}
    bases = [row for row in ("flags", "defaults") if row in seconds]
    print(f"\n{len(paths)} sketches\n")
    print("| Renderer | CPU-seconds |" + "".join(f" Speed against `{base}` |" for base in bases))
    print("|---|---:|" + "---:|" * len(bases))
    for row in rows:
        ratios = "".join(f" {seconds[base] / seconds[row]:.2f} |" for base in bases)
        print(f"| `{row}`: {ROWS[row]} | {seconds[row]:.1f} |{ratios}", flush=True)


def whole_reward(paths):
    """Each side loads its models first, and the baseline's time for starting its browsers is taken off."""
    from PIL import Image

    import plain
    from limner import Pipeline, Sample

    def timed(work, *arguments):
        began = time.perf_counter()
        work(*arguments)
        return time.perf_counter() - began

    def stock(paths):
        with tempfile.TemporaryDirectory() as out:
            subprocess.run([sys.executable, ROOT / "benchmarks/stock.py", "flags", *paths, "--out", out], check=True)
            cosines("an eye", map(Image.open, Path(out).iterdir()))

    cosines = plain.load()
    with tempfile.TemporaryDirectory() as folder, Pipeline("eye") as pipeline:
        blanks = [Path(folder, f"{name}.js") for name in "ab"]
        for blank in blanks:
            blank.write_text("function setup() { createCanvas(512, 512, WEBGL); }")
        pipeline.score_sync([Sample(completion=code) for _, code in variants(paths, 10)])
        ours = timed(pipeline.score_sync, [Sample(completion=path.read_text()) for path in paths]) / len(paths)
        theirs = (timed(stock, [*blanks, *paths]) - timed(stock, blanks)) / len(paths)
    print(f"wall seconds an eye: stock Chromium and the script {theirs:.2f}, Limner {ours:.2f}: {theirs / ours:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default=",".join(ROWS))
    parser.add_argument("--watercolour", action="store_true")
    parser.add_argument("--repeat", type=int, default=1, help="render each sketch this many times")
    parser.add_argument("--reward", action="store_true")
    arguments = parser.parse_args()
    sketches = WATERCOLOURS if arguments.watercolour else EYES + WASHES
    if arguments.reward:
        whole_reward(EYES)
    else:
        renderers(arguments.only.split(","), sketches * arguments.repeat, arguments.watercolour)
