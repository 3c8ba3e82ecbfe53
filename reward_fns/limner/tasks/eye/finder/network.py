"""The network that finds an eye's parts. Importing this loads torch."""

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from limner.core.tools import Patches
from limner.models.embedder.features import PATCH_LAYERS

PARTS = ("opening", "iris", "pupil", "lashes")
GRID = 14
"""Patches along each side of the picture."""
PIXELS = 112
"""The side of the picture that sharpens the masks. They come out at half of it."""
TOKEN_WIDTH = 768 * len(PATCH_LAYERS)
WIDTH = 64


def joined(patches: Patches) -> torch.Tensor:
    """(patches, TOKEN_WIDTH): the layers' tokens side by side."""
    return torch.from_numpy(patches).transpose(0, 1).flatten(1).float()


def pixels_of(image: Image.Image) -> torch.Tensor:
    small = np.asarray(image.convert("RGB").resize((PIXELS, PIXELS), Image.Resampling.BOX), np.float32)
    return torch.from_numpy(small / 127.5 - 1).permute(2, 0, 1)


class PartFinder(nn.Module):
    """Patch tokens say what lies where, and the pixels place its edges."""

    def __init__(self, token_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(token_width, WIDTH)
        self.context = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=gap, dilation=gap) for gap in (1, 2, 1))
        self.enlarge = nn.Conv2d(WIDTH, 12 * 16, 1)
        self.edges = nn.Conv2d(3, 12, 4, stride=2, padding=1)
        self.refine = nn.ModuleList([nn.Conv2d(24, 16, 3, padding=1), nn.Conv2d(16, 16, 3, padding=1)])
        self.coarse = nn.Conv2d(WIDTH, len(PARTS), 1)
        self.fine = nn.Conv2d(16, len(PARTS), 1)

    def forward(self, tokens: torch.Tensor, pixels: torch.Tensor) -> torch.Tensor:
        """Logits (n, parts, 56, 56) from tokens (n, patches, width) and pixels (n, 3, 112, 112)."""
        x = self.project(tokens).unflatten(1, (GRID, GRID)).permute(0, 3, 1, 2)
        for layer in self.context:
            x = x + layer(functional.relu(x))
        detail = torch.cat([functional.pixel_shuffle(self.enlarge(x), 4), self.edges(pixels)], dim=1)
        detail = detail.contiguous(memory_format=torch.channels_last)
        for layer in self.refine:
            detail = layer(functional.relu(detail))
        coarse = functional.interpolate(self.coarse(x), scale_factor=4, mode="bilinear")
        logits: torch.Tensor = coarse + self.fine(functional.relu(detail))
        return logits
