"""How quick `limner view` stays as a run grows: python benchmarks/view.py [--samples 100000]

Each figure is given for a small run and a large one, in the same sitting. The logs are simulated, with lines of real
size: a whole sketch, ten terms and an embedding of 768 values.
"""

import argparse
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

from limner import Sample, Score
from limner.browser.chromium import FLAGS, find_chromium
from limner.runs.log import RunWriter
from limner.tasks.eye import Eye

SMALL = 1024
REQUESTS = {
    "newest groups": "samples",
    "filter by style and term": "samples?label=style%3Dwoodcut&term=taste&low=0.5",
    "sort all by advantage": "samples?order=advantage",
    "curves": "curves",
    "median strip": "strip",
    "one sample": "samples/500",
}


def simulate(folder: Path, samples: int) -> None:
    random, writer = np.random.default_rng(0), RunWriter(folder)
    sketches = {path.stem: path.read_text() for path in (Eye().audit_folder() / "good").glob("*.js")}
    names = ["taste", "style", *(f"gate{number}" for number in range(8))]
    for index in range(samples):
        name = sorted(sketches)[index // 8 % len(sketches)]
        label = {"task": "eye", "style": name.split("-")[0], "brief": f"Paint eye {index // 8}."}
        sample = Sample(prompt="The system prompt. " * 80, completion=sketches[name], label=label, step=index // 64)
        terms = dict(zip(names, random.random(len(names)).tolist(), strict=True))
        score = Score(
            status="ok", reward=terms["taste"], terms=terms, weights={"taste": 0.5, "style": 0.5}, engine="fast"
        )
        png = io.BytesIO()
        Image.frombytes("RGB", (2, 2), random.bytes(12)).save(png, "PNG")
        writer.write("eye", sample, score, png.getvalue(), random.normal(0, 768**-0.5, 768).astype(np.float32), "none")


def median_ms(work: Callable[[], object], times: int = 7) -> float:
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return 1000 * statistics.median(seconds)


def measure(folder: Path, samples: int) -> dict[str, float]:
    figures = {}
    command = [sys.executable, "-m", "limner_plugin.cli", "view", str(folder), "--port", "0"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url, process = server.stdout.readline().split()[1], psutil.Process(server.pid)
            client = httpx.Client(
                base_url=f"{url}api", headers={"Origin": url.rsplit("/", 2)[0]}, timeout=600, trust_env=False
            )
            client.get("runs/0/samples").raise_for_status()
            figures["first answer, s"] = time.perf_counter() - began
            newest = (samples - 1) // 64
            while not any(card["step"] == newest for card in client.get("runs/0/samples").json()["cards"]):
                time.sleep(0.05)
            figures["newest step shown, s"] = time.perf_counter() - began
            while client.get("runs").json()[0]["progress"] is not None:
                time.sleep(0.25)
            figures["whole log read, s"] = time.perf_counter() - began
            figures["whole log read, CPU s"] = sum(process.cpu_times()[:2])
            for name, path in REQUESTS.items():
                figures[f"{name}, ms"] = median_ms(lambda: client.get(f"runs/0/{path}").raise_for_status())  # noqa: B023
            figures["next 12 to rate, ms"] = median_ms(
                lambda: client.post("runs/0/queue", json={"skipped": []}).raise_for_status()
            )
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=find_chromium(), args=list(FLAGS)).new_page()

                def load() -> None:
                    page.goto(url)
                    page.wait_for_selector("#cards .card")

                figures["page load in Chromium, ms"] = median_ms(load, 5)
            figures["server memory, MB"] = process.memory_info().rss / 1e6
        finally:
            server.kill()
    began = time.process_time()
    for file in (folder / "samples").iterdir():
        with file.open("rb") as lines:
            for line in lines:
                json.loads(line)
    figures["baseline: json.loads of the log, CPU s"] = time.process_time() - began
    figures["log size, MB"] = sum(file.stat().st_size for file in (folder / "samples").iterdir()) / 1e6
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100_000)
    sizes, results = (SMALL, parser.parse_args().samples), []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            simulate(Path(folder), size)
            results.append(measure(Path(folder), size))
    small, large = results
    print(f"{'samples':40}{sizes[0]:10,}{sizes[1]:10,}{'ratio':>8}")
    for name in small:
        print(f"{name:40}{small[name]:10.1f}{large[name]:10.1f}{large[name] / small[name]:8.1f}")


if __name__ == "__main__":
    main()
