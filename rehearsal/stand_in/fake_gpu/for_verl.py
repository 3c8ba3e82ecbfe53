"""verl on a CPU, as one more of its hardware platforms. Gloo replaces NCCL, and weights go through shared memory."""

from types import SimpleNamespace
from typing import Any

from fake_gpu.imports import around, do_nothing, on_import

MEMORY = 80 << 30


def _device_module() -> Any:
    """What verl uses of `torch.cuda`."""
    import torch

    module = SimpleNamespace(**vars(torch.cpu))
    do_nothing(module, "empty_cache", "ipc_collect", "reset_peak_memory_stats", "set_device")
    for name in ("memory_allocated", "memory_reserved", "max_memory_allocated", "max_memory_reserved"):
        setattr(module, name, lambda *_: 0)
    module.mem_get_info, module.get_device_name = lambda *_: (MEMORY, MEMORY), lambda *_: "CPU"
    module.get_rng_state, module.set_rng_state = torch.get_rng_state, torch.set_rng_state
    module.manual_seed = torch.manual_seed
    return module


@on_import("verl.plugin.platform.platform_cuda")
def _(module: Any) -> None:
    @module.PlatformRegistry.register(platform="fake")
    class FakePlatform(module.PlatformCUDA):
        device_name, device_module = "cpu", _device_module()

        def is_available(self) -> bool:
            return True

        def current_device(self) -> str:
            return "cpu"

        def communication_backend_name(self) -> str:
            return "gloo"

        def is_ipc_supported(self) -> bool:
            return False

    do_nothing(FakePlatform, "set_device", "synchronize", "set_allocator_settings", "empty_cache")


@on_import("verl.utils.distributed")
def _(module: Any) -> None:
    @around(module, "initialize_global_process_group_ray")
    def _(join: Any, timeout_second: int | None = None, backend: str | None = None) -> None:
        join(timeout_second, "gloo")  # Its own choice would name the CPU twice.
