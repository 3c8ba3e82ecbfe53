"""The part finder, the linear heads that judge what it finds, and their file. Importing this loads torch."""

from pathlib import Path
from typing import Self

import torch
from PIL import Image
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn
from torch.nn import functional

from limner.core.errors import InputError, describe
from limner.core.tools import Patches
from limner.files.atomic import write_atomically

from .colour import iris_colours
from .found import PLAIN, STYLES, TURNS, FoundEye
from .network import GRID, PARTS, TOKEN_WIDTH, PartFinder, joined, pixels_of
from .shape import REGIONS, Shape

VERSION = "1"
HEADS = {"craft": ("clip art", "illustration"), "turn": TURNS, "style": (*STYLES, PLAIN)}
"""The classes that each head tells apart."""


class EyeModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        with torch.device("meta"):  # Random weights would draw on the trainer's seed.
            self.finder = PartFinder(TOKEN_WIDTH)
            width = len(REGIONS) * TOKEN_WIDTH
            self.heads = nn.ModuleDict({name: nn.Linear(width, len(classes)) for name, classes in HEADS.items()})

    @classmethod
    def load(cls, path: Path) -> Self:
        model = cls()
        try:
            with safe_open(path, "pt") as file:
                if (version := (file.metadata() or {}).get("version")) != VERSION:
                    raise ValueError(f"its version is {version}")
                weights = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118 (not a dict)
            model.load_state_dict(weights, assign=True)
        except (OSError, SafetensorError, RuntimeError, ValueError) as error:
            raise InputError(f"{path}: not a version {VERSION} eye model ({describe(error)[:200]})") from None
        return model

    def save(self, path: Path) -> None:
        weights = {name: weight.half().contiguous() for name, weight in self.state_dict().items()}
        write_atomically(path, save(weights, {"version": VERSION}))

    @torch.inference_mode()
    def read(self, patches: Patches, image: Image.Image) -> FoundEye:
        tokens = joined(patches)
        shape = self.shape(tokens, image)
        features = pooled(tokens, shape)
        craft, turns, styles = (
            dict(zip(classes, self.heads[name](features).softmax(0).tolist(), strict=True))
            for name, classes in HEADS.items()
        )
        return FoundEye(shape, iris_colours(image, shape), craft["illustration"], turns, styles)

    @torch.inference_mode()
    def shape(self, tokens: torch.Tensor, image: Image.Image) -> Shape:
        logits = self.finder(tokens[None], pixels_of(image)[None])
        chances = functional.interpolate(logits, scale_factor=2, mode="bilinear").sigmoid()[0]
        return Shape(dict(zip(PARTS, chances.numpy(), strict=True)))


def pooled(tokens: torch.Tensor, shape: Shape) -> torch.Tensor:
    """The mean token of each of the eye's regions, side by side. The background has no share in it."""
    weights = functional.adaptive_avg_pool2d(torch.from_numpy(shape.regions()), GRID).flatten(1)
    weights = weights + 0.01 * weights.amax(dim=0) + 1e-6  # A region that is missing takes the whole eye's mean.
    return (weights / weights.sum(dim=1, keepdim=True) @ tokens).flatten()
