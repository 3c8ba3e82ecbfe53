"""Checking that the packages which a host needs are installed, at versions that work."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement


@dataclass(frozen=True)
class Problem:
    """Something that a host lacks."""

    what: str
    fix: str
    """What to type."""
    fatal: bool = True
    """False if training can start anyway, which makes it a warning."""


def require(*requirements: str, fix: str, reason: str = "", fatal: bool = True) -> list[Problem]:
    """A problem for each of these pip requirements, such as `numpy<2`, that is not met."""
    problems = []
    for wanted in map(Requirement, requirements):
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            what = f"{wanted.name} is not installed"
        else:
            if wanted.specifier.contains(version, prereleases=True):
                continue
            what = f"{wanted.name} is {version}, and {wanted} is needed"
        problems.append(Problem(f"{what} ({reason})" if reason else what, fix, fatal))
    return problems


def require_pins_of(host: str) -> list[Problem]:
    """Checks an installed host's own pins of the packages that Limner uses too."""
    try:
        declared = [Requirement(text) for text in metadata.requires(host) or ()]
    except metadata.PackageNotFoundError:
        return []
    shared = [each for each in declared if each.name in ("transformers", "ray", "numpy") and not each.marker]
    pins = [f"{each.name}{each.specifier}" for each in shared]
    return [problem for pin in pins for problem in require(pin, fix=f"pip install '{pin}'", reason=f"{host}'s pin")]


def advise_linear_attention(model: str) -> list[Problem]:
    """For hosts that train with the model code of transformers."""
    if not any(family in model.lower() for family in ("qwen3.5", "qwen3.6", "qwen3.8")):
        return []
    reason = "without it, Qwen's linear-attention layers run in plain PyTorch, which is slower"
    return require("flash-linear-attention", fix="pip install flash-linear-attention", reason=reason, fatal=False)


def require_flash_attention() -> list[Problem]:
    """It has no wheel for recent CUDA versions, so pip compiles it, by default for four kinds of GPU."""
    fix = "FLASH_ATTN_CUDA_ARCHS=90 pip install flash-attn==2.8.3 --no-build-isolation (90 is an H100, 80 an A100)"
    problems = require("flash-attn", fix=fix)
    if problems and not (
        shutil.which("nvcc") or Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin/nvcc").exists()
    ):
        return [
            *problems,
            Problem("nvcc, which compiles flash-attn, is missing", "install the CUDA toolkit that torch was built for"),
        ]
    if problems:
        return problems
    loading = subprocess.run([sys.executable, "-c", "import flash_attn"], capture_output=True, text=True, check=False)
    cause = loading.stderr.strip().rpartition("\n")[2][:200]
    return (
        [Problem(f"flash-attn does not load ({cause})", f"pip uninstall flash-attn, then {fix}")]
        if loading.returncode
        else []
    )
