"""Replies from a model in this process."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from limner import InputError
from limner_plugin.data.policy import Policy
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.generation import Reply, generate, load_model


class LocalModel:
    """Samples a hub model, a checkpoint or a LoRA adapter."""

    def __init__(self, name: str, sampling: Sampling, needs_vision: bool = False) -> None:
        adapter = Path(name, "adapter_config.json")
        base = json.loads(adapter.read_bytes())["base_model_name_or_path"] if adapter.is_file() else name
        self._name, self._sampling, self._policy = name, sampling, Policy(base, {"padding_side": "left"})
        if needs_vision and not self._policy.vision:
            raise InputError(f"{name} takes text only, so it cannot look at its picture; use --turns 1")
        self._waiting: list[tuple[Row, int, asyncio.Future[Reply]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def reply(self, row: Row, seed: int) -> Reply:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((row, seed, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        reply: Reply = await answer
        return reply

    async def close(self) -> None:
        self._waiting.clear()

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(0.05)  # Lets the batch fill.
            size = self._sampling.batch_size
            batch, self._waiting = self._waiting[:size], self._waiting[size:]
            rows, seeds, answers = zip(*batch, strict=True) if batch else ((), (), ())
            try:
                replies = await asyncio.to_thread(self._generate, rows, seeds[0]) if rows else []
                results: Sequence[Reply | Exception] = replies
            except Exception as error:
                results = [error] * len(batch)
            for answer, result in zip(answers, results, strict=True):
                if not answer.done():
                    (answer.set_exception if isinstance(result, Exception) else answer.set_result)(result)

    def _generate(self, rows: Sequence[Row], seed: int) -> list[Reply]:
        sampling = self._sampling
        texts = [self._policy.prompt(self._without_special_tokens(row)) for row in rows]
        whole = {"temperature": sampling.temperature, "top_k": 0, "top_p": 1.0} if sampling.temperature else {}
        options = {"max_new_tokens": sampling.max_tokens, "do_sample": bool(whole), "repetition_penalty": 1.0, **whole}
        images = [[Image.open(path).convert("RGB") for path in row.images] for row in rows]
        model = self._model
        torch.manual_seed(seed)
        return generate(model, self._policy.processor, texts, images, options)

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
        return load_model(self._name, self._policy.vision)
