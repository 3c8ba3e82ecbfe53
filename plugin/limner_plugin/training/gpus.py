"""Which of this machine's GPUs the trainer gets."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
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
    used: int = 0
    total: int = 0
    """Its memory in bytes. Both are 0 if the driver hides them."""

    @property
    def busy(self) -> bool:
        return self.used > BUSY_SHARE * self.total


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


def idle_gpus() -> list[Gpu]:
    return [gpu for gpu in _visible_gpus() if not gpu.busy]


def memory_in_use(gpus: Sequence[Gpu]) -> int:
    """Bytes, on the one that is fullest now."""
    names = {gpu.name for gpu in gpus}
    return max((gpu.used for gpu in _visible_gpus() if gpu.name in names), default=0)


def _visible_gpus() -> list[Gpu]:
    if not shutil.which("nvidia-smi"):
        return [Gpu(name) for name in _names_in("ROCR_VISIBLE_DEVICES")]
    cards = _cards()
    memory = {name: (used << 20, total << 20) for index, uuid, used, total in cards for name in (index, uuid)}
    indexes = [index for index, *_ in cards]
    names = _names_in("CUDA_VISIBLE_DEVICES") if "CUDA_VISIBLE_DEVICES" in os.environ else indexes
    names = [name for name in names if name in indexes or not name.lstrip("-").isdecimal()]
    return [Gpu(name, *memory.get(name, ())) for name in names]


def _names_in(variable: str) -> list[str]:
    return [name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()]


def _cards() -> list[tuple[str, str, int, int]]:
    """Each GPU's index and UUID, and its used and total memory in MiB, which are 0 if the driver hides them."""
    command = ["nvidia-smi", "--query-gpu=index,uuid,memory.used,memory.total", "--format=csv,noheader,nounits"]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = re.findall(r"(?m)^(\d+), (\S+), (?:(\d+), (\d+)$)?", output)
    return [(index, uuid, int(used or 0), int(total or 0)) for index, uuid, used, total in found]
