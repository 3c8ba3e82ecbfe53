"""Shorter steps on a CPU. The recipe names `prepare` as its `prepare_trainer`."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

GROUPED_ATTENTION = "sdpa_grouped"
CHOICE_TOKENS = 44
"""The replies that the warm start teaches make all their choices within this many tokens."""


def prepare(trainer: Any) -> None:
    """Generate faster, and train only on the start of each reply. The reward still gets the whole of it."""
    for model in filter(None, (trainer.model, trainer.ref_model)):
        speed_up(model)
        if model.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
            use_mixed_precision(model)
    generate = trainer._generate

    def generate_and_shorten(prompts: list[Any]) -> tuple[Any, ...]:
        prompt_ids, completion_ids, *rest = generate(prompts)
        return prompt_ids, [ids[:CHOICE_TOKENS] for ids in completion_ids], *rest

    trainer._generate = generate_and_shorten


def _grouped_attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, attention_mask: Any, **options: Any
) -> Any:
    """`sdpa`, except that generating a token does not copy the cache once for each head."""
    if query.shape[2] > 1:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    if attention_mask is not None and attention_mask.dtype == torch.bool:
        used = int(attention_mask.flatten(0, 2).any(0).nonzero()[-1]) + 1  # The end of a static cache is still empty.
        key, value, attention_mask = key[:, :, :used], value[:, :, :used], attention_mask[..., :used]
    batch, heads, _, width = query.shape
    grouped = query.reshape(batch, key.shape[1], -1, width)
    output = scaled_dot_product_attention(grouped, key, value, attention_mask, scale=options.get("scaling"))
    return output.reshape(batch, 1, heads, -1), None


AttentionInterface.register(GROUPED_ATTENTION, _grouped_attention)
AttentionMaskInterface.register(GROUPED_ATTENTION, sdpa_mask)


class _DecodingLinear(torch.nn.Linear):
    """oneDNN is faster than torch's default with one token for each reply, and slower with many."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        decoding = input.dim() == 3 and input.shape[1] == 1 and not torch.is_grad_enabled()
        if not decoding or torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")
        return output


def speed_up(model: Any) -> None:
    """Replace the attention and the float32 linear layers with ones that give the same results sooner on a CPU."""
    if model.device.type != "cpu":
        return
    if model.config._attn_implementation == "sdpa":
        model.set_attn_implementation(GROUPED_ATTENTION)
    if torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        for module in model.modules():
            if type(module) is torch.nn.Linear and module.weight.dtype == torch.float32:
                module.__class__ = _DecodingLinear


class _MixedPrecisionLinear(torch.nn.Linear):
    """Multiplies in bfloat16. Autocast would round every frozen weight again for each generated token."""

    _rounded: torch.Tensor
    _rounded_version = -1

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if torch.is_grad_enabled() and (self.weight.requires_grad or input.requires_grad):
            self._rounded_version = -1  # An update follows.
            output = torch.nn.functional.linear(input.bfloat16(), self.weight.bfloat16()).float()
        else:
            if self._rounded_version != self.weight._version:
                self._rounded = torch.ops.mkldnn._reorder_linear_weight(self.weight.detach().bfloat16(), 32)
                self._rounded_version = self.weight._version
            output = torch.ops.mkldnn._linear_pointwise(input.bfloat16(), self._rounded, None, "none", [], "").float()
        return output if self.bias is None else output + self.bias


def use_mixed_precision(model: Any) -> None:
    """For a processor with bfloat16 instructions. The weights and the logits stay in float32."""
    for module in model.get_decoder().modules():
        if type(module) in (torch.nn.Linear, _DecodingLinear):
            module.__class__ = _MixedPrecisionLinear
