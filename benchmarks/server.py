"""The reward server against scoring in process: throughput and memory with many samples asked for at once.

    python benchmarks/server.py [--sizes 64 640] [--config FILE]

The server gets one request a sample on its own connection, as OpenRLHF sends them. Both sides keep a run log, and no
two samples are alike. Exits with 1 if a sample goes unanswered or the two sides' rewards differ.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from limner import Config, Pipeline, Sample

PROMPT = "Paint an eye.\n"
WARM_UP = 8


def reply(number: int) -> str:
    """A light sketch that passes the pixel gates, so that the models see it too."""
    dice = random.Random(number)
    iris = [dice.randrange(30, 200) for _ in range(3)]
    return f"""```js
function setup() {{ // {number}
  createCanvas(512, 512, WEBGL); background(246, 240, 228); stroke(30); strokeWeight(6); fill(255);
  beginShape(); vertex(-190, 0); bezierVertex(-80, -140, 80, -140, 190, 0); bezierVertex(80, 125, -80, 125, -190, 0);
  endShape(CLOSE);
  fill({iris}); circle({dice.randrange(-20, 20)}, -4, 170); fill(15); circle(0, -4, {dice.randrange(55, 85)});
  for (let x = -140; x <= 140; x += 35) line(x, x * x / 350 - 105, x * 1.25, x * x / 350 - 160);
}}
```"""


@contextmanager
def server(config: str | None, run: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "limner_plugin.cli", "serve", "--port", "0", "--run", str(run)]
    command += ["--config", config] if config else []
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | {"LIMNER_TOKEN": ""}
        ) as process,
    ):
        try:
            assert process.stdout
            if not (line := process.stdout.readline()):
                log.seek(0)
                sys.exit(log.read())
            yield int(line.rpartition(":")[2]), psutil.Process(process.pid)
        finally:
            process.terminate()


async def post(port: int, text: str) -> float | None:
    """A bare client, since it shares the cores that are being measured."""
    body = json.dumps({"query": [PROMPT + text], "prompts": [PROMPT], "labels": [""]})
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"POST /reward HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-length: {len(body)}\r\n\r\n"
    writer.write((head + body).encode())
    answer = json.loads((await reader.read()).partition(b"\r\n\r\n")[2] or "{}")
    writer.close()
    return float(answer["rewards"]) if "rewards" in answer and not answer["extra_logs"]["limner/unscored"] else None


def megabytes(process: psutil.Process) -> float:
    """Resident memory of the server and its browsers. Pages that they share count once for each."""
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total / 2**20


async def watched(requests: list[Awaitable[float | None]], process: psutil.Process) -> tuple[list[float | None], str]:
    """The answers, and the peak memory in each quarter of the time that they took."""
    answers = asyncio.gather(*requests)
    readings = []
    while not answers.done():
        readings.append(megabytes(process))
        await asyncio.wait([answers], timeout=1)
    edges = [len(readings) * quarter // 4 for quarter in range(5)]
    peaks = [max(readings[edges[n] : max(edges[n + 1], edges[n] + 1)]) for n in range(4)]
    return answers.result(), " ".join(f"{peak:.0f}" for peak in peaks)


async def compare(sizes: list[int], pipeline: Pipeline, port: int, process: psutil.Process) -> bool:
    await pipeline.score([Sample(completion=reply(n), prompt=PROMPT) for n in range(WARM_UP)])
    await asyncio.gather(*(post(port, reply(n)) for n in range(WARM_UP)))
    print("| At once | Answered | In process, samples/s | Server, samples/s | Ratio | Peak MB by quarter | Statuses |")
    print("|---|---|---|---|---|---|---|")
    first, sound = WARM_UP, True
    for size in sizes:
        replies = [reply(n) for n in range(first, first + size)]
        first += size
        began = time.perf_counter()
        scores = await pipeline.score([Sample(completion=text, prompt=PROMPT) for text in replies])
        between = time.perf_counter()
        rewards, memory = await watched([post(port, text) for text in replies], process)
        local, served = size / (between - began), size / (time.perf_counter() - between)

        answered = sum(reward is not None for reward in rewards)
        statuses = ", ".join(f"{count} {status}" for status, count in Counter(s.status for s in scores).items())
        row = [size, answered, f"{local:.2f}", f"{served:.2f}", f"{served / local:.2f}", memory, statuses]
        print("|", " | ".join(map(str, row)), "|", flush=True)
        # A model's last digits depend on what shares its batch.
        same = all(
            abs((score.reward or 0) - (reward or 0)) < 0.02 for score, reward in zip(scores, rewards, strict=True)
        )
        sound = sound and same and answered == size
    return sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[64, 640])
    parser.add_argument("--config", help="a reward config; benchmarks/no-models.yaml is the cheapest")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        server(options.config, Path(folder, "served")) as (port, process),
        Pipeline(Config.load(options.config), Path(folder, "local")) as pipeline,
    ):
        if not asyncio.run(compare(options.sizes, pipeline, port, process)):
            sys.exit("some samples went unanswered, or the server's rewards differ from the pipeline's")


if __name__ == "__main__":
    main()
