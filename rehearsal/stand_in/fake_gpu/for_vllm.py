"""Makes vLLM's CPU build take new weights as a GPU build does, and records the weights that it generates with."""

import json
import os
from pathlib import Path
from typing import Any

from fake_gpu.imports import around, on_import


@on_import("vllm.platforms.cpu")
def _(module: Any) -> None:
    import torch

    module.CpuPlatform.is_sleep_mode_available = lambda _: True  # Its worker then ignores each request to sleep.
    torch.cpu._is_avx512_bf16_supported = lambda: False  # The kernels for it need repacked weights.


@on_import("vllm.model_executor.layers.utils")
def _(module: Any) -> None:
    """Repacking would discard the tensors into which a trainer writes its weights."""
    import torch

    def keep_weights(layer: Any, remove_weight: bool) -> None:
        layer.cpu_linear = torch.nn.functional.linear

    module.dispatch_cpu_unquantized_gemm = keep_weights


@on_import("vllm.engine.arg_utils")
def _(module: Any) -> None:
    @around(module.EngineArgs, "create_engine_config")
    def _(create: Any, options: Any, *arguments: Any, **keywords: Any) -> Any:
        vars(options).update(enforce_eager=True, enable_sleep_mode=False, max_num_seqs=32, max_num_batched_tokens=2048)
        config = create(options, *arguments, **keywords)
        if config.parallel_config.world_size == 1 and options.distributed_executor_backend in (None, "uni"):
            config.parallel_config.distributed_executor_backend = "uni"  # The CPU build would add a process.
        return config


@on_import("vllm.model_executor.models.qwen3_5")
def _(module: Any) -> None:
    """Adds a line to $WEIGHTS_LOG whenever a token is computed with other weights than the last one."""
    seen: list[list[float]] = []

    @around(module.Qwen3_5ForCausalLMBase, "compute_logits")
    def _(compute: Any, model: Any, *arguments: Any, **keywords: Any) -> Any:
        column = model.model.layers[0].mlp.down_proj.weight[:, 0].tolist()
        if seen[-1:] != [column]:
            seen.append(column)
            with Path(os.environ["WEIGHTS_LOG"]).open("a") as log:
                log.write(json.dumps({"engine": os.getpid(), "weights": column}) + "\n")
        return compute(model, *arguments, **keywords)
