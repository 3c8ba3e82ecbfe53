"""OpenRLHF and DeepSpeed on a CPU: Gloo for NCCL, torch's Adam for the compiled ones, and copies for shared memory."""

from typing import Any

from fake_gpu import cuda
from fake_gpu.imports import around, on_import


@on_import("openrlhf.utils.deepspeed.deepspeed")
def _(module: Any) -> None:
    from torch.multiprocessing import reductions

    @around(module, "init_device_mesh")
    def _(make: Any, device: str, *arguments: Any, **keywords: Any) -> Any:
        return make("cpu", *arguments, **keywords)

    @around(module.DeepspeedStrategy, "setup_distributed")
    def _(set_up: Any, *arguments: Any, **keywords: Any) -> None:
        cuda.pretend()
        reductions.reduce_tensor = cuda.handle_for
        set_up(*arguments, **keywords)


@on_import("openrlhf.trainer.ppo_utils.replay_buffer")
def _(module: Any) -> None:
    @around(module.NaiveReplayBuffer, "__init__")
    def _(build: Any, *arguments: Any, **keywords: Any) -> None:
        from unittest import mock

        with mock.patch("torch.cuda.current_device", lambda: 0):  # It goes into the name of a device.
            build(*arguments, **keywords)
        arguments[0].target_device = "cpu"


@on_import("openrlhf.trainer.ray.vllm_worker_wrap")
def _(module: Any) -> None:
    @around(module.WorkerWrap, "update_weight_cuda_ipc")
    def _(update: Any, *arguments: Any, **keywords: Any) -> None:
        cuda.pretend()
        update(*arguments, **keywords)


@on_import("deepspeed.ops.op_builder.cpu.comm")
def _(module: Any) -> None:
    module.ShareMemCommBuilder.is_compatible = lambda *_, **__: False


@on_import("deepspeed.runtime.engine")
def _(module: Any) -> None:
    @around(module.DeepSpeedEngine, "_configure_basic_optimizer")
    def _(configure: Any, engine: Any, parameters: Any) -> Any:
        engine.optimizer_params()["torch_adam"] = True
        return configure(engine, parameters)
