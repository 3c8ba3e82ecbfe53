"""Trying the reward before a launch: that it works, and how fast it is."""

import os
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from limner import Config, Pipeline, Sample, Score, Scorer, SetupError
from limner.core.scorer import wait
from limner.scoring.examples import known_sample
from limner_plugin.client import Client
from limner_plugin.training.processes import in_own_process

MOST_TIMED_SAMPLES = 32


@dataclass(frozen=True)
class RewardTrial:
    scores: dict[str, Score]
    """A known reply's score, by task."""
    samples_per_second: float


def try_reward(config: Config, labels: dict[str, dict[str, Any]], url: str | None, batch: int) -> RewardTrial:
    """Score one known reply for each task, with a real render if it draws, then time a few more. Raises SetupError."""
    samples = [known_sample(config, label) for label in labels.values()]
    count = min(batch, MOST_TIMED_SAMPLES, 2 * (config.render.workers or os.cpu_count() or 1))
    scoring = partial(_score, Client(url) if url else Pipeline(config), samples, count)
    scores, rate = in_own_process(scoring, "the reward check crashed; `limner doctor` tests each part")
    for (name, label), score in zip(labels.items(), scores, strict=True):
        if score.status == "unscored" or (config.build(name)[0].medium_for(label) and not score.png):
            raise SetupError(f"the reward check failed on task {name}: {score.reason}")
    return RewardTrial(dict(zip(labels, scores, strict=True)), rate)


def _score(scorer: Scorer, samples: list[Sample], count: int) -> tuple[list[Score], float]:
    with scorer:
        wait(scorer.start())
        scores = scorer.score_sync(samples, pictures=True)
        if any(score.status == "unscored" for score in scores):
            return scores, 0
        # The copies differ in their trailing spaces, since a server scores identical samples only once.
        timed = [samples[index % len(samples)] for index in range(count)]
        timed = [each.model_copy(update={"completion": each.completion + " " * n}) for n, each in enumerate(timed, 1)]
        began = time.perf_counter()
        scorer.score_sync(timed)
        return scores, count / (time.perf_counter() - began)
