"""Loading a policy's processor, and generating replies in this process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from limner.core.errors import SetupError, describe


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool


def load_processor(model: str, options: Mapping[str, Any]) -> Any:
    """The model's processor if it takes images, else its tokenizer. No weights are loaded."""
    from transformers import AutoProcessor

    try:
        return AutoProcessor.from_pretrained(model, **{"trust_remote_code": False, **options})
    except Exception as error:
        raise SetupError(f"cannot load the tokenizer of {model}: {describe(error)}") from None


def load_model(name: str, takes_images: bool) -> Any:
    """A hub model, a checkpoint or a LoRA adapter, on a GPU if there is one. It must have all its weights."""
    import torch
    from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
    kind = AutoModelForImageTextToText if takes_images else AutoModelForCausalLM
    try:
        model, loading = kind.from_pretrained(name, dtype=dtype, output_loading_info=True, trust_remote_code=False)
    except Exception as error:
        raise SetupError(f"cannot load the model {name}: {describe(error).splitlines()[0]}") from None
    missing = loading["missing_keys"]
    if missing and not Path(name, "adapter_config.json").exists():
        raise SetupError(f"the model {name} lacks {len(missing)} weights, such as {min(missing)}")
    return model.to(device).eval()


def generate(
    model: Any, processor: Any, texts: Sequence[str], images: Sequence[Sequence[Any]], options: Mapping[str, Any]
) -> list[Reply]:
    """One reply to each rendered prompt. The processor must pad on the left."""
    import torch

    pictures = {"images": [list(row) for row in images]} if any(images) else {}
    inputs = processor(text=list(texts), **pictures, padding=True, add_special_tokens=False, return_tensors="pt")
    ends = model.generation_config.eos_token_id
    ends = {getattr(processor, "tokenizer", processor).eos_token_id, *(ends if isinstance(ends, list) else [ends])}
    ends.discard(None)
    with torch.no_grad():
        output = model.generate(**inputs.to(model.device), use_cache=True, eos_token_id=list(ends), **options)
    # Other special tokens stay in the text: some models mark their thinking with them.
    return [
        Reply(processor.decode(list(takewhile(lambda token: token not in ends, tokens))), ends.isdisjoint(tokens))
        for tokens in output[:, inputs["input_ids"].shape[1] :].tolist()
    ]
