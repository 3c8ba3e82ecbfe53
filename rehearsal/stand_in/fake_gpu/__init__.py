"""Stands in for GPUs, so that the real trainers run on a CPU. Each file adjusts one library; none adjusts Limner."""

import sys
from types import ModuleType

from fake_gpu import for_openrlhf, for_ray, for_verl, for_vllm  # noqa: F401
from fake_gpu.imports import Watcher


def install() -> None:
    sys.meta_path.insert(0, Watcher())
    # It registers CUDA operators that a CPU build of torch lacks. The image processors use none of them.
    sys.modules["torchvision._meta_registrations"] = ModuleType("torchvision._meta_registrations")
