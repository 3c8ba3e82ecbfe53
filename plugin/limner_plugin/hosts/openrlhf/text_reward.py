"""OpenRLHF's `--reward.remote_url`, as a file and as a URL. Both get decoded text, one sample at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from limner import InputError, Sample, Score
from limner.core import printable
from limner.core.errors import describe
from limner.core.scorer import wait
from limner_plugin.hosts.groups import GroupTracker
from limner_plugin.hosts.openrlhf.logs import SampleLogs
from limner_plugin.hosts.openrlhf.query import reply_in
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.scorers import running_scorer
from limner_plugin.monitored import ReportingScorer

logger = logging.getLogger("limner")


class RunStopped(BaseException):
    """Carries a failure past OpenRLHF, which hides every `Exception` of a reward function and crashes elsewhere."""


def samples_of(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object]) -> list[Sample]:
    if not len(queries) == len(prompts) == len(labels):
        raise InputError(f"got {len(queries)} queries, {len(prompts)} prompts and {len(labels)} labels")
    return [
        sample_of({"completion": reply_in(query, prompt), "prompt": prompt, "label": label})
        for query, prompt, label in zip(queries, prompts, labels, strict=True)
    ]


class Replies:
    """Answers the host. It names no groups, so samples with one prompt and label that come close together are one."""

    def __init__(self, scorer: ReportingScorer) -> None:
        self._scorer = scorer
        self._groups = GroupTracker.for_unnamed_groups()
        self._logs = SampleLogs()

    async def to(self, samples: Sequence[Sample], scoring: Sequence[Awaitable[Score]]) -> dict[str, Any]:
        results = await asyncio.gather(*(self._one(*pair) for pair in zip(samples, scoring, strict=True)))
        # The host wraps each value in a list, so a list of one would gain a dimension.
        shaped: Callable[[list[float]], object] = (lambda values: values[0]) if len(results) == 1 else list
        rewards = shaped([reward for reward, _ in results])
        logs = {name: shaped([row[name] for _, row in results]) for name in results[0][1]} if results else {}
        return {"rewards": rewards, "scores": rewards, "extra_logs": logs}

    async def _one(self, sample: Sample, scoring: Awaitable[Score]) -> tuple[float, dict[str, float]]:
        with self._groups.member(hash((sample.prompt, repr(sample.label)))) as group:
            score = await scoring
            self._groups.record(group, score)
        reward = await self._groups.reward(group, score, self._scorer)
        # Waiting for the rest of a group that has no name would hold up every step.
        return reward, self._logs.of(self._scorer.overview, sample, score, [(sample, score)])


_replies: dict[ReportingScorer, Replies] = {}


def reward_func(queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object]) -> dict[str, Any]:
    """Rewards and logs for OpenRLHF. Any failure stops the run."""
    try:
        scorer = running_scorer()
        return wait(_reply(scorer, samples_of(queries, prompts, labels)))
    except Exception as error:
        cause = f"Limner stopped the run: {printable(describe(error))}"
        logger.error(cause)
        raise RunStopped(cause) from error


async def _reply(scorer: ReportingScorer, samples: list[Sample]) -> dict[str, Any]:
    async def score(sample: Sample) -> Score:
        return (await scorer.score([sample]))[0]

    if scorer not in _replies:
        _replies[scorer] = Replies(scorer)
    return await _replies[scorer].to(samples, [score(sample) for sample in samples])
