"""Estimating the disk space that a run needs."""

import math
import re
import shutil
from pathlib import Path

from limner import SetupError
from limner_plugin.training.plan import Plan

GB = 1e9
LOG_BYTES_PER_SAMPLE = 300_000
"""Nearly all of it is the picture."""
_NAME_UNDERSTATES = 1.15
"""The size in a model's name is rounded, and leaves out a vision tower."""


def check_disk(plan: Plan) -> str | None:
    """What the run needs and what is free, or None if the model's size is unknown. Raises SetupError."""
    parameters = parameter_count(plan.recipe.model)
    if parameters is None:
        return None
    needed = 0.0
    for job in plan.remaining:
        already_used = sum(path.stat().st_size for path in job.checkpoints.rglob("*") if path.is_file())
        needed += max(0, plan.host.disk_per_parameter(job) * parameters - already_used)
        checkpoint = plan.host.checkpoint(job)
        steps_left = max(0, job.settings.steps - (checkpoint.step if checkpoint else 0))
        needed += steps_left * job.batch * LOG_BYTES_PER_SAMPLE
    folder = next(path for path in (plan.run, *plan.run.parents) if path.exists())
    free = shutil.disk_usage(folder).free
    summary = f"checkpoints, model and run log need about {needed / GB:,.1f} GB; {folder} has {free / GB:,.1f} GB free"
    if needed > free:
        raise SetupError(f"{summary}. Free some, or put the run on a larger disk with --run DIR")
    return summary


def parameter_count(model: str) -> float | None:
    """From the weights if they are on this machine, else from a name such as `Qwen3.5-4B`. Nothing is downloaded."""
    from huggingface_hub import try_to_load_from_cache
    from safetensors import SafetensorError, safe_open

    try:
        config = Path(model, "config.json") if Path(model).is_dir() else try_to_load_from_cache(model, "config.json")
        count = 0
        for path in Path(config).parent.glob("*.safetensors") if isinstance(config, str | Path) else ():
            with safe_open(path, "numpy") as weights:
                count += sum(math.prod(weights.get_slice(name).get_shape()) for name in weights.keys())  # noqa: SIM118
    except (OSError, ValueError, SafetensorError):
        count = 0
    named = re.search(r"[-_](\d+(?:\.\d+)?)([BM])(?![a-z])", Path(model).name, re.IGNORECASE)
    by_name = float(named[1]) * {"B": 1e9, "M": 1e6}[named[2].upper()] if named else 0
    # A download that was cut short leaves some of the files only.
    return count if count and count >= by_name * 0.9 else by_name * _NAME_UNDERSTATES or None
