"""SigLIP, run straight from its checkpoint.

It gives transformers' vectors without the seconds that importing transformers takes, and with less work a picture.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from torch.nn import functional

from limner.models.embedder.int8 import Int8Linear, quantise

_LINEARS = ("self_attn.in_proj", "self_attn.out_proj", "mlp.fc1", "mlp.fc2")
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

    def __init__(self, folder: Path, kind: str, dtype: torch.dtype, int8: bool, device: torch.device | str) -> None:
        self._settings, self._dtype = _settings(folder, kind), dtype
        prefix = f"{kind}_model."
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118 (not a dict)
            stored = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
        self._weights = {name: weight.to(device, dtype) for name, weight in stored.items()}
        depth = sum(name.endswith("layer_norm1.weight") for name in names)
        self._layers = [f"encoder.layers.{index}" for index in range(depth)]
        self._rounded: dict[str, Int8Linear] = {}
        for layer in self._layers:
            self._join_projections(layer)
            for name in (f"{layer}.{linear}" for linear in _LINEARS if int8):
                whole, scales = quantise(self._weights.pop(f"{name}.weight"))
                self._rounded[name] = Int8Linear(whole, scales, self._weights.pop(f"{name}.bias"))
        if int8:  # With nothing left that points into the file, its pages leave this process's memory.
            self._weights = {name: weight.clone() for name, weight in self._weights.items()}
        # The exact curve is four times quicker here than the tanh form, and differs far less than int8's rounding.
        self._gelu = "none" if int8 else "tanh"

    def _join_projections(self, layer: str) -> None:
        for part in ("weight", "bias"):
            inputs = [self._weights.pop(f"{layer}.self_attn.{name}_proj.{part}") for name in "qkv"]
            self._weights[f"{layer}.self_attn.in_proj.{part}"] = torch.cat(inputs)

    def _states(self, x: torch.Tensor) -> Iterator[torch.Tensor]:
        """The tokens before the first layer, and then after each one."""
        yield x
        for layer in self._layers:
            normal = self._norm(f"{layer}.layer_norm1", x)
            query, key, value = map(self._by_head, self._linear(f"{layer}.self_attn.in_proj", normal).chunk(3, dim=-1))
            attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
            x = x + self._linear(f"{layer}.self_attn.out_proj", attended)
            x = x + self._mlp(f"{layer}.mlp", self._norm(f"{layer}.layer_norm2", x))
            yield x

    def _by_head(self, x: torch.Tensor) -> torch.Tensor:
        return torch.unflatten(x, -1, (self._settings["num_attention_heads"], -1)).transpose(-3, -2)

    def _linear(self, name: str, x: torch.Tensor) -> torch.Tensor:
        if name in self._rounded:
            return self._rounded[name](x)
        return functional.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._settings["layer_norm_eps"])

    def _mlp(self, name: str, x: torch.Tensor) -> torch.Tensor:
        return self._linear(f"{name}.fc2", functional.gelu(self._linear(f"{name}.fc1", x), approximate=self._gelu))


class TextTower(_Encoder):
    """Its table of tokens stays in the file, and only the rows that are used come into memory."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        super().__init__(folder, "text", torch.float32, False, "cpu")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # SigLIP was trained on lower case, padded to full length with no mask.
        length = len(self._weights["embeddings.position_embedding.weight"])
        self._tokenizer.enable_truncation(length)
        self._tokenizer.enable_padding(pad_id=self._tokenizer.token_to_id("<pad>"), length=length)

    def encode(self, phrases: Sequence[str]) -> torch.Tensor:
        ids = torch.tensor([self._tokenizer.encode(phrase.lower()).ids for phrase in phrases])
        weights = self._weights
        x = weights["embeddings.token_embedding.weight"][ids] + weights["embeddings.position_embedding.weight"]
        *_, last = self._states(x)
        return self._linear("head", self._norm("final_layer_norm", last[:, -1]))


class ImageTower(_Encoder):
    def __init__(self, folder: Path, dtype: torch.dtype, int8: bool, device: torch.device | str = "cpu") -> None:
        super().__init__(folder, "vision", dtype, int8, device)
        # The pooling head has one fixed query, so its keys need never be made.
        weights, biases = (self._weights[f"head.attention.in_proj_{part}"].chunk(3) for part in ("weight", "bias"))
        query = self._by_head(functional.linear(self._weights["head.probe"][0], weights[0], biases[0]))
        self._attention = (query @ weights[1].unflatten(0, (len(query), -1)))[:, 0] * query.shape[-1] ** -0.5
        self._values = weights[2].unflatten(0, (len(query), -1)).mT, biases[2]

    def prepare(self, image: Image.Image) -> torch.Tensor:
        settings = self._settings
        small = image.resize((settings["size"]["width"], settings["size"]["height"]), settings["resample"])
        pixels = (np.asarray(small) * settings["rescale_factor"] - settings["image_mean"]) / settings["image_std"]
        return torch.from_numpy(pixels).permute(2, 0, 1).to(self._dtype)

    def encode(self, pixels: torch.Tensor, layers: Sequence[int] = ()) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The pictures' vectors, and their patch tokens after each of `layers` and then as `pool` takes them."""
        kernel, bias = (self._weights[f"embeddings.patch_embedding.{part}"] for part in ("weight", "bias"))
        x = functional.conv2d(pixels, kernel, bias, stride=kernel.shape[-1]).flatten(2).transpose(1, 2)
        states = list(self._states(x.contiguous() + self._weights["embeddings.position_embedding.weight"]))
        final = self._norm("post_layernorm", states[-1])
        vectors = torch.cat([self.pool(tokens, torch.ones(1, len(tokens))) for tokens in final])
        return vectors, [*(states[layer] for layer in layers), final]

    def pool(self, tokens: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
        """A vector for each region of one picture. `shares` has each region's share of each patch."""
        tokens = tokens.to(self._attention)
        logits = (self._attention @ tokens.T).float()[:, None] + shares.to(tokens.device).clamp_min(1e-12).log()
        mixed = logits.softmax(-1).to(tokens) @ tokens
        values = (mixed @ self._values[0]).transpose(0, 1).flatten(1) + self._values[1]
        x = self._linear("head.attention.out_proj", values)
        return x + self._mlp("head.mlp", self._norm("head.layernorm", x))
