"""Replies from a model in this process."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from limner import SetupError
from limner.core.errors import describe
from limner_plugin.data.policy import Policy
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.reply import Sampling
from limner_plugin.generation import Reply, generate


def sample_locally(name: str, rows: Sequence[Row], sampling: Sampling) -> Iterator[list[Reply]]:
    """A reply to each row, a batch at a time, from a hub model, a checkpoint or a LoRA adapter."""
    adapter = Path(name, "adapter_config.json")
    base = json.loads(adapter.read_bytes())["base_model_name_or_path"] if adapter.is_file() else name
    policy = Policy(base, {"padding_side": "left"})
    texts = [policy.prompt(row) for row in rows]
    model = _load(name, policy.vision)
    # The whole distribution, as trainers sample it, whatever the model's own generation config prefers.
    whole = {"temperature": sampling.temperature, "top_k": 0, "top_p": 1.0} if sampling.temperature else {}
    options = {"max_new_tokens": sampling.max_tokens, "do_sample": bool(whole), "repetition_penalty": 1.0, **whole}
    torch.manual_seed(sampling.seed)
    for start in range(0, len(rows), sampling.batch_size):
        batch = slice(start, start + sampling.batch_size)
        images = [[Image.open(path).convert("RGB") for path in row.images] for row in rows[batch]]
        yield generate(model, policy.processor, texts[batch], images, options)


def _load(name: str, vision: bool) -> Any:
    from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
    kind = AutoModelForImageTextToText if vision else AutoModelForCausalLM
    try:
        return kind.from_pretrained(name, dtype=dtype).to(device).eval()
    except Exception as error:
        raise SetupError(f"cannot load the model {name}: {describe(error).splitlines()[0]}") from None
