"""Checks that the host and its GPUs are there, and what its Ray workers need to be told."""

import importlib.util
import json
import os
import shutil
import subprocess

from limner.core.errors import SetupError, describe
from limner_plugin.training.commands import Job, slime_folder


def check_host(job: Job) -> None:
    """Raise SetupError if the host is missing, or would wait for ever for GPUs that this machine lacks."""
    if job.host == "slime":
        if not (slime_folder() / "train.py").is_file():
            raise SetupError(f"slime is not in {slime_folder()}: set SLIME_DIR to its checkout")
    elif importlib.util.find_spec(job.host) is None:
        raise SetupError(f"{job.host} is not installed: pip install 'limner[{job.host}]'")
    wanted = job.options.gpus
    if wanted and not on_cluster(job) and (found := _gpus()) < wanted:
        raise SetupError(
            f"the recipe needs {wanted} GPU(s) on {job.host} and this machine has {found}. "
            f"Change that with --set {job.host}.gpus=N, or print the command with --dry-run"
        )


def on_cluster(job: Job) -> bool:
    return job.host != "trl" and (job.options.nodes > 1 or os.environ.get("RAY_ADDRESS", "local") != "local")


def _gpus() -> int:
    if not shutil.which("nvidia-smi"):
        return len([name for name in os.environ.get("ROCR_VISIBLE_DEVICES", "").split(",") if name])
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout
    count = sum(line.startswith("GPU ") for line in listed.splitlines())
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return count if visible is None else min(count, len(list(filter(None, visible.split(",")))))


def ray_environment(job: Job, env: dict[str, str]) -> dict[str, str]:
    """Variables that make the host's own `ray.init` hand `env` to its workers on every node.

    `ray job submit` does the same, but its jobs outlive their launcher and it shows the token in the process list.
    """
    return {
        "RAY_JOB_CONFIG_JSON_ENV_VAR": json.dumps({"runtime_env": {"env_vars": env}}),
        "RAY_OVERRIDE_JOB_RUNTIME_ENV": "1",
        "RAY_USAGE_STATS_ENABLED": os.environ.get("RAY_USAGE_STATS_ENABLED", "0"),
        # Several nodes need a cluster that is already up. Without this, Ray would start a lone node and wait.
        **({"RAY_ADDRESS": os.environ.get("RAY_ADDRESS", "auto")} if on_cluster(job) else {}),
    }


def fetch_model(job: Job) -> None:
    """Download a hub model for slime, which reads folders only."""
    if job.host != "slime" or job.base.exists():
        return
    from huggingface_hub import snapshot_download

    try:
        snapshot = snapshot_download(job.recipe.model)
    except Exception as error:
        raise SetupError(f"cannot download {job.recipe.model}: {describe(error)}") from None
    job.base.parent.mkdir(parents=True, exist_ok=True)
    job.base.unlink(missing_ok=True)
    job.base.symlink_to(snapshot)
