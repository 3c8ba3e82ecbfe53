"""Figures on examples that the model was not fitted on."""

from collections.abc import Sequence

import numpy as np
import torch
from heads import Heads

from examples import Example
from limner.tasks.eye.finder.model import HEADS, EyeModel
from limner.tasks.eye.finder.network import PARTS, joined, pixels_of

FOLDS = 5


@torch.inference_mode()
def masks(model: EyeModel, examples: Sequence[Example]) -> None:
    found = torch.cat([model.finder(joined(e.tokens)[None], pixels_of(e.image)[None]) > 0 for e in examples]).numpy()
    true = np.stack([example.masks > 127 for example in examples])
    overlap = (found & true).sum(axis=(0, 2, 3)) / (found | true).sum(axis=(0, 2, 3))
    figures = ", ".join(f"{part} {value:.2f}" for part, value in zip(PARTS, overlap, strict=True))
    print(f"intersection over union on {len(examples)} held-out generated pictures: {figures}")


def held_out(fitted: Heads, features: torch.Tensor, head: str) -> np.ndarray:
    """Each rendered example's probabilities, from a head that saw nothing of its source."""
    sources = sorted({example.source for example in fitted.examples if example.masks is None})
    chances = np.zeros((len(features), len(HEADS[head])))
    for fold in range(FOLDS):
        left_out = frozenset(sources[fold::FOLDS])
        rows = [i for i, example in enumerate(fitted.examples) if example.source in left_out]
        chances[rows] = fitted.fit(head, left_out)(features[rows]).softmax(1).numpy()
    return chances


def heads(fitted: Heads, features: torch.Tensor) -> None:
    chances = {head: held_out(fitted, features, head) for head in HEADS}
    groups: dict[str, list[int]] = {}
    for i, example in enumerate(fitted.examples):
        if example.masks is None:
            is_clip_art = example.source.startswith(("lazy/", "crude/"))
            groups.setdefault("clip art" if is_clip_art else example.kind, []).append(i)
    print(f"{'held out by source':30} pictures  sources  mean craft  turn right  style right")
    for kind, rows in groups.items():
        right = []
        for head in ("turn", "style"):
            pairs = [(HEADS[head][chances[head][i].argmax()], getattr(fitted.examples[i], head)) for i in rows]
            hits = [seen == label for seen, label in pairs if label]
            right.append(f"{np.mean(hits):.0%}" if hits else "")
        sources, craft = len({fitted.examples[i].source for i in rows}), chances["craft"][rows, 1].mean()
        print(f"{kind:30} {len(rows):8} {sources:8} {craft:11.2f} {right[0]:>11} {right[1]:>12}")
