"""The reward of a training run: its config, the check before launch, and its server."""

import ipaddress
import multiprocessing
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from limner import Config, InputError, Pipeline, Sample, Score, Scorer, SetupError, SketchTask
from limner.config.layers import merged
from limner.core.errors import describe
from limner.core.scorer import wait
from limner.scoring.examples import known_sample
from limner_plugin.client import Client
from limner_plugin.training.commands import Job
from limner_plugin.training.machines import on_cluster
from limner_plugin.training.processes import child
from limner_plugin.training.recipe import Settings

Labels = dict[str, dict[str, Any]]
CONFIG = "reward.yaml"


def reward_config(settings: Settings) -> Config:
    base = Config.load(settings.config).model_dump(mode="json", exclude_unset=True)
    try:
        return Config.model_validate(merged(base, settings.reward))
    except ValidationError as error:
        raise InputError(f"reward: {describe(error)}") from None


def narrowed(config: Config, labels: Labels) -> Config:
    """The config with exactly the tasks in the data, so that the server starts all of them and no others."""
    tasks = {name: config.tasks.get(name, {}) for name in labels}
    return config.model_copy(update={"task": next(iter(labels)), "tasks": tasks})


def save_config(config: Config, folder: Path) -> None:
    data = {"version": config.version} | config.model_dump(mode="json", exclude_unset=True)
    (folder / CONFIG).write_text(yaml.safe_dump(data, sort_keys=False), encoding="utf-8")


def check_reward(config: Config, labels: Labels, url: str | None) -> dict[str, Score]:
    """Score one known completion for each task, with a real render if it paints. Raises SetupError."""
    samples = [known_sample(config, label) for label in labels.values()]
    # In a process of its own, so that the models it loads leave nothing on a GPU.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            scores = pool.submit(_score, Client(url) if url else Pipeline(config), samples).result()
        except BrokenProcessPool:
            raise SetupError("the reward check crashed; `limner doctor` tests each part") from None
    for name, score in zip(labels, scores, strict=True):
        if score.status == "unscored" or (isinstance(config.build(name)[0], SketchTask) and not score.png):
            raise SetupError(f"the reward check failed on task {name}: {score.reason}")
    return dict(zip(labels, scores, strict=True))


def _score(scorer: Scorer, samples: list[Sample]) -> list[Score]:
    with scorer:
        wait(scorer.start())
        return scorer.score_sync(samples, pictures=True)


@contextmanager
def reward_server(job: Job) -> Iterator[dict[str, str]]:
    """Run `limner serve` for the job, and give the variables that reach it."""
    options = job.recipe.server
    token = os.environ.get("LIMNER_TOKEN") or secrets.token_urlsafe(24)
    command = [sys.executable, "-m", "limner_plugin.cli", "serve", "--host", server_host(job)]
    command += ["--port", str(options.port), "--config", str(job.folder / CONFIG), "--run", str(job.folder)]
    command += ["--ray", options.ray] if options.ray else []
    log = job.folder / "server.log"
    start = log.stat().st_size if log.exists() else 0
    env = os.environ | {"LIMNER_TOKEN": token, "PYTHONUNBUFFERED": "1"}
    with log.open("ab") as file, child(command, env=env, stdout=file, stderr=subprocess.STDOUT) as server:
        deadline = time.monotonic() + options.start_seconds
        while True:
            alive = server.poll() is None
            output = log.read_bytes()[start:].decode(errors="replace")
            if listening := re.search(r"listening on (http\S+)\s", output):
                break
            if not alive or time.monotonic() > deadline:
                last = (output.strip().splitlines() or ["it wrote nothing"])[-1].removeprefix("error: ")
                raise SetupError(f"the reward server did not start: {last} (see {log})")
            time.sleep(0.1)
        url = re.sub(r"//(0\.0\.0\.0|\[::\]):", f"//{socket.gethostname()}:", listening[1])
        yield {"LIMNER_URL": url, "LIMNER_TOKEN": token, "LIMNER_CONFIG": str(job.folder / CONFIG)}


def server_host(job: Job) -> str:
    """Loopback, unless the host's workers may be on other machines."""
    if job.recipe.server.host or not on_cluster(job):
        return job.recipe.server.host or "127.0.0.1"
    try:
        address = socket.gethostbyname(socket.gethostname())
    except OSError:
        address = "127.0.0.1"
    if ipaddress.ip_address(address).is_loopback:
        raise SetupError("other nodes must reach the reward server: give this one's address with --set server.host=IP")
    return address
