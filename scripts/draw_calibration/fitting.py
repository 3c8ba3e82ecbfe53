"""The probes and constants, from what the embedder saw."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from looking import Seen
from material import Family

from damage import KINDS
from limner.tasks.draw.calibration import Constants, Curve

UNDAMAGED = 0.97
"""A copy with a higher cosine to its original was not really damaged."""


def damage_steps(families: Sequence[Family], seen: Mapping[str, Seen], kinds: Sequence[str] = KINDS) -> np.ndarray:
    """From each damaged copy to its original."""
    pairs = [(f.original, copy) for f in families for copy in map(f.damaged.get, kinds) if copy in seen]
    vectors = [(seen[original].embedding, seen[copy].embedding) for original, copy in pairs]
    return np.array([original - copy for original, copy in vectors if original @ copy < UNDAMAGED])


def polish_probe(families: Sequence[Family], seen: Mapping[str, Seen], dressed: Mapping[str, Seen]) -> np.ndarray:
    """A ridge fit in which damage costs 1 or more, clutter a fifth, and another hue, subject or artist nothing."""

    def steps_from(field: str) -> np.ndarray:
        copies = ((f.original, getattr(f, field)) for f in families)
        return np.array([seen[original].embedding - seen[copy].embedding for original, copy in copies if copy in seen])

    originals = np.array([seen[family.original].embedding for family in families])
    damage = damage_steps(families, seen)
    artists = np.array([family.artwork.artist for family in families])
    styles = np.array([originals[artists == artist].mean(axis=0) for artist in np.unique(artists)])
    groups = [  # Rows, their target and their weight.
        (damage, 1.0, 0.5),
        (damage_steps([family for family in families if family.artwork.ground], seen), 1.0, 1.0),
        (damage_steps(families, seen, ["bare"]), 1.6, 1.0),
        (np.array([seen[source].embedding - each.embedding for source, each in dressed.items()]), 0.2, 1.5),
        (steps_from("cluttered"), 0.2, 0.7),
        (steps_from("recoloured"), 0.0, 2.0),
        (originals - originals.mean(axis=0), 0.0, 0.3),
        (styles - styles.mean(axis=0), 0.0, 20.0),
    ]
    rows = np.concatenate([weight * group for group, _, weight in groups]).astype(np.float64)
    targets = np.concatenate([np.full(len(group), weight * target) for group, target, weight in groups])
    moments = rows.T @ rows
    weights = np.linalg.solve(moments + np.trace(moments) / len(moments) * np.eye(len(moments)), rows.T @ targets)
    weights /= np.median(damage @ weights)
    return np.append(weights, -np.median(originals @ weights)).astype(np.float32)


def classifier(inputs: np.ndarray, truths: np.ndarray, penalty: float) -> np.ndarray:
    """Logistic regression, with the bias last."""
    x, y = torch.from_numpy(inputs).float(), torch.from_numpy(truths).float()
    probe = torch.zeros(x.shape[1] + 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([probe], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        errors = torch.nn.functional.binary_cross_entropy_with_logits(x @ probe[:-1] + probe[-1], y)
        total = errors + penalty * probe[:-1].square().sum()
        total.backward()
        return total.detach()

    optimiser.step(loss)
    return probe.detach().numpy()


def doodle_probe(doodles: Sequence[Seen], others: Sequence[Seen]) -> np.ndarray:
    inputs = np.array([each.doodle_inputs for each in (*doodles, *others)])
    return classifier(inputs, np.arange(len(inputs)) < len(doodles), 2e-5)


def writing_probe(examples: Sequence[Seen]) -> np.ndarray:
    inputs, truths = (
        np.concatenate(parts) for parts in zip(*((e.patches, e.is_written) for e in examples), strict=True)
    )
    return classifier(inputs, truths, 2e-3)


def constants(neighbours: int, usual_lead: float) -> Constants:
    """`usual_lead` is the median lead of a drawing's own name. Its multiples were chosen on the tuning inputs."""

    def curve(centre: float, width: float) -> Curve:
        return Curve(centre=round(centre * usual_lead, 4), width=round(width * usual_lead, 4))

    return Constants(
        neighbours=neighbours,
        match=curve(0.3, 0.2),
        clarity=curve(0.5, 0.12),
        polish=Curve(centre=-0.45, width=0.25),
        doodle_odds=(-1.5, 1.5),
        present=curve(0.05, 0.15),
        part_present=curve(-0.25, 0.13),
        number=curve(0.03, 0.05),
        repeated=curve(0.35, 0.07),
        reads=curve(0.2, 0.13),
        synonym=0.93,
        alike=round(0.2 * usual_lead, 4),
        twin_alike=round(usual_lead, 4),
        clear_margin=round(0.16 * usual_lead, 4),
        size_weight=round(0.24 * usual_lead, 4),
    )
