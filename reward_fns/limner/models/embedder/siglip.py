"""SigLIP's image model, run straight from its checkpoint.

It gives transformers' vectors without the seconds that importing transformers takes, and with less work a picture.
"""

import hashlib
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
from limner.models.embedder.weights import Weights, cached_weights

_LINEARS = ("self_attn.in_proj", "self_attn.out_proj", "mlp.fc1", "mlp.fc2")
_DEFAULTS = {"num_attention_heads": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}


def normalised(states: Sequence[torch.Tensor]) -> torch.Tensor:
    """Several layers' patch tokens on one scale, as (pictures, layers, patches, width) in float16."""
    return torch.stack([functional.layer_norm(x.float(), x.shape[-1:]).half() for x in states], dim=1)


def _settings(folder: Path) -> dict[str, Any]:
    model, pixels = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "preprocessor_config"))
    return {**_DEFAULTS, **model.get("vision_config", {}), **pixels, "model_type": model.get("model_type")}


class SiglipTower:
    @staticmethod
    def reads(folder: Path) -> bool:
        """Whether this is a fixed-resolution SigLIP or SigLIP 2 of the usual design, in one file."""
        if not all((folder / name).is_file() for name in ("model.safetensors", "preprocessor_config.json")):
            return False
        settings = _settings(folder)
        return (
            (settings["model_type"], settings["hidden_act"]) == ("siglip", "gelu_pytorch_tanh")
            and {"size", "resample", "rescale_factor", "image_mean", "image_std"} <= settings.keys()
            and all(settings.get(key, True) for key in ("do_resize", "do_rescale", "do_normalize", "vision_use_head"))
        )

    def __init__(
        self,
        folder: Path,
        dtype: torch.dtype,
        int8: bool,
        device: torch.device | str = "cpu",
        fingerprint: str | None = None,
    ) -> None:
        """With a `fingerprint` of the checkpoint, the int8 weights are kept in the user's cache folder."""
        self._settings = _settings(folder)
        self._dtype = dtype
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = [name for name in file.keys() if name.startswith("vision_model.")]  # noqa: SIM118 (not a dict)
            stored = {name.removeprefix("vision_model."): file.get_tensor(name) for name in names}
        self.checksum = hashlib.sha256(stored["post_layernorm.weight"].float().numpy().tobytes()).hexdigest()[:16]
        """Tells one checkpoint from another, whatever its folder is called."""
        depth = sum(name.endswith("layer_norm1.weight") for name in names)
        self._layers = [f"encoder.layers.{index}" for index in range(depth)]
        self._rounded: dict[str, Int8Linear] = {}
        if int8:
            weights = cached_weights(fingerprint, lambda: self._quantised(self._joined(stored, device)))
            for name in self._linears():
                self._rounded[name] = Int8Linear(*(weights.pop(f"{name}.{p}") for p in ("weight", "scales", "bias")))
            # With nothing left that points into a file, its pages leave this process's memory.
            self._weights = {name: weight.clone() for name, weight in weights.items()}
        else:
            self._weights = self._joined(stored, device)
        # The exact curve is four times quicker here than the tanh form, and differs far less than int8's rounding.
        self._gelu = "none" if int8 else "tanh"

    def _linears(self) -> list[str]:
        return [f"{layer}.{linear}" for layer in self._layers for linear in _LINEARS]

    def _joined(self, stored: Weights, device: torch.device | str) -> Weights:
        """The checkpoint's weights, with each layer's query, key and value as one projection."""
        weights = {name: stored.pop(name).to(device, self._dtype) for name in list(stored)}
        for layer in self._layers:
            for part in ("weight", "bias"):
                inputs = [weights.pop(f"{layer}.self_attn.{name}_proj.{part}") for name in "qkv"]
                weights[f"{layer}.self_attn.in_proj.{part}"] = torch.cat(inputs)
        return weights

    def _quantised(self, weights: Weights) -> Weights:
        for name in self._linears():
            weights[f"{name}.weight"], weights[f"{name}.scales"] = quantise(weights[f"{name}.weight"])
        return weights

    def prepare(self, image: Image.Image) -> torch.Tensor:
        settings = self._settings
        small = image.resize((settings["size"]["width"], settings["size"]["height"]), settings["resample"])
        pixels = (np.asarray(small) * settings["rescale_factor"] - settings["image_mean"]) / settings["image_std"]
        return torch.from_numpy(pixels).permute(2, 0, 1).to(self._dtype)

    def hidden_states(self, pixels: torch.Tensor) -> Iterator[torch.Tensor]:
        """The patch tokens before the first layer, and then after each one."""
        weights = self._weights
        kernel, bias = (weights[f"embeddings.patch_embedding.{part}"] for part in ("weight", "bias"))
        x = functional.conv2d(pixels, kernel, bias, stride=kernel.shape[-1]).flatten(2).transpose(1, 2)
        x = x.contiguous() + weights["embeddings.position_embedding.weight"]
        yield x
        for layer in self._layers:
            normal = self._norm(f"{layer}.layer_norm1", x)
            query, key, value = self._linear(f"{layer}.self_attn.in_proj", normal).chunk(3, dim=-1)
            x = x + self._linear(f"{layer}.self_attn.out_proj", self._attend(query, key, value))
            x = x + self._mlp(f"{layer}.mlp", self._norm(f"{layer}.layer_norm2", x))
            yield x

    def encode(self, pixels: torch.Tensor, layers: Sequence[int] = ()) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The pictures' vectors, and their patch tokens after each of `layers`."""
        states = list(self.hidden_states(pixels))
        return self._pool(states[-1]), [states[layer] for layer in layers]

    def _pool(self, x: torch.Tensor) -> torch.Tensor:
        weights = self._weights
        x = self._norm("post_layernorm", x)
        inputs = weights["head.probe"].expand(len(x), -1, -1), x, x
        projections = (weights[f"head.attention.in_proj_{part}"].chunk(3) for part in ("weight", "bias"))
        x = self._linear("head.attention.out_proj", self._attend(*map(functional.linear, inputs, *projections)))
        return (x + self._mlp("head.mlp", self._norm("head.layernorm", x)))[:, 0]

    def _linear(self, name: str, x: torch.Tensor) -> torch.Tensor:
        if name in self._rounded:
            return self._rounded[name](x)
        return functional.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._settings["layer_norm_eps"])

    def _mlp(self, name: str, x: torch.Tensor) -> torch.Tensor:
        return self._linear(f"{name}.fc2", functional.gelu(self._linear(f"{name}.fc1", x), approximate=self._gelu))

    def _attend(self, *parts: torch.Tensor) -> torch.Tensor:
        query, key, value = (
            torch.unflatten(x, -1, (self._settings["num_attention_heads"], -1)).transpose(1, 2) for x in parts
        )
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
