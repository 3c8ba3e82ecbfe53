"""What the warm start and GRPO share on TRL."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from transformers.utils.logging import disable_progress_bar
from trl import ModelConfig, TrlParser, get_peft_config

from limner import InputError

_VISION_TOWER = r"(.*\.)?(visual|vision_model|vision_tower)\..*"


def parse_flags(argv: Sequence[str], *kinds: type, cpu_bf16: bool = False) -> tuple[Any, ...]:
    """An instance of each dataclass, set up for the CPU if there is no accelerator."""
    disable_progress_bar()
    parser = TrlParser(kinds)
    if not torch.accelerator.is_available():
        parser.set_defaults(use_cpu=True, bf16=cpu_bf16)
    return tuple(parser.parse_args_and_config(list(argv)))


def new_adapter(options: ModelConfig) -> Any:
    """The config of a LoRA on the language model, or None if the flags ask for none."""
    adapter = get_peft_config(options)
    if adapter and not options.lora_target_modules:
        adapter.target_modules = "all-linear"  # peft knows no default modules for most newer models.
        adapter.exclude_modules = _VISION_TOWER
    return adapter


def freeze_vision_tower(model: Any) -> None:
    for name, parameter in model.named_parameters():
        if re.fullmatch(_VISION_TOWER, name):
            parameter.requires_grad_(False)


def freeze_below(model: Any, layers: int) -> None:
    """Leave only the language model's top layers trainable."""
    stack = getattr(model.get_decoder(), "layers", None)
    if stack is None:
        raise InputError(f"train_layers cannot find the layers of a {type(model).__name__}")
    top = set(stack[-layers:].parameters())
    for parameter in model.parameters():
        parameter.requires_grad_(parameter.requires_grad and parameter in top)
