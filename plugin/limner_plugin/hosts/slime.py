"""slime's hooks. `reward` is enough to train; the other two add full exclusion of unscored samples, and logs."""

import asyncio
import logging
import sys
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from limner import Sample, Score
from limner.core.scorer import wait
from limner_plugin.hosts._link import encoded, sample_of, scorer_for
from limner_plugin.hosts._logs import figures, health, means
from limner_plugin.hosts._peers import Group, Peers
from limner_plugin.hosts._text import without_end_tokens
from limner_plugin.server.monitored import ReportingScorer

__all__ = ["log_rollout", "post_process", "reward"]

logger = logging.getLogger("limner")

_OPEN_GROUPS = 4096
"""An aborted group never becomes whole, so the oldest are forgotten."""


async def reward(args: Any, sample: Any, **_: Any) -> Any:
    """For `--custom-rm-path`: the reward of a sample, or the rewards of a list of them.

    Leaves the score in `sample.metadata["limner"]`, and the picture in `sample.metadata["image"]` as PNG bytes.
    Tasks that judge a screenshot take it from `sample.metadata["screenshot"]`.
    """
    batch = sample if isinstance(sample, list) else [sample]
    scorer = _scorer(args)
    # A screenshot may need encoding, and this loop also drives generation.
    ours = await asyncio.to_thread(lambda: [_translated(each) for each in batch])
    scores = await scorer.score(ours, pictures=True)
    for theirs, mine, score in zip(batch, ours, scores, strict=True):
        theirs.metadata = theirs.metadata or {}
        logs = figures(scorer.overview, mine, score)
        theirs.metadata["limner"] = score.model_dump(exclude={"png"}) | {"logs": logs}
        if score.png:
            theirs.metadata["image"] = score.png
    groups = [_ledger.enter(args, *each) for each in zip(batch, ours, scores, strict=True)]
    values = [
        _shaped(args, group.mean() if score.reward is None else score.reward, score.status)
        for score, group in zip(scores, groups, strict=True)
    ]
    return values if isinstance(sample, list) else values[0]


def post_process(args: Any, samples: list[Any]) -> tuple[list[float], list[float]]:
    """For `--custom-reward-post-process-path`: slime's normalisation, without the unscored samples."""
    raw = [sample.get_reward_value(args) for sample in samples]
    scaled = args.advantage_estimator in ("grpo", "gspo", "cispo")
    if not (args.rewards_normalization and (scaled or args.advantage_estimator == "reinforce_plus_plus_baseline")):
        return raw, raw
    groups = defaultdict(list)
    for index, sample in enumerate(samples):
        if _record(sample).get("status") != "unscored":
            key = index // args.n_samples_per_prompt if sample.group_index is None else sample.group_index
            groups[key].append(index)
    normalised = [0.0] * len(samples)
    for members in groups.values():
        values = [raw[index] for index in members]
        mean = fmean(values)
        scale = stdev(values) + 1e-6 if scaled and args.grpo_std_normalization and len(values) > 1 else 1
        for index in members:
            normalised[index] = (raw[index] - mean) / scale
    return raw, normalised


def log_rollout(
    rollout_id: int, args: Any, samples: list[Any], extra_metrics: dict[str, Any] | None, rollout_time: float
) -> bool:
    """For `--custom-rollout-log-function-path`: adds term means and health to slime's own logs."""
    if rows := [record["logs"] for record in map(_record, samples) if record]:
        scorer = _scorer(args)
        wait(scorer.end_step())
        metrics = {f"rollout/limner/{name}": value for name, value in (means(rows) | health(scorer.overview)).items()}
        if extra_metrics is None:
            logger.info("rollout %d: %s", rollout_id, metrics)
        else:
            extra_metrics.update(metrics)
    return False


@dataclass
class _OpenGroup:
    group: Group
    seen: int = 0
    unscored: list[Any] = field(default_factory=list)


class _Ledger:
    """Keeps each unscored sample's reward at its group's mean.

    slime reads rewards only once a group is whole, so an earlier sample's is corrected as later ones are scored.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._peers = Peers()
        self._open: dict[tuple[str | None, int], _OpenGroup] = {}

    def enter(self, args: Any, theirs: Any, mine: Sample, score: Score) -> Group:
        key = (mine.group, hash(mine.prompt))
        with self._lock:
            held = self._open.pop(key, None) or _OpenGroup(self._peers.new_group())
            held.seen += 1
            self._peers.record(held.group, score.reward)
            if score.reward is None:
                theirs.remove_sample = True
                held.unscored.append(theirs)
            for sample in held.unscored:
                sample.reward = _shaped(args, held.group.mean(), "unscored")
            if held.seen < getattr(args, "n_samples_per_prompt", 1):
                self._open[key] = held
            if len(self._open) > _OPEN_GROUPS:
                del self._open[next(iter(self._open))]
            return held.group


_ledger = _Ledger()


def _scorer(args: Any) -> ReportingScorer:
    """The keys `limner_config`, `limner_run` and `limner_url` of `--custom-config-path` outrank the environment."""
    return scorer_for(*(getattr(args, f"limner_{name}", None) for name in ("config", "run", "url")))


def _record(sample: Any) -> dict[str, Any]:
    return (sample.metadata or {}).get("limner") or {}


def _shaped(args: Any, value: float, status: str) -> float | dict[str, Any]:
    keys = [key for name in ("reward_key", "eval_reward_key") if (key := getattr(args, name, None))]
    return {"status": status, **dict.fromkeys(keys, value)} if getattr(args, "reward_key", None) else value


def _translated(sample: Any) -> Sample:
    # slime tells hooks the step but not rewards, so it is read where slime keeps it for them.
    step = getattr(sys.modules.get("slime.rollout.sample_hooks"), "_current_rollout_id", None)
    fields = {
        "completion": without_end_tokens(sample.response or ""),
        "prompt": sample.prompt,
        "label": sample.label,
        "name": "" if sample.index is None else f"sample {sample.index}",
        "step": step,
        "group": None if sample.group_index is None else str(sample.group_index),
        "truncated": sample.status.value == "truncated",
        "image": encoded((sample.metadata or {}).get("screenshot")),
    }
    return sample_of(fields)
