"""The reward server that a job's host talks to."""

import ipaddress
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from limner import SetupError
from limner_plugin.hosts.launcher.job import Job
from limner_plugin.training import reward_config
from limner_plugin.training.inputs import LABELS
from limner_plugin.training.plan import Plan
from limner_plugin.training.processes import child
from limner_plugin.training.ray_cluster import on_cluster


@contextmanager
def reward_server(plan: Plan, job: Job) -> Iterator[dict[str, str]]:
    """Run `limner serve` for the job, unless the plan attaches to a server. Gives the variables that reach it."""
    if plan.url:
        yield {"LIMNER_URL": plan.url, "LIMNER_TOKEN": os.environ.get("LIMNER_TOKEN", ""), "LIMNER_CONFIG": ""}
        return
    options, config = plan.recipe.server, str(job.folder / reward_config.FILE)
    # The stored config leaves out an address that holds a password.
    judge = {"LIMNER_JUDGE_URL": job.config.judge.url} if job.config.judge.url else {}
    token = os.environ.get("LIMNER_TOKEN") or secrets.token_urlsafe(24)
    command = [sys.executable, "-m", "limner_plugin.cli", "serve", "--host", listening_address(plan)]
    command += ["--port", str(options.port), "--config", config, "--run", str(job.folder)]
    command += ["--labels", str(job.folder / "data" / LABELS)]
    command += ["--ray", options.ray] if options.ray else []
    log = job.folder / "server.log"
    start = log.stat().st_size if log.exists() else 0
    env = os.environ | {"LIMNER_TOKEN": token, "PYTHONUNBUFFERED": "1"} | judge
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
        yield {"LIMNER_URL": url, "LIMNER_TOKEN": token, "LIMNER_CONFIG": config} | judge


def listening_address(plan: Plan) -> str:
    """Loopback, unless the host's workers may be on other machines."""
    if plan.recipe.server.host or not on_cluster(plan):
        return plan.recipe.server.host or "127.0.0.1"
    try:
        address = socket.gethostbyname(socket.gethostname())
    except OSError:
        address = "127.0.0.1"
    if ipaddress.ip_address(address).is_loopback:
        raise SetupError("other nodes must reach the reward server: give this one's address with --set server.host=IP")
    return address
