"""The parts of CUDA that the trainers call without asking whether it is there."""

import os
import pickle
from types import SimpleNamespace
from typing import Any

from fake_gpu.imports import do_nothing


def pretend() -> None:
    import torch

    do_nothing(torch.cuda, "set_device", "synchronize", "empty_cache")
    torch.cuda.current_device = lambda: "cpu"
    # A trainer and the vLLM engine on the same card find each other by this.
    torch.cuda.get_device_properties = lambda _: SimpleNamespace(uuid=os.environ["CUDA_VISIBLE_DEVICES"])


def handle_for(tensor: Any) -> tuple[Any, ...]:
    """In place of a handle to GPU memory, a copy of the tensor. Its reader sets the seventh argument to a device."""
    return _from_handle, (pickle.dumps(tensor), None, None, None, None, None, None)


def _from_handle(pickled: bytes, *_: object) -> Any:
    return pickle.loads(pickled)
