"""Replies from a model in this process."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from limner import InputError, SetupError
from limner.core.errors import describe
from limner_plugin.data.policy import Policy
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.generation import Reply, generate


class LocalSampler:
    """Samples a hub model, a checkpoint or a LoRA adapter."""

    def __init__(self, name: str, sampling: Sampling, needs_vision: bool = False) -> None:
        adapter = Path(name, "adapter_config.json")
        base = json.loads(adapter.read_bytes())["base_model_name_or_path"] if adapter.is_file() else name
        self._name, self._sampling, self._policy = name, sampling, Policy(base, {"padding_side": "left"})
        if needs_vision and not self._policy.vision:
            raise InputError(f"{name} takes text only, so it cannot look at its picture; use --turns 1")

    def replies(self, rows: Sequence[Row]) -> Iterator[Reply]:
        sampling = self._sampling
        texts = [self._policy.prompt(self._without_special_tokens(row)) for row in rows]
        whole = {"temperature": sampling.temperature, "top_k": 0, "top_p": 1.0} if sampling.temperature else {}
        options = {"max_new_tokens": sampling.max_tokens, "do_sample": bool(whole), "repetition_penalty": 1.0, **whole}
        for start in range(0, len(rows), sampling.batch_size):
            batch = slice(start, start + sampling.batch_size)
            images = [[Image.open(path).convert("RGB") for path in row.images] for row in rows[batch]]
            yield from generate(self._model, self._policy.processor, texts[batch], images, options)

    def _without_special_tokens(self, row: Row) -> Row:
        """A policy can spell one out letter by letter. Encoded again, it would stand for a picture or end the turn."""
        tokenizer = getattr(self._policy.processor, "tokenizer", self._policy.processor)
        special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]

        def plain(text: str) -> str:
            for token in special:
                text = text.replace(token, f"{token[:-1]} {token[-1]}")
            return text

        return replace(
            row, messages=tuple((who, plain(text) if who == "assistant" else text) for who, text in row.messages)
        )

    @cached_property
    def _model(self) -> Any:
        """Loaded only once every prompt has been checked."""
        from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

        device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
        kind = AutoModelForImageTextToText if self._policy.vision else AutoModelForCausalLM
        try:
            model = kind.from_pretrained(self._name, dtype=dtype).to(device).eval()
        except Exception as error:
            raise SetupError(f"cannot load the model {self._name}: {describe(error).splitlines()[0]}") from None
        torch.manual_seed(self._sampling.seed)
        return model
