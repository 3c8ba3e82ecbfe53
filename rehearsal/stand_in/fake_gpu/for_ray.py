"""A Ray that a trainer starts has $FAKE_GPUS GPUs and $FAKE_CPUS cores, little memory and no dashboard."""

import os
from typing import Any

from fake_gpu.imports import around, on_import


@on_import("ray")
def _(ray: Any) -> None:
    @around(ray, "init")
    def _(init: Any, *arguments: Any, **options: Any) -> Any:
        if not (arguments or options.get("address") or os.environ.get("RAY_ADDRESS")):
            options |= {"num_gpus": int(os.environ["FAKE_GPUS"]), "num_cpus": int(os.environ["FAKE_CPUS"])}
            options |= {"include_dashboard": False, "object_store_memory": 256 << 20}
        return init(*arguments, **options)
