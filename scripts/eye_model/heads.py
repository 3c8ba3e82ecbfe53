"""Fitting the linear heads."""

from collections import Counter
from collections.abc import Sequence

import torch

from examples import Example
from limner.tasks.eye.finder.model import HEADS
from limner.tasks.eye.finder.shape import REGIONS

COMPONENTS = 160
"""Of each region's mean token."""
PENALTY = {"craft": 3e-3, "turn": 1e-3, "style": 3e-3}
RENDERED_WEIGHT = 2.0
"""Rendered sketches are scarcer than generated eyes, and more like what a policy paints."""


def _target(example: Example, head: str) -> list[float] | None:
    label = getattr(example, head)
    if label is None:
        return None
    return [1 - label, label] if head == "craft" else [float(label == name) for name in HEADS[head]]


class Heads:
    """Logistic regressions in the features' main directions, which are found without the labels."""

    def __init__(self, examples: Sequence[Example], features: torch.Tensor) -> None:
        self.examples, self._mean = examples, features.mean(0)
        blocks = []
        torch.manual_seed(0)
        for region in (features - self._mean).chunk(len(REGIONS), dim=1):
            _, spread, directions = torch.svd_lowrank(region, COMPONENTS, niter=4)
            scaled = directions / spread**0.5
            blocks.append(scaled / (region @ scaled).std())
        self._basis = torch.block_diag(*blocks)
        self._x = (features - self._mean) @ self._basis / len(REGIONS) ** 0.5

    def fit(self, head: str, held_out: frozenset[str] = frozenset()) -> torch.nn.Linear:
        """A head on the original features, fitted without the sources in `held_out`."""
        known = [(i, e) for i, e in enumerate(self.examples) if _target(e, head) and e.source not in held_out]
        x, y = self._x[[i for i, _ in known]], torch.tensor([_target(e, head) for _, e in known])
        weights = torch.tensor([1.0 if e.masks is not None else RENDERED_WEIGHT for _, e in known])
        if head != "turn":  # No class is to be the likelier one beforehand.
            classes = y.argmax(1).tolist()
            counts = Counter(classes)
            weights *= torch.tensor([counts[number] ** -0.5 for number in classes])
        small = torch.nn.Linear(x.shape[1], y.shape[1])
        torch.nn.init.zeros_(small.weight)
        optimiser = torch.optim.LBFGS(small.parameters(), max_iter=60, history_size=10, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimiser.zero_grad()
            errors = torch.nn.functional.cross_entropy(small(x), y, reduction="none")
            value = errors @ weights / weights.sum() + PENALTY[head] * small.weight.square().sum()
            value.backward()
            return value

        optimiser.step(loss)
        weight = small.weight.detach() @ self._basis.T / len(REGIONS) ** 0.5
        full = torch.nn.Linear(*weight.T.shape)
        full.load_state_dict({"weight": weight, "bias": small.bias.detach() - weight @ self._mean})
        return full.requires_grad_(False)
