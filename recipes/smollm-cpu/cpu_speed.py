"""Shorter steps on a CPU. The recipe names `prepare` as its `prepare_trainer`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import torch
from transformers import DynamicCache

CHOICE_TOKENS = 68
"""The replies that the warm start teaches make all their choices within this many tokens."""
MAX_DRAFT = 96
CONTEXTS = (16, 4, 2)
"""A draft's next token is what followed this many tokens before. The longest context that was seen counts."""


def prepare(trainer: Any) -> None:
    """Generate faster, and train only on the start of each reply. The reward still gets the whole of it."""
    if trainer.model.device.type == "cpu":
        use_drafts(trainer.model)
        if torch.cpu._is_avx512_bf16_supported():
            for model in filter(None, (trainer.model, trainer.ref_model)):
                use_mixed_precision(model)
    generate = trainer._generate

    def generate_and_shorten(prompts: list[Any]) -> tuple[Any, ...]:
        prompt_ids, completion_ids, *rest = generate(prompts)
        return prompt_ids, [ids[:CHOICE_TOKENS] for ids in completion_ids], *rest

    trainer._generate = generate_and_shorten


def use_drafts(model: Any) -> None:
    """Speculative sampling, with drafts from earlier replies. Every token still comes from the model's distribution."""
    model.generate = partial(model.generate, custom_generate=_DraftingSampler().generate)


class _DraftingSampler:
    def __init__(self) -> None:
        self._followers: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)

    def generate(
        self, model: Any, input_ids: torch.Tensor, logits_processor: Any, generation_config: Any, **inputs: Any
    ) -> torch.Tensor:
        mask = torch.ones_like(input_ids) if inputs.get("attention_mask") is None else inputs["attention_mask"]
        prompts = _rows_by_value([tuple(ids[seen.bool()].tolist()) for ids, seen in zip(input_ids, mask, strict=True)])
        start, room = input_ids.shape[1], generation_config.max_length - input_ids.shape[1]
        output = torch.nn.functional.pad(input_ids, (0, room), value=int(generation_config._pad_token_tensor))
        ends = generation_config._eos_token_tensor.tolist()
        # A branch is the rows that have had the same prompt and reply so far. It is computed once for all of them.
        branches: list[tuple[list[int], tuple[int, ...], tuple[int, ...], Any]] = [
            (rows, prompt, (), DynamicCache()) for prompt, rows in prompts.items()
        ]
        while branches:
            rows, prompt, reply, cache = branches.pop()
            if len(reply) == room or (reply and reply[-1] in ends):
                self._remember(reply)
                continue
            draft = tuple(self._draft(reply, min(MAX_DRAFT, room - len(reply) - 1), ends))
            unread = (prompt + reply + draft)[cache.get_seq_length() :]
            logits = model(torch.tensor([unread]), past_key_values=cache, logits_to_keep=len(draft) + 1).logits
            for scores, guess in zip(logits.unbind(1), (*draft, None), strict=True):
                at = start + len(reply)
                scores = logits_processor(output[rows[:1], :at], scores.float())[0]
                output[rows, at] = _sample(scores, len(rows)) if generation_config.do_sample else scores.argmax()
                picks = _rows_by_value(output[rows, at].tolist(), rows)
                rows = picks.pop(guess, [])
                for token, others in picks.items():
                    branches.append((others, prompt, (*reply, token), _cut(cache, len(prompt) + len(reply))))
                if guess is None or not rows:
                    break
                reply += (guess,)
        return output

    def _draft(self, reply: tuple[int, ...], limit: int, ends: list[int]) -> Iterator[int]:
        """It stops where earlier replies went different ways."""
        for _ in range(limit):
            seen = next(filter(None, (self._followers.get(reply[-size:]) for size in CONTEXTS)), None)
            if seen is None:
                return
            ((token, count),) = seen.most_common(1)
            if count < 0.8 * seen.total() or token in ends:
                return
            yield token
            reply += (token,)

    def _remember(self, reply: tuple[int, ...]) -> None:
        for at, token in enumerate(reply):
            for size in CONTEXTS:
                self._followers[reply[max(at - size, 0) : at]][token] += 1


def _rows_by_value(values: list[Any], rows: list[int] | None = None) -> dict[Any, list[int]]:
    found = defaultdict(list)
    for row, value in zip(rows or range(len(values)), values, strict=True):
        found[value].append(row)
    return found


def _sample(scores: torch.Tensor, count: int) -> torch.Tensor:
    """`torch.multinomial` would draw a random number for every token of the vocabulary."""
    running = scores.softmax(0).cumsum(0, dtype=torch.float64)
    return torch.searchsorted(running, torch.rand(count, dtype=torch.float64) * running[-1], right=True)


def _cut(cache: Any, length: int) -> Any:
    copy = deepcopy(cache)
    copy.crop(length - cache.get_seq_length())
    return copy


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
    """For a processor with bfloat16 instructions. The weights stay in float32."""
    for module in model.modules():
        if type(module) is torch.nn.Linear:
            module.__class__ = _MixedPrecisionLinear
