"""Scoring one of verl's samples, for the plain reward function and for the reward manager."""

import logging
from collections.abc import Hashable, Mapping
from typing import Any

from limner import LimnerError, OutageError, SetupError
from limner.core import printable
from limner_plugin.hosts.groups import GroupTracker
from limner_plugin.hosts.metrics import fixed_metrics
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.scorers import running_scorer
from limner_plugin.monitored import ReportingScorer

logger = logging.getLogger("limner")

STOPPED = "Limner stopped the run"
_EVALUATION_SPLITS = ("eval", "test", "val", "validation")


class VerlScorer:
    """Gives each sample a number, and fails for good after an outage.

    verl logs a reward's exception and trains on the other samples. It stops only when a whole step has failed, so a
    reward that recovered now and then would keep a spoilt run going.
    """

    def __init__(self, scorer: ReportingScorer, groups: GroupTracker) -> None:
        self._scorer = scorer
        self._groups = groups
        self._outage: LimnerError | None = None

    async def score(
        self, fields: Mapping[str, Any], group_key: Hashable, group_size: int = 0, launch: str | None = None
    ) -> tuple[float, dict[str, float | None]]:
        """The reward, and metrics with the same names for every sample. `group_size` is 0 if it is unknown."""
        try:
            with self._groups.member(group_key) as group:
                if self._outage:
                    raise type(self._outage)(str(self._outage))
                sample = sample_of(fields, launch)
                (score,) = await self._scorer.score([sample])
                self._groups.record(group, score)
        except LimnerError as error:
            if not self._outage:
                logger.error("%s: %s", STOPPED, printable(error))
                self._outage = error if isinstance(error, OutageError | SetupError) else None
            raise
        reward = await self._groups.reward(group, score, self._scorer, group_size)
        return reward, fixed_metrics(self._scorer.overview, sample, score)


def fields_from(extra_info: Mapping[str, Any] | None) -> dict[str, Any]:
    """verl does not tell a reward that it is validating, or where the images are, so the row has to."""
    row = extra_info or {}
    purpose = "eval" if row.get("split") in _EVALUATION_SPLITS else "train"
    return {"purpose": purpose, "prompt_images": row.get("prompt_images") or []}


_scorers: dict[ReportingScorer, VerlScorer] = {}


async def compute_score(
    data_source: str | None = None,
    solution_str: str = "",
    ground_truth: object = None,
    extra_info: Mapping[str, Any] | None = None,
    *,
    config: str | None = None,
    run: str | None = None,
    url: str | None = None,
    **_: Any,
) -> dict[str, float | None]:
    """For `reward.custom_reward_function`. `ground_truth` is the label, and the keywords are its `reward_kwargs`."""
    scorer = running_scorer(config, run, url)
    if scorer not in _scorers:
        _scorers[scorer] = VerlScorer(scorer, GroupTracker.for_unnamed_groups())
    row = extra_info or {}
    fields = {"completion": solution_str, "prompt": row.get("prompt"), "label": ground_truth, **fields_from(row)}
    reward, metrics = await _scorers[scorer].score(fields, (row.get("split"), row.get("index"), repr(ground_truth)))
    return {"score": reward, **metrics}
