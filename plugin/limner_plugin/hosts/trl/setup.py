"""What the warm start and GRPO share on TRL."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.utils.logging import disable_progress_bar
from trl import TrlParser

from limner import InputError


def parse_flags(argv: Sequence[str], *kinds: type) -> tuple[Any, ...]:
    """An instance of each dataclass, set up for the CPU if there is no accelerator."""
    disable_progress_bar()
    parser = TrlParser(kinds)
    if not torch.accelerator.is_available():
        parser.set_defaults(use_cpu=True, bf16=False)
    return tuple(parser.parse_args_and_config(list(argv)))


def freeze_below(model: Any, layers: int) -> None:
    """Leave only the language model's top layers trainable."""
    stack = getattr(model.get_decoder(), "layers", None)
    if stack is None:
        raise InputError(f"train_layers cannot find the layers of a {type(model).__name__}")
    top = set(stack[-layers:].parameters())
    for parameter in model.parameters():
        parameter.requires_grad_(parameter.requires_grad and parameter in top)
