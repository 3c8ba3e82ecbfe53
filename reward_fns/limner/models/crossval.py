"""How well a taste probe predicts ratings that it was not fitted on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr

from limner.core.errors import InputError
from limner.models.probe import RATINGS, Probe

NEAR_DUPLICATE = 0.97
"""The cosine from which two pictures count as the same one."""
FOLDS = 10
RESAMPLES = 300


@dataclass(frozen=True)
class Validation:
    pair_accuracy: float
    """The share of differently rated pairs that are put in the right order. Chance is 0.5."""
    rank_correlation: float
    """Spearman's, between prediction and rating. Chance is 0."""
    interval: tuple[float, float]
    """90% limits of the pair accuracy, from resampling whole groups."""
    groups: int


def near_duplicates(embeddings: NDArray[np.float32]) -> NDArray[np.int64]:
    """A group number for each picture, shared by all that a chain of near-duplicates links."""
    groups: NDArray[np.int64] = connected_components(csr_array(embeddings @ embeddings.T >= NEAR_DUPLICATE))[1]
    return groups


def cross_validate(
    embeddings: NDArray[np.float32], ratings: Sequence[str], groups: Sequence[Hashable] | None = None
) -> Validation:
    """Predict each fold from the others. A group stays in one fold; without `groups`, near-duplicates do.

    Raises InputError if the ratings are too few or too alike to hold any out.
    """
    levels = np.array([RATINGS[rating] for rating in ratings])
    names: dict[Hashable, int] = {}
    numbers = np.array(
        near_duplicates(embeddings) if groups is None else [names.setdefault(group, len(names)) for group in groups]
    )
    count = int(numbers.max()) + 1
    random = np.random.default_rng(0)
    # Dealing the groups out in order of their mean rating gives each fold a like mix. An uneven mix would move each
    # fold's baseline against its own ratings, and make a useless probe look worse than chance.
    means = np.bincount(numbers, levels) / np.bincount(numbers)
    folds = (np.argsort(np.lexsort((random.random(count), means))) % FOLDS)[numbers]
    predicted = np.empty(len(levels))
    for fold in np.unique(folds):
        rest = np.flatnonzero(folds != fold)
        if len(set(levels[rest])) < 2:
            raise InputError("too few distinct pictures of each rating to hold any out")
        probe = Probe.fit(embeddings[rest], [ratings[index] for index in rest.tolist()], "held out")
        predicted[folds == fold] = [probe.value(embedding) for embedding in embeddings[folds == fold]]

    pairs = (levels[:, None] > levels).astype(np.float32)
    right = pairs * (np.sign(predicted[:, None] - predicted) + 1).astype(np.float32) / 2
    draws = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)[:, numbers].astype(np.float32)
    hits, totals = ((draws @ right) * draws).sum(1), ((draws @ pairs) * draws).sum(1)
    low, high = np.quantile(hits[totals > 0] / totals[totals > 0], [0.05, 0.95])
    correlation = spearmanr(predicted, levels).statistic if np.ptp(predicted) else 0.0
    return Validation(float(right.sum() / pairs.sum()), float(correlation), (float(low), float(high)), count)
