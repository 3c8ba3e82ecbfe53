"""Training the part finder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from examples import Example
from limner.tasks.eye.finder.network import PartFinder, joined, pixels_of

COMPONENTS = 320
BATCH = 8


@dataclass
class Basis:
    """The tokens' main directions. Training in them is quicker, and they fold into the first layer afterwards."""

    mean: torch.Tensor
    matrix: torch.Tensor

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Basis":
        tokens = torch.cat([joined(example.tokens)[i % 7 :: 7] for i, example in enumerate(examples[:1000])])
        variances, directions = torch.linalg.eigh(torch.cov(tokens.T))
        matrix = directions[:, -COMPONENTS:] / variances[-COMPONENTS:] ** 0.35
        return cls(tokens.mean(0), matrix / ((tokens - tokens.mean(0)) @ matrix).std())

    def reduce(self, example: Example) -> torch.Tensor:
        return ((joined(example.tokens) - self.mean) @ self.matrix).half()

    @torch.no_grad()
    def fold(self, trained: PartFinder) -> PartFinder:
        weight = trained.project.weight @ self.matrix.T
        first = {"project.weight": weight, "project.bias": trained.project.bias - weight @ self.mean}
        finder = PartFinder(len(self.mean))
        finder.load_state_dict(trained.state_dict() | first)
        return finder.eval()


def train(examples: Sequence[Example], epochs: int) -> PartFinder:
    torch.manual_seed(0)
    basis = Basis.of(examples)
    tokens = torch.stack([basis.reduce(example) for example in examples])
    pixels = torch.stack([pixels_of(example.image).half() for example in examples])
    masks = torch.from_numpy(np.stack([example.masks for example in examples]))
    finder = PartFinder(COMPONENTS).to(memory_format=torch.channels_last)
    for layer in (finder.coarse, finder.fine):
        torch.nn.init.constant_(layer.bias, -1.5)
    optimiser = torch.optim.AdamW(finder.parameters(), weight_decay=0.08, fused=True)
    steps = epochs * (len(examples) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.12)
    for epoch in range(epochs):
        losses = []
        for batch in torch.randperm(len(examples))[: steps // epochs * BATCH].view(-1, BATCH):
            kept = (torch.rand(BATCH, 1, COMPONENTS) > 0.12) / 0.88
            recoloured = pixels[batch][:, torch.randperm(3)].float() * (0.5 + 0.7 * torch.rand(BATCH, 1, 1, 1))
            logits, wanted = finder(tokens[batch].float() * kept, recoloured), masks[batch] / 255
            chances = logits.sigmoid()
            dice = (2 * (chances * wanted).sum((2, 3)) + 4) / ((chances**2 + wanted**2).sum((2, 3)) + 4)
            loss = 4 * functional.binary_cross_entropy_with_logits(logits, wanted) + (1 - dice).mean()
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(finder.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"finder: epoch {epoch + 1} of {epochs}, loss {np.mean(losses):.3f}", flush=True)
    return basis.fold(finder)
