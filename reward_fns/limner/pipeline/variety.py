"""The group stage: a good sample earns less when it repeats the others of its prompt."""

from collections.abc import Sequence

import numpy as np

from limner.config.sections import VarietyOptions
from limner.core import Score
from limner.pipeline.formula import quantise
from limner.runs.log import decoded_vector

GOOD_SHARE = 0.8
"""A sample is good if it earns this share of what the group's best earns above the floor."""


def varied(group: Sequence[Score], options: VarietyOptions) -> list[Score]:
    """Only what a sample earns above the line of `GOOD_SHARE` is at stake, so no bad sample can overtake it."""
    rewards = {index: score.reward or 0.0 for index, score in enumerate(group) if score.receipt}
    if len(rewards) < 2:
        return list(group)
    floor = min(group[index].floor or 0.0 for index in rewards)
    line = quantise(floor + GOOD_SHARE * (max(rewards.values()) - floor))
    result = list(group)
    for (index, own), repetition in zip(rewards.items(), _repetitions(group, options), strict=True):
        paid = own
        if own > line:
            above = (own - line) * (1 - options.weight * repetition)
            paid = max(quantise(line + above), line + 1 / 1024)
        result[index] = group[index].model_copy(update={"reward": paid, "before_variety": own})
    return result


def _repetitions(group: Sequence[Score], options: VarietyOptions) -> list[float]:
    """For each score with a receipt, the share of the others that look the same, counted by degrees."""
    vectors = np.stack([decoded_vector(score.receipt.embedding) for score in group if score.receipt])
    likeness = np.clip((vectors @ vectors.T - options.alike_from) / (1 - options.alike_from), 0, 1)
    np.fill_diagonal(likeness, 0)
    shares: list[float] = (likeness.sum(axis=1) / (len(vectors) - 1)).tolist()
    return shares
