"""Which of this machine's GPUs the trainer gets."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from limner import SetupError
from limner_plugin.training.plan import Plan
from limner_plugin.training.ray_cluster import on_cluster

BUSY_SHARE = 0.2
"""A GPU with more of its memory in use belongs to another program, such as the judge."""


@dataclass(frozen=True)
class Gpu:
    name: str
    """As $CUDA_VISIBLE_DEVICES names it."""
    busy: bool = False


def choose_gpus(plan: Plan) -> list[Gpu]:
    """The idle GPUs that the trainer will use. Raises SetupError if there are too few, for which Ray would wait."""
    wanted, host = plan.jobs[0].options.gpus, plan.host.name
    visible = _visible_gpus()
    idle = [gpu for gpu in visible if not gpu.busy]
    if len(idle) < wanted:
        busy = f", of which {len(visible) - len(idle)} are in use by another program" if idle != visible else ""
        fewer = f"use fewer with --set {host}.gpus=N" if idle else "run it on a machine with GPUs"
        raise SetupError(
            f"the recipe needs {wanted} GPU(s) on {host} and this machine has {len(visible)}{busy}. "
            f"Check `nvidia-smi` and $CUDA_VISIBLE_DEVICES, {fewer}, or print the command with --dry-run"
        )
    return idle[: wanted or 1]


def gpu_environment(plan: Plan) -> dict[str, str]:
    """Variables that hide all other GPUs from the trainer. Ray takes any that it can see, even the judge's."""
    if on_cluster(plan) or not shutil.which("nvidia-smi"):
        return {}
    try:
        chosen = choose_gpus(plan)
    except SetupError:
        return {}  # The check of this was skipped.
    # nvidia-smi numbers GPUs by their place on the bus, and CUDA by their speed unless it is told otherwise.
    order = {} if "CUDA_VISIBLE_DEVICES" in os.environ else {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    return {"CUDA_VISIBLE_DEVICES": ",".join(gpu.name for gpu in chosen), **order}


def memory_in_use() -> int:
    """Bytes, on the fullest GPU of this machine. 0 if it has none."""
    lines = (
        _nvidia_smi("--query-gpu=memory.used", "--format=csv,noheader,nounits") if shutil.which("nvidia-smi") else []
    )
    return max((int(line) << 20 for line in lines if line.strip().isdecimal()), default=0)


def _visible_gpus() -> list[Gpu]:
    if not shutil.which("nvidia-smi"):
        return [Gpu(name) for name in _names_in("ROCR_VISIBLE_DEVICES")]
    count = sum(line.startswith("GPU ") for line in _nvidia_smi("-L"))
    limited = "CUDA_VISIBLE_DEVICES" in os.environ
    names = _names_in("CUDA_VISIBLE_DEVICES") if limited else [str(index) for index in range(count)]
    present = [name for name in names if not name.lstrip("-").isdecimal() or 0 <= int(name) < count]
    busy = _busy_gpus()
    return [Gpu(name, name in busy) for name in present]


def _busy_gpus() -> set[str]:
    """Their indexes and their UUIDs."""
    busy = set()
    for line in _nvidia_smi("--query-gpu=index,uuid,memory.used,memory.total", "--format=csv,noheader,nounits"):
        match line.split(", "):
            case [index, uuid, used, total] if used.isdecimal() and total.isdecimal():
                busy |= {index, uuid} if int(used) > BUSY_SHARE * int(total) else set()
    return busy


def _names_in(variable: str) -> list[str]:
    return [name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()]


def _nvidia_smi(*flags: str) -> list[str]:
    return subprocess.run(["nvidia-smi", *flags], capture_output=True, text=True, check=False).stdout.splitlines()
