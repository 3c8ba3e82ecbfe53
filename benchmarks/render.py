"""Rendering speed against three baselines, and the time to score a rollout, all in one run.

python benchmarks/render.py                       the eye and wash sketches, then a 64-sample rollout
python benchmarks/render.py --only flags,fast     just these rows
python benchmarks/render.py --watercolour         the p5 2.x sketches, against Chromium's defaults
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from limner import Config, Pipeline, Sample
from limner.browser.chromium import usable_cores
from limner.core.scorer import wait
from limner.media.p5.extract import extract_sketch
from limner.scoring.toolbox import Toolbox

ROOT = Path(__file__).parent.parent
EYES = sorted((ROOT / "plugin/limner_plugin/examples/sketches/eyes").glob("*.js"))
WASHES = sorted((ROOT / "tests/sketches/washes").glob("*.js"))
WATERCOLOURS = sorted((ROOT / "tests/sketches/watercolour").glob("*.js"))

ROWS = {
    "defaults": "stock libraries, warm browsers, Chromium's default 2D canvas",
    "cold": "stock libraries, a new browser for each sketch, `--disable-gpu`",
    "flags": "stock libraries, warm browsers, `--disable-gpu`",
    "webgl": "Limner, `webgl` engine",
    "fast": "Limner, `fast` engine",
}


def whole_command(row, paths, watercolour):
    """Seconds from starting Python to its exit, with every picture written."""
    with tempfile.TemporaryDirectory() as out:
        if row in ("webgl", "fast"):
            options = ["--engine", row, "--json", *(["--task", "watercolour"] if watercolour else [])]
            command = ["-m", "limner_plugin.cli", "render", *options]
        else:
            command = [ROOT / "benchmarks/stock.py", row, "--libraries", "v2" if watercolour else "v1"]
        began = time.perf_counter()
        done = subprocess.run([sys.executable, *command, *paths, "--out", out], check=True, stdout=subprocess.PIPE)
        seconds = time.perf_counter() - began
        failed = [line for line in done.stdout.splitlines() if json.loads(line)["status"] != "ok"]
        if failed or not any(Path(out).iterdir()):
            raise SystemExit(f"{row} did not draw every sketch: {failed}")
    return seconds


def renderers(rows, paths, watercolour):
    seconds = {row: whole_command(row, paths, watercolour) for row in rows}
    bases = [row for row in ("flags", "defaults") if row in seconds]
    print(f"\n{len(paths)} sketches on {usable_cores()} cores\n")
    print("| Renderer | Seconds |" + "".join(f" Speed against `{base}` |" for base in bases))
    print("|---|---:|" + "---:|" * len(bases))
    for row in rows:
        ratios = "".join(f" {seconds[base] / seconds[row]:.2f} |" for base in bases)
        print(f"| `{row}`: {ROWS[row]} | {seconds[row]:.1f} |{ratios}", flush=True)


async def timed(work):
    began = time.perf_counter()
    result = await work
    return time.perf_counter() - began, result


async def rollout():
    """Each stage alone and warm, then all together as a trainer would call them."""
    config = Config()
    paths = [EYES[index % len(EYES)] for index in range(64)]
    # A different random stream for each, so that no two pictures are alike.
    codes = [
        path.read_text().replace("brush.load();", f"brush.load(); brush.seed({i});") for i, path in enumerate(paths)
    ]
    labels = [{"style": path.stem.partition("-")[0]} for path in paths]
    samples = [Sample(completion=f"```js\n{code}\n```", label=label) for code, label in zip(codes, labels, strict=True)]
    stages = {}

    tools = Toolbox(config)
    renderer = tools.renderer
    await asyncio.gather(tools.embedder.start(), *(renderer.render(code) for code in codes[: usable_cores()]))
    began = time.perf_counter()
    sketches = [extract_sketch(sample.completion) for sample in samples]
    stages["extracting, alone"] = time.perf_counter() - began
    stages["rendering, alone"], pictures = await timed(asyncio.gather(*map(renderer.render, sketches)))
    await tools.embedder.image(pictures[0].image.rotate(90))
    stages["embedding, alone"], _ = await timed(asyncio.gather(*map(tools.embedding, pictures)))
    await tools.close()

    pipeline = Pipeline(config)
    await pipeline.score([Sample(completion=path.read_text()) for path in WASHES])
    whole, scores = await timed(pipeline.score(samples))
    await pipeline.close()
    assert all(score.status == "ok" for score in scores), scores
    stages["the whole reward, with pixel gates, overlapped"] = whole

    print("\nA rollout of 64 eyes, warm, with no judge\n\n| Stage | Seconds | Share of the whole |\n|---|---:|---:|")
    for stage, seconds in stages.items():
        print(f"| {stage} | {seconds:.1f} | {seconds / whole:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", help=f"some of {', '.join(ROWS)}, rollout")
    parser.add_argument("--watercolour", action="store_true")
    parser.add_argument("--repeat", type=int, default=1, help="render each sketch this many times")
    arguments = parser.parse_args()
    everything = ["defaults", "flags", "webgl"] if arguments.watercolour else [*ROWS, "rollout"]
    wanted = arguments.only.split(",") if arguments.only else everything
    if rows := [row for row in ROWS if row in wanted]:
        sketches = WATERCOLOURS if arguments.watercolour else EYES + WASHES
        renderers(rows, sketches * arguments.repeat, arguments.watercolour)
    if "rollout" in wanted:
        wait(rollout())
