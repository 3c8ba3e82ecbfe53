"""Choosing the pictures whose ratings would teach the taste probe most."""

import numpy as np
from numpy.typing import NDArray

NOISE = 0.3
"""A rating's own variance, as a share of the variance that the embeddings can explain."""


def most_informative(candidates: NDArray[np.float32], rated: NDArray[np.float32], count: int) -> list[int]:
    """Rows of `candidates`, best first.

    The probe is a ridge regression, so its uncertainty depends on which pictures are rated and not on how. Each pick
    is the one that most lowers the uncertainty over all candidates. That favours kinds of picture that are common and
    unlike any rated or picked so far, and passes over both duplicates and one-off freaks.
    """
    if not len(candidates):
        return []
    centre = candidates.mean(0)
    pool, known = candidates - centre, rated - centre
    noise = NOISE * float((pool**2).sum(1).mean()) + 1e-6
    covariance = pool @ pool.T
    if len(known):
        shared = known @ pool.T
        covariance -= shared.T @ np.linalg.solve(known @ known.T + noise * np.eye(len(known), dtype=np.float32), shared)
    picks: list[int] = []
    for _ in range(min(count, len(pool))):
        variance = covariance.diagonal() + noise
        gain = np.einsum("ij,ij->i", covariance, covariance) / variance
        gain[picks] = -1
        picks.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[best], covariance[best] / variance[best])
    return picks
