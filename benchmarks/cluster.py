"""How much of the reward's work stays in the server on one and two Ray nodes of this machine.

    python benchmarks/cluster.py [--samples 28]

Each node has one browser. The server is one process, so its processor time for each sample bounds the whole cluster.
Exits with 1 if the arrangements give different rewards.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from commands import LIMNER
from limner import Sample
from limner_plugin.client import Client
from ray_nodes import LOOPBACK_ONLY, family, ray_node
from render import EYES, variants

RESTING_SECONDS = 10
"""What the server spends with no work, on Ray's heartbeats, is measured for this long and taken off."""
ARRANGEMENTS = {"--render-only": (1, ["--render-only"]), "1 node": (1, []), "2 nodes": (2, [])}


def cpu_seconds(processes):
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def run(nodes, options, samples):
    """Rewards; wall seconds; processor seconds of the server and of the nodes; samples measured on a node."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ray")))
        head = stack.enter_context(ray_node(folder))
        cluster = [head, *(stack.enter_context(ray_node(folder, head)) for _ in range(nodes - 1))]
        command = [*LIMNER, "serve", "--port", "0", "--run", folder / "run"]
        command += ["--ray", head.address, *options]
        log = folder / "server.log"
        streams = {"stdout": subprocess.PIPE, "stderr": stack.enter_context(log.open("w"))}
        server = stack.enter_context(subprocess.Popen(command, text=True, env=os.environ | LOOPBACK_ONLY, **streams))
        stack.callback(server.terminate)
        client = stack.enter_context(Client(server.stdout.readline().split()[-1]))
        client.score_sync([sample.model_copy(update={"name": f"warm-{sample.name}"}) for sample in samples[:4]])
        while not options and log.read_text().count("now measures") < nodes:
            time.sleep(0.1)

        def clocks():
            members = [member for node in cluster for member in family(node)]
            return time.monotonic(), cpu_seconds([psutil.Process(server.pid)]), cpu_seconds(members)

        resting = clocks()
        time.sleep(RESTING_SECONDS)
        before = clocks()
        scores = client.score_sync(samples)
        spent = [after - start for after, start in zip(clocks(), before, strict=True)]
        spent[1] -= (before[1] - resting[1]) * spent[0] / RESTING_SECONDS
    return [score.reward for score in scores], *spent, sum("node" in score.timings for score in scores)


def main(count):
    samples = [Sample(completion=code, name=str(n)) for n, (_, code) in enumerate(variants(EYES, count))]
    results = {name: run(*arrangement, samples) for name, arrangement in ARRANGEMENTS.items()}
    first = results["--render-only"]
    print("| Arrangement | Measured on a node | Server ms a sample | Against the first | Nodes' ms a sample | Speed |")
    print("|---|---|---|---|---|---|")
    for name, (_, wall, server, nodes, remote) in results.items():
        cells = f"{server / count * 1000:.0f} | {server / first[2]:.2f} | {nodes / count * 1000:.0f}"
        print(f"| {name} | {remote} of {count} | {cells} | {first[1] / wall:.2f} |")
    return int(any(rewards != first[0] for rewards, *_ in results.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=28)
    sys.exit(main(parser.parse_args().samples))
