"""SigLIP, run straight from its checkpoint.

It gives transformers' vectors without the seconds that importing transformers takes, and with less work a picture.
"""

import itertools
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer
from torch.nn import functional

from limner.models.embedder.linear import FloatLinear, Int8Linear, kernels_work

Linear = Callable[[torch.Tensor], torch.Tensor]

TOKENIZER_FILES = QUICK_TOKENIZER, SLOW_TOKENIZER = "tokenizer.model", "tokenizer.json"
"""A copy of the default model may have either. The first loads twenty times as fast."""
_PAD_TOKEN, _END_TOKEN = 0, 1

_LINEARS = {
    "attention_in": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attention_out": ("self_attn.out_proj",),
    "mlp.fc1": ("mlp.fc1",),
    "mlp.fc2": ("mlp.fc2",),
}
"""Each layer's linear parts, and their names in the checkpoint."""
_HEADS = {"text": ("head",), "vision": ("head.attention.out_proj", "head.mlp.fc1", "head.mlp.fc2")}
_DEFAULTS = {"num_attention_heads": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}


def normalised(states: Sequence[torch.Tensor]) -> torch.Tensor:
    """Several layers' patch tokens on one scale, as (pictures, layers, patches, width) in float16."""
    return torch.stack([functional.layer_norm(x.float(), x.shape[-1:]).half() for x in states], dim=1)


def _settings(folder: Path, kind: str) -> dict[str, Any]:
    model, pixels = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "preprocessor_config"))
    return {**_DEFAULTS, **model.get(f"{kind}_config", {}), **pixels, "model_type": model.get("model_type")}


def is_siglip(folder: Path) -> bool:
    """Whether this is a fixed-resolution SigLIP or SigLIP 2 of the usual design, in one file."""
    if not all((folder / name).is_file() for name in ("model.safetensors", "preprocessor_config.json")):
        return False
    settings = _settings(folder, "vision")
    return (
        (settings["model_type"], settings["hidden_act"]) == ("siglip", "gelu_pytorch_tanh")
        and {"size", "resample", "rescale_factor", "image_mean", "image_std"} <= settings.keys()
        and all(settings.get(key, True) for key in ("do_resize", "do_rescale", "do_normalize", "vision_use_head"))
    )


class _Encoder:
    """The layers that the image model and the text model have in common."""

    def __init__(self, folder: Path, kind: str, precision: str, device: torch.device | str) -> None:
        """On an x86 processor, `precision` is that of the products alone, and the tokens stay in float32."""
        self._settings = _settings(folder, kind)
        on_kernels = device == "cpu" and precision != "float16" and kernels_work()
        self._dtype: torch.dtype = torch.float32 if on_kernels else getattr(torch, precision)
        prefix = f"{kind}_model."
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118 (not a dict)
            self._weights = {name.removeprefix(prefix): file.get_tensor(name).to(device, self._dtype) for name in names}
        depth = sum(name.endswith("layer_norm1.weight") for name in names)
        self._layers = [f"encoder.layers.{index}" for index in range(depth)]
        self._linears: dict[str, Linear] = {}
        for layer, name in itertools.product(self._layers, _LINEARS):
            sources = [f"{layer}.{source}" for source in _LINEARS[name]]
            self._linears[f"{layer}.{name}"] = self._take_linear(sources, precision if on_kernels else None)
        for name in _HEADS[kind]:
            self._linears[name] = self._take_linear([name], "float32" if on_kernels else None)
        # The exact curve is four times quicker here than the tanh form, and differs far less than int8's rounding.
        self._gelu = "none" if precision == "int8" else "tanh"

    def _take_linear(self, names: Sequence[str], kernel: str | None) -> Linear:
        """One layer that gives the outputs of all these side by side. Their weights are let go."""
        parts = ([self._weights.pop(f"{name}.{part}") for name in names] for part in ("weight", "bias"))
        weight, bias = (torch.cat(tensors) if len(tensors) > 1 else tensors[0] for tensors in parts)
        if kernel is None:
            return partial(functional.linear, weight=weight, bias=bias)
        return Int8Linear(weight, bias) if kernel == "int8" else FloatLinear(weight, bias, getattr(torch, kernel))

    def _layer(self, layer: str, x: torch.Tensor, wanted: slice = slice(None)) -> torch.Tensor:
        """The wanted tokens after one layer."""
        joined = self._linears[f"{layer}.attention_in"](self._norm(f"{layer}.layer_norm1", x))
        query, key, value = map(self._by_head, joined.chunk(3, dim=-1))
        attended = functional.scaled_dot_product_attention(query[:, :, wanted], key, value).transpose(1, 2).flatten(2)
        x = self._linears[f"{layer}.attention_out"](attended).add_(x[:, wanted])
        return self._mlp(f"{layer}.mlp", self._norm(f"{layer}.layer_norm2", x)).add_(x)

    def _by_head(self, x: torch.Tensor) -> torch.Tensor:
        return torch.unflatten(x, -1, (self._settings["num_attention_heads"], -1)).transpose(-3, -2)

    def _norm(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._settings["layer_norm_eps"])

    def _mlp(self, name: str, x: torch.Tensor) -> torch.Tensor:
        hidden = torch.ops.aten.gelu_(self._linears[f"{name}.fc1"](x), approximate=self._gelu)
        return self._linears[f"{name}.fc2"](hidden)


def _read_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    if (folder / QUICK_TOKENIZER).is_file():
        return SentencePieceProcessor(model_file=str(folder / QUICK_TOKENIZER)).encode
    tokenizer = Tokenizer.from_file(str(folder / SLOW_TOKENIZER))
    tokenizer.no_padding()
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids


class TextTower(_Encoder):
    """Its table of tokens stays in the file, and only the rows that are used come into memory."""

    def __init__(self, folder: Path, precision: str) -> None:
        super().__init__(folder, "text", precision, "cpu")
        self._tokenize = _read_tokenizer(folder)

    def encode(self, phrase: str) -> torch.Tensor:
        """SigLIP was trained on lower case, padded to full length with no mask."""
        positions = self._weights["embeddings.position_embedding.weight"]
        ids = [*self._tokenize(phrase.lower())[: len(positions) - 1], _END_TOKEN]
        ids += [_PAD_TOKEN] * (len(positions) - len(ids))
        x = self._weights["embeddings.token_embedding.weight"][torch.tensor([ids])] + positions
        for layer in self._layers[:-1]:
            x = self._layer(layer, x)
        last_token = self._layer(self._layers[-1], x, slice(-1, None))[:, 0]
        return self._linears["head"](self._norm("final_layer_norm", last_token))


class ImageTower(_Encoder):
    def __init__(self, folder: Path, precision: str, device: torch.device | str = "cpu") -> None:
        super().__init__(folder, "vision", precision, device)
        # With nothing left that points into the file, its pages leave this process's memory.
        self._weights = {name: weight.clone() for name, weight in self._weights.items()}
        # The pooling head has one fixed query, so its keys need never be made.
        weights, biases = (self._weights[f"head.attention.in_proj_{part}"].chunk(3) for part in ("weight", "bias"))
        query = self._by_head(functional.linear(self._weights["head.probe"][0], weights[0], biases[0]))
        self._attention = (query @ weights[1].unflatten(0, (len(query), -1)))[:, 0] * query.shape[-1] ** -0.5
        self._values = weights[2].unflatten(0, (len(query), -1)).mT, biases[2]

    def prepare(self, image: Image.Image) -> torch.Tensor:
        settings = self._settings
        small = image.resize((settings["size"]["width"], settings["size"]["height"]), settings["resample"])
        channels = zip(small.split(), settings["image_mean"], settings["image_std"], strict=True)
        levels = np.arange(256) * settings["rescale_factor"]
        pixels = np.stack([((levels - mean) / std).astype(np.float32).take(each) for each, mean, std in channels])
        return torch.from_numpy(pixels).to(self._dtype)

    def encode(self, pixels: torch.Tensor, layers: Sequence[int] = ()) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The pictures' vectors, and their patch tokens after each of `layers` and then as `pool` takes them."""
        kernel, bias = (self._weights[f"embeddings.patch_embedding.{part}"] for part in ("weight", "bias"))
        x = functional.conv2d(pixels, kernel, bias, stride=kernel.shape[-1]).flatten(2).transpose(1, 2)
        x, states = x.contiguous() + self._weights["embeddings.position_embedding.weight"], []
        for number, layer in enumerate(self._layers, 1):
            x = self._layer(layer, x)
            if number in layers:
                states.append(x)
        final = self._norm("post_layernorm", x)
        vectors = torch.cat([self.pool(tokens, torch.ones(1, len(tokens))) for tokens in final])
        return vectors, [*states, final]

    def pool(self, tokens: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
        """A vector for each region of one picture. `shares` has each region's share of each patch."""
        tokens = tokens.to(self._attention)
        logits = (self._attention @ tokens.T).float()[:, None] + shares.to(tokens.device).clamp_min(1e-12).log()
        mixed = logits.softmax(-1).to(tokens) @ tokens
        values = (mixed @ self._values[0]).transpose(0, 1).flatten(1) + self._values[1]
        x = self._linears["head.attention.out_proj"](values)
        return x + self._mlp("head.mlp", self._norm("head.layernorm", x))
