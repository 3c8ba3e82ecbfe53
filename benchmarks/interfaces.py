"""The same drawings through each interface, by the wall clock: python benchmarks/interfaces.py [SAMPLES...]

The adapters call a reward server, as they do under `limner train`. The captions are embedded beforehand.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import psutil

from commands import LIMNER
from draw_speed import GROUP, groups, samples_of
from limner import Pipeline
from limner.core.scorer import wait
from limner_plugin.client import Client
from limner_plugin.hosts import slime, trl, verl
from limner_plugin.hosts.openrlhf.text_reward import reward_func


async def together(jobs):
    return await asyncio.gather(*jobs)


def as_command(samples, folder):
    file = Path(folder, "samples.jsonl")
    file.write_text("".join(f"{each.model_dump_json(include={'completion', 'label'})}\n" for each in samples))
    subprocess.run([*LIMNER, "score", file, "--json"], check=True, capture_output=True)


def through_trl(samples):
    trl.Reward()([""] * len(samples), [each.completion for each in samples], label=[each.label for each in samples])


def through_slime(samples):
    args = SimpleNamespace(n_samples_per_prompt=GROUP, reward_key=None)
    fields = {"prompt": "", "metadata": None, "status": SimpleNamespace(name="COMPLETED", value="completed")}
    theirs = (
        SimpleNamespace(response=each.completion, label=each.label, index=n, group_index=n // GROUP, **fields)
        for n, each in enumerate(samples)
    )
    asyncio.run(together(slime.reward(args, each) for each in theirs))


def through_verl(samples):
    asyncio.run(together(verl.compute_score("", each.completion, each.label) for each in samples))


def through_openrlhf(samples):
    reward_func([each.completion for each in samples], [""] * len(samples), [each.label for each in samples])


def main(sizes):
    with tempfile.TemporaryDirectory() as folder, Pipeline("draw") as pipeline:
        serve = [*LIMNER, "serve", "--port", "0", "--config", "draw", "--run", Path(folder, "run")]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                os.environ["LIMNER_URL"] = server.stdout.readline().split()[-1]
                client = Client(os.environ["LIMNER_URL"])
                ways = {
                    "Python": pipeline.score_sync,
                    "limner score, with start-up": lambda samples: as_command(samples, folder),
                    "the server, with a run log": client.score_sync,
                    "TRL": through_trl,
                    "slime": through_slime,
                    "verl": through_verl,
                    "OpenRLHF": through_openrlhf,
                }
                for scorer in pipeline, client:
                    scorer.score_sync(samples_of(groups(2, 0)))
                for size in sizes:
                    samples = samples_of(groups(-(-size // GROUP), 2))[:size]
                    wait(pipeline.prepare(each.label for each in samples))
                    compare(ways, samples)
                print(f"The server holds {psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB.")
            finally:
                server.terminate()


def compare(ways, samples):
    seconds = {}
    for name, score in ways.items():
        # The server would answer from memory for a sample that it has just scored.
        fresh = [each.model_copy(update={"completion": f"For {name}:\n{each.completion}"}) for each in samples]
        began = time.perf_counter()
        score(fresh)
        seconds[name] = time.perf_counter() - began
        print(f"{len(samples)} samples, {name}: {seconds[name]:.2f} s, {seconds[name] / seconds['Python']:.2f}x Python")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1, 64])
