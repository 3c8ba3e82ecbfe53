"""Configs for the cheap tasks, and reward servers to try them on."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

from limner import Config, Pipeline
from limner_plugin.hosts.registry import all_dialects
from limner_plugin.monitored import MonitoredScorer
from limner_plugin.server.app import create_app

TASKS = Path(__file__).with_name("hosts_tasks.py")
OWN_TASKS = ("scripted", "painted", "numbered", "swatch")


def config_file(folder, *tasks, **settings):
    """A config of tasks from hosts_tasks.py or built in. The first is the default one."""
    names = tasks or ["scripted"]
    table = {name: {"use": f"{TASKS}:{name.title()}"} if name in OWN_TASKS else {} for name in names}
    path = folder / "reward.yaml"
    path.write_text(json.dumps({"task": names[0], "tasks": table, "failures": {"retries": 0}} | settings))
    return path


def light_sketch(red):
    return f"function setup() {{ createCanvas(512, 512, WEBGL); background({red}, 90, 90); circle(0, 0, 40); }}"


def until(condition):
    """Wait for something that must happen. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def metric(url, name):
    lines = httpx.get(f"{url}/metrics", trust_env=False).text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))


@contextmanager
def serving(config, run=None, listener=None, **options):
    """The URL of a server on a thread of this process."""
    with MonitoredScorer(Pipeline(Config.load(config), run)) as scorer, listener or socket.socket() as listener:
        if not listener.getsockname()[1]:
            listener.bind(("127.0.0.1", 0))
        listener.listen(1024)
        settings = uvicorn.Config(
            create_app(scorer, dialects=all_dialects(scorer), **options),
            log_config=None,
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(settings)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            until(lambda: server.started)
            server.should_exit = True
            thread.join(30)


@contextmanager
def serve_command(folder, *arguments, **environment):
    """`limner serve` in a process of its own, with its `url` and the path of its `log`."""
    command = [sys.executable, "-m", "limner_plugin.cli", "serve", "--port", "0", *map(str, arguments)]
    log = folder / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | environment
        ) as run,
    ):
        try:
            line = run.stdout.readline()
            assert line.startswith("listening on "), log.read_text()
            run.url, run.log = line.split()[-1], log
            yield run
        finally:
            run.terminate()
            try:
                run.wait(60)
            finally:
                run.kill()
