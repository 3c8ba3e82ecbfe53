"""How much the pictures depend on each field of their labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limner.runs.appearance import GroupLook

GROUPS = 64
"""So many of the latest groups are compared."""
MIN_GROUPS = 32
MAX_VALUES = 12
"""A field with more values than this among those groups is free text."""


class Dependence(NamedTuple):
    share: float
    """Of the variation between groups that no other field explains, what this one does, less what chance would."""
    errors: float
    """How many standard errors that is above chance."""


def dependence_on_fields(groups: Sequence[GroupLook]) -> dict[str, Dependence]:
    """An analysis of variance of the groups' vectors, with every field in the model."""
    groups = [group for group in groups if group.vector.shape == groups[-1].vector.shape][-GROUPS:]
    if len(groups) < MIN_GROUPS:
        return {}
    columns = {}
    for name in {name for group in groups for name in group.fields}:
        values = [group.fields.get(name, "") for group in groups]
        if 1 < len(counts := Counter(values)) <= MAX_VALUES:
            columns[name] = np.array(values)[:, None] == np.array(list(counts))
    if not columns:
        return {}
    vectors = np.array([group.vector for group in groups], np.float64)
    products = vectors @ vectors.T

    def unexplained(without: str | None) -> NDArray[np.float64]:
        """The projection that removes what the other fields explain."""
        design = np.hstack([np.ones((len(groups), 1)), *(one for name, one in columns.items() if name != without)])
        projection: NDArray[np.float64] = np.eye(len(groups)) - design @ np.linalg.pinv(design, 1e-9)
        return projection

    rest = unexplained(None)
    residual, freedom = rest @ products @ rest, round(rest.trace())
    if freedom < MIN_GROUPS // 2:
        return {}
    noise = max(residual.trace() / freedom, 1e-9)
    dimensions = max(1.0, residual.trace() ** 2 / max((residual**2).sum(), 1e-18))
    found = {}
    for name in columns:
        others = unexplained(name)
        total, own_freedom = float((others * products).sum()), round(others.trace()) - freedom
        if own_freedom:  # Otherwise another field says the same.
            excess = total - noise * (freedom + own_freedom)
            found[name] = Dependence(excess / max(total, 1e-9), excess / noise / (2 * own_freedom / dimensions) ** 0.5)
    return found
