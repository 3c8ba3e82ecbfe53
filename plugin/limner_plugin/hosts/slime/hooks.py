"""The functions that slime calls: the reward, its normalisation, and the log of a rollout."""

import asyncio
import logging
import sys
import threading
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, stdev
from typing import Any

from limner import Sample, Score
from limner.core.scorer import wait
from limner_plugin.hosts.answers import without_end_tokens, without_placeholders
from limner_plugin.hosts.groups import Group, GroupTracker
from limner_plugin.hosts.metrics import health_metrics, means, sample_metrics
from limner_plugin.hosts.rollout import unpack_turn
from limner_plugin.hosts.samples import sample_of, screenshot_bytes
from limner_plugin.hosts.scorers import running_scorer
from limner_plugin.hosts.trackers import TensorBoardTracker, Tracker, WandbTracker, failures_logged, show_step
from limner_plugin.monitored import ReportingScorer

logger = logging.getLogger("limner")

LAST_TURN = "limner_last_turn"
"""In a sample's metadata, if its response is a whole episode."""
ENGINE_MARGIN = 8
"""Tokens of SGLang's context that an episode leaves unused, since it refuses a request that would fill it."""
_LAUNCH = uuid.uuid4().hex
"""slime calls these hooks in one process, which lives as long as the trainer."""
_OPEN_GROUPS = 4096
"""An aborted group never becomes whole, so the oldest are forgotten."""


async def reward(args: Any, sample: Any, **_: Any) -> Any:
    """For `--custom-rm-path`: the reward of a sample, or the rewards of a list of them.

    Leaves the score in `sample.metadata["limner"]`, and the picture in `sample.metadata["image"]` as PNG bytes.
    Tasks that judge a screenshot take it from `sample.metadata["screenshot"]`.
    """
    batch = sample if isinstance(sample, list) else [sample]
    scorer = scorer_of(args)
    if getattr(args, "multimodal_keys", None):
        for each in batch:
            _drop_placeholders(args, each)
    # A screenshot may need encoding, and this loop also drives generation.
    own_samples = await asyncio.to_thread(lambda: [_sample_from(args, each) for each in batch])
    scores = await scorer.score(own_samples, pictures=True)
    for host_sample, own, score in zip(batch, own_samples, scores, strict=True):
        host_sample.metadata = host_sample.metadata or {}
        logs = sample_metrics(scorer.overview, own, score)
        host_sample.metadata["limner"] = score.model_dump(exclude={"png"}) | {"logs": logs}
        if score.png:
            host_sample.metadata["image"] = score.png
    groups = [_stand_ins.enter(args, *each) for each in zip(batch, own_samples, scores, strict=True)]
    values = [
        _in_reward_format(args, group.mean() if score.reward is None else score.reward, score.status)
        for score, group in zip(scores, groups, strict=True)
    ]
    return values if isinstance(sample, list) else values[0]


def post_process(args: Any, samples: list[Any]) -> tuple[list[float], list[float]]:
    """For `--custom-reward-post-process-path`: the group stage, then slime's normalisation of the scored samples."""
    raw = [sample.get_reward_value(args) for sample in samples]
    groups = defaultdict(list)
    for index, sample in enumerate(samples):
        if _stored_score(sample).get("status") != "unscored":
            key = index // args.n_samples_per_prompt if sample.group_index is None else sample.group_index
            groups[key].append(index)
    for members in groups.values():
        compared = [index for index in members if _stored_score(samples[index]).get("receipt")]
        scores = [Score.model_validate(_stored_score(samples[index])) for index in compared]
        for index, score in zip(compared, wait(scorer_of(args).vary(scores)) if scores else (), strict=True):
            raw[index] = score.reward
    scaled = args.advantage_estimator in ("grpo", "gspo", "cispo")
    if not (args.rewards_normalization and (scaled or args.advantage_estimator == "reinforce_plus_plus_baseline")):
        return raw, raw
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
    scored = [sample for sample in samples if _stored_score(sample)]
    if not scored:
        return False
    scorer = scorer_of(args)
    wait(scorer.end_step())
    values = means(_stored_score(sample)["logs"] for sample in scored) | health_metrics(scorer.overview)
    metrics = {f"rollout/limner/{name}": value for name, value in values.items()}
    if extra_metrics is None:
        logger.info("rollout %d: %s", rollout_id, metrics)
    else:
        extra_metrics.update(metrics)
    if getattr(args, "use_wandb", False) or getattr(args, "use_tensorboard", False):
        with failures_logged():
            pairs = [(_sample_from(args, sample), _score_with_picture(sample)) for sample in scored]
            show_step(partial(_trackers, args), _logged_step(args, rollout_id), pairs, scorer.overview.alarms)
    return False


async def generate_to_the_limit(args: Any, sample: Any, sampling_params: dict[str, Any]) -> Any:
    """For `--custom-generate-function-path`, in a smoke test."""
    from slime.rollout.sglang_rollout import generate

    return await generate(args, sample, sampling_params | {"ignore_eos": True})


def _drop_placeholders(args: Any, sample: Any) -> None:
    """An episode's response holds real pictures, and was checked turn by turn."""
    if sample.response_length and LAST_TURN not in (sample.metadata or {}):
        from slime.rollout.sglang_rollout import GenerateState

        state, start = GenerateState(args), len(sample.tokens) - sample.response_length
        sample.tokens[start:] = without_placeholders(sample.tokens[start:], state.processor or state.tokenizer)


def _trackers(args: Any) -> list[Tracker]:
    """The ones that slime has open in this process."""
    trackers: list[Tracker] = []
    if getattr(args, "use_wandb", False) and (run := getattr(sys.modules.get("wandb"), "run", None)):
        trackers.append(WandbTracker(run, "rollout/step", "rollout/limner"))
    if getattr(args, "use_tensorboard", False):
        with failures_logged():
            from slime.observability.tensorboard_utils import _TensorboardAdapter

            trackers.append(TensorBoardTracker(_TensorboardAdapter(args)._writer, "rollout/limner"))
    return trackers


def _logged_step(args: Any, rollout_id: int) -> int:
    """Where slime puts this rollout on its charts."""
    if not getattr(args, "wandb_always_use_train_step", False):
        return rollout_id
    return int(rollout_id * args.rollout_batch_size * args.n_samples_per_prompt // args.global_batch_size)


def _score_with_picture(sample: Any) -> Score:
    return Score.model_validate({**_stored_score(sample), "png": sample.metadata.get("image")})


@dataclass
class _OpenGroup:
    group: Group
    seen: int = 0
    unscored: list[Any] = field(default_factory=list)


class _StandIns:
    """Keeps each unscored sample's reward at its group's mean.

    slime reads rewards only once a group is whole, so an earlier sample's is corrected as later ones are scored.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._groups = GroupTracker()
        self._open: dict[tuple[str | None, int], _OpenGroup] = {}

    def enter(self, args: Any, host_sample: Any, own: Sample, score: Score) -> Group:
        key = (own.group, hash(own.prompt))
        with self._lock:
            state = self._open.pop(key, None) or _OpenGroup(self._groups.new_group())
            state.seen += 1
            self._groups.record(state.group, score)
            if score.reward is None:
                host_sample.remove_sample = True
                state.unscored.append(host_sample)
            for sample in state.unscored:
                sample.reward = _in_reward_format(args, state.group.mean(), "unscored")
            size = "n_samples_per_eval_prompt" if own.purpose == "eval" else "n_samples_per_prompt"
            if state.seen < getattr(args, size, 1):
                self._open[key] = state
            if len(self._open) > _OPEN_GROUPS:
                del self._open[next(iter(self._open))]
            return state.group


_stand_ins = _StandIns()


def scorer_of(args: Any) -> ReportingScorer:
    """The keys `limner_config`, `limner_run` and `limner_url` of `--custom-config-path` outrank the environment."""
    return running_scorer(*(getattr(args, f"limner_{name}", None) for name in ("config", "run", "url")))


def _stored_score(sample: Any) -> dict[str, Any]:
    return (sample.metadata or {}).get("limner") or {}


def _in_reward_format(args: Any, value: float, status: str) -> float | dict[str, Any]:
    keys = [key for name in ("reward_key", "eval_reward_key") if (key := getattr(args, name, None))]
    return {"status": status, **dict.fromkeys(keys, value)} if getattr(args, "reward_key", None) else value


def _sample_from(args: Any, sample: Any) -> Sample:
    # slime tells hooks the step but not rewards, so it is read where slime keeps it for them.
    step = getattr(sys.modules.get("slime.rollout.sample_hooks"), "_current_rollout_id", None)
    # It numbers the groups of every training sample, and of no evaluation sample.
    evaluating = sample.group_index is None and getattr(args, "eval_interval", None) is not None
    fields = {
        "purpose": "eval" if evaluating else "train",
        "completion": without_end_tokens(sample.response or ""),
        "prompt": sample.prompt,
        "label": sample.label,
        "name": "" if sample.index is None else f"sample {sample.index}",
        "step": step,
        "group": None if sample.group_index is None else str(sample.group_index),
        "truncated": sample.status.value == "truncated",
        "image": screenshot_bytes((sample.metadata or {}).get("screenshot")),
        "prompt_images": (sample.metadata or {}).get("prompt_images") or [],
    }
    if last_turn := (sample.metadata or {}).get(LAST_TURN):
        fields |= unpack_turn(last_turn)
    return sample_of(fields, _LAUNCH)
