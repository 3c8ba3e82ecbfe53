"""What the warm start and GRPO share on TRL."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.utils.logging import disable_progress_bar
from trl import TrlParser

from limner import InputError


def _grouped_attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, attention_mask: Any, **options: Any
) -> Any:
    """`sdpa`, except that generating a token does not copy the cache once for each head."""
    if query.shape[2] > 1:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    batch, heads, _, width = query.shape
    grouped = query.reshape(batch, key.shape[1], -1, width)
    output = scaled_dot_product_attention(grouped, key, value, attention_mask, scale=options.get("scaling"))
    return output.reshape(batch, 1, heads, -1), None


AttentionInterface.register("sdpa_grouped", _grouped_attention)
AttentionMaskInterface.register("sdpa_grouped", sdpa_mask)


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
