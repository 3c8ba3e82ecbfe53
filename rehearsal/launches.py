"""Running the real commands, and reading what the trainers and vLLM say of themselves."""

import json
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from safetensors.torch import load_file

from limner_plugin.training.processes import child
from support.data import read_jsonl

LIMNER = [sys.executable, "-m", "limner_plugin.cli"]
PROMPTS, SAMPLES, TOKENS = 2, 4, 4
TOKEN = secrets.token_hex()
"""The reward server's secret."""

WITHOUT_CUDA = {
    "openrlhf": {"ds.attn_implementation": "sdpa"},
    "trl": {},
    "verl": {
        "+actor_rollout_ref.model.override_config.attn_implementation": "sdpa",
        "actor_rollout_ref.model.use_remove_padding": False,
        "actor_rollout_ref.rollout.checkpoint_engine.update_weights_bucket_megabytes": 16,
        "actor_rollout_ref.rollout.agent.num_workers": 1,
        "transfer_queue.backend.SimpleStorage.num_data_storage_units": 1,
        "data.dataloader_num_workers": 0,
        "ray_kwargs.ray_init.num_cpus": 12,
    },
}
"""By trainer, the flags that keep it from kernels which only a GPU has, and from starting dozens of processes."""

_REWARD_LINE = {
    "openrlhf": r"Global step (\d+): .*'rollout/reward_mean': ([-\d.e]+)",
    "verl": r"step:(\d+) - .*critic/score/mean:(?:np.float\d+\()?([-\d.e]+)",
}


def limner(log, *arguments):
    """Run a command to its end, and give what it printed, which is also added to `log`."""
    start = log.stat().st_size if log.exists() else 0
    with log.open("a") as file:
        status = subprocess.call([*LIMNER, *map(str, arguments)], stdout=file, stderr=file, cwd=log.parent)
    said = log.read_bytes()[start:].decode(errors="replace")
    assert status == 0, f"{said[-6000:]}\nAll of it is in {log}"
    rays_logs = Path(tempfile.gettempdir()).glob("ray/session_latest/logs/*.log")
    assert [file for file in (log, *rays_logs) if TOKEN.encode() in file.read_bytes()] == []
    return said


@contextmanager
def serving(command, log, ready):
    """Run a server during the block. Gives the match of `ready` in what it printed."""
    with log.open("w") as file, child(list(map(str, command)), stdout=file, stderr=file) as server:
        while server.poll() is None and not re.search(ready, log.read_text()):  # pytest's timeout ends a hang.
            time.sleep(1)
        assert server.poll() is None, log.read_text()[-6000:]
        yield re.search(ready, log.read_text())


@contextmanager
def vllm_serving(model, log, *flags):
    """Gives its address. Nothing else listens in this network namespace."""
    command = ["vllm", "serve", model, "--served-model-name", "served", "--host", "127.0.0.1", "--port", 8000, *flags]
    with serving(command, log, "Application startup complete"):
        yield "http://127.0.0.1:8000/v1"


def trainers_rewards(host, run, said):
    """Each step's mean reward, by the trainer's own count of steps and its own arithmetic."""
    if host == "trl":
        return {line["step"]: line["reward"] for line in read_jsonl(run / "metrics.jsonl")}
    return {int(step): float(mean) for step, mean in re.findall(_REWARD_LINE[host], said)}


def assert_health_on_time(figure, run, said):
    """OpenRLHF logs a figure that no single group can know with the same step as the reward server does."""
    servers = re.findall(rf"step (\d+): \d+ samples.* {figure} ([-\d.]+)", (run / "server.log").read_text())
    trainers = re.findall(rf"Global step (\d+): .*'limner/health/{figure}': ([-\d.e]+)", said)
    expected = {step: float(value) for step, value in servers}
    assert {step: float(value) for step, value in trainers} == pytest.approx(expected, abs=1e-3)
    assert any(expected.values())


def weights_of(model):
    """The numbers that the stand-in records of a model in vLLM."""
    tensors = load_file(model / "model.safetensors")
    (name,) = (name for name in tensors if name.endswith("layers.0.mlp.down_proj.weight"))
    return tensors[name][:, 0].bfloat16().tolist()


def weights_in_vllm(folder):
    """For each engine since the last call, the weights that it computed with, in order."""
    engines = {}
    for line in map(json.loads, (folder / "weights.jsonl").read_text().splitlines()):
        engines.setdefault(line["engine"], []).append(line["weights"])
    (folder / "weights.jsonl").unlink()
    return list(engines.values())
