"""A reward function for TRL's `GRPOTrainer`."""

import hashlib
import json
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from limner import Config, Sample, Score
from limner.core import text_of
from limner.core.scorer import wait
from limner.core.text import messages_of
from limner.replies.answer import marks_thinking, opened_thought
from limner_plugin.hosts.answers import without_end_tokens
from limner_plugin.hosts.metrics import health_metrics, means, sample_metrics
from limner_plugin.hosts.samples import paths_of, sample_of, screenshot_bytes
from limner_plugin.hosts.scorers import running_scorer, scorer_for
from limner_plugin.hosts.trackers import TensorBoardTracker, Tracker, WandbTracker, show_step
from limner_plugin.monitored import ReportingScorer


class Reward:
    """Scores completions by the dataset's `label` column, or else its other columns. An unscored one has no advantage.

    Settings left out come from the environment. The metrics go under `name`, or else under `limner`, unless the
    trainer has several of these rewards. The default name differs between settings, and then tells them apart.
    """

    updates = 1
    """In each step. TRL counts updates, and the run log counts steps."""

    def __init__(
        self,
        config: Config | str | Path | None = None,
        run: str | Path | None = None,
        url: str | None = None,
        *,
        name: str | None = None,
    ) -> None:
        self._settings, self._name = (config, run, url), name
        if isinstance(config, str | Path):
            suffix = f"_{Path(config).stem}"
        else:
            suffix = f"_{_digest(config, url and url.partition('?')[0])[:6]}" if config or url else ""
        self.__name__ = name or f"limner{suffix}"
        # The config is read now, so that a bad one fails before the policy is loaded.
        self._scorer = scorer_for(*self._settings) if config or run or url else None

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), name=self._name), self._settings

    @property
    def scorer(self) -> ReportingScorer:
        return self._scorer or running_scorer()

    def __call__(
        self,
        prompts: Sequence[object],
        completions: Sequence[object],
        *,
        label: Sequence[object] | None = None,
        screenshot: Sequence[object] | None = None,
        completion_ids: Sequence[Sequence[int]] | None = None,
        last_turn: Sequence[Mapping[str, Any]] | None = None,
        trainer_state: Any = None,
        log_metric: Callable[[str, float], None] | None = None,
        log_extra: Callable[[str, list[Any]], None] | None = None,
        **columns: Any,
    ) -> list[float | None]:
        # TRL does not say which completions it cut, or that it is evaluating. The trainer knows, and `log_metric`
        # is one of its methods.
        trainer = getattr(log_metric, "__self__", None)
        trainer = trainer if hasattr(trainer, "accelerator") else None
        evaluating = trainer is not None and not trainer.model.training
        step, launch = self._step_of(trainer_state, evaluating), _launches.name_for(trainer)
        samples = []
        for index, (prompt, completion) in enumerate(zip(prompts, completions, strict=True)):
            own_label = (label[index] if label else None) or _label_from(columns, index)
            fields = {
                "completion": completion,
                "prompt": prompt,
                "messages": messages_of(prompt),
                "label": own_label,
                "step": step,
                "purpose": "eval" if evaluating else "train",
                # A group may be split between processes, so its name comes from what its samples share.
                "group": _digest(text_of(prompt), own_label)[:12],
                "truncated": bool(completion_ids and _was_cut(trainer, completion_ids[index])),
                "image": screenshot_bytes(screenshot[index]) if screenshot else None,
                "prompt_images": paths_of(columns["images"][index]) if "images" in columns else [],
            }
            if trainer is not None and completion_ids:
                fields |= _with_thinking(trainer, prompt, completion_ids[index])
            if last_turn:  # `EpisodeTrainer` gives it, since the completion is then the whole episode.
                fields |= last_turn[index]
            samples.append(sample_of(fields, launch))
        scorer = self.scorer
        shows_pictures = trainer is not None and not evaluating and _logs_to_a_tracker(trainer)
        scores = scorer.score_sync(samples, pictures=shows_pictures)
        if scorer.overview.variety and not evaluating:
            scores = _paid_by_group(lambda group: wait(scorer.vary(group)), samples, scores, trainer)
        if not evaluating:  # An evaluation takes several calls.
            if trainer is not None:
                trainer.accelerator.wait_for_everyone()  # Each process has scored only its share of the step.
            wait(scorer.end_step())
        prefix = self._prefix_in(trainer)
        if shows_pictures:
            scored = list(zip(samples, scores, strict=True))
            # TRL logs this batch's rewards after the update that follows.
            at = trainer_state.global_step + 1
            show_step(partial(_trackers, trainer, prefix), at, scored, scorer.overview.alarms)
        if log_metric:
            rows = (sample_metrics(scorer.overview, *pair) for pair in zip(samples, scores, strict=True))
            for name, value in (means(rows) | health_metrics(scorer.overview)).items():
                log_metric(f"{prefix}/{name}", value)
        if log_extra:
            log_extra(f"{prefix}/status", [score.status for score in scores])
        # TRL leaves a sample out only if no function scores it. Otherwise it would count this reward as 0.
        if trainer is not None and len(trainer.reward_funcs) > 1:
            scores = _paid_by_group(_unscored_at_the_mean, samples, scores, trainer)
        return [score.reward for score in scores]

    def _prefix_in(self, trainer: Any) -> str:
        is_alone = trainer is None or sum(isinstance(each, Reward) for each in trainer.reward_funcs) == 1
        return "limner" if is_alone and not self._name else self.__name__

    def _step_of(self, trainer_state: Any, evaluating: bool) -> int | None:
        """The step under which TRL logs these rewards: for training, that of the update that follows."""
        taken = getattr(trainer_state, "global_step", None)
        return None if taken is None else taken // self.updates + (not evaluating)


def _label_from(columns: Mapping[str, Any], index: int) -> dict[str, Any]:
    """A row's plain values. TRL passes every column, pictures included, and some objects of its own."""
    label = {}
    for name, values in columns.items():
        if isinstance(values, Sequence) and not isinstance(values, str) and values[index] is not None:
            with suppress(TypeError):
                label[name] = json.loads(json.dumps(values[index]))
    return label


def _paid_by_group(
    pay: Callable[[list[Score]], Sequence[Score]], samples: Sequence[Sample], scores: Sequence[Score], trainer: Any
) -> list[Score]:
    """A group may be split between processes, so the first of them gathers the whole batch and pays it."""
    from accelerate.utils import broadcast_object_list, gather_object

    batch = gather_object(
        [(sample.group, score.model_copy(update={"png": None})) for sample, score in zip(samples, scores, strict=True)]
    )
    rank = trainer.accelerator.process_index if trainer else 0
    paid: list[Score] = []
    if rank == 0:
        for _, members in groupby(batch, key=lambda pair: pair[0]):
            paid += pay([score for _, score in members])
    ours = broadcast_object_list([paid])[0][rank * len(scores) : (rank + 1) * len(scores)]
    return [new.model_copy(update={"png": old.png}) for old, new in zip(scores, ours, strict=True)]


def _unscored_at_the_mean(group: list[Score]) -> list[Score]:
    rewards = [score.reward for score in group if score.reward is not None]
    mean = {"reward": fmean(rewards) if rewards else None}
    return [score.model_copy(update=mean) if score.reward is None else score for score in group]


class _Launches:
    """Names each call of `trainer.train()`, alike in all of its processes."""

    def __init__(self) -> None:
        self._state: object = None
        self._name = uuid.uuid4().hex

    def name_for(self, trainer: Any) -> str:
        if trainer is not None and trainer.state is not self._state:
            from accelerate.utils import broadcast_object_list

            self._state, self._name = trainer.state, broadcast_object_list([uuid.uuid4().hex])[0]
        return self._name


_launches = _Launches()


def _logs_to_a_tracker(trainer: Any) -> bool:
    return trainer.is_world_process_zero() and bool(_trackers(trainer, ""))


def _trackers(trainer: Any, prefix: str) -> list[Tracker]:
    """The W&B run and the TensorBoard writer that the trainer's callbacks have open."""
    from transformers.integrations import WandbCallback

    trackers: list[Tracker] = []
    for callback in trainer.callback_handler.callbacks:
        if writer := getattr(callback, "tb_writer", None):
            trackers.append(TensorBoardTracker(writer, prefix))
        elif isinstance(callback, WandbCallback) and (run := sys.modules["wandb"].run):
            trackers.append(WandbTracker(run, "train/global_step", prefix))
    return trackers


def _was_cut(trainer: Any, ids: Sequence[int]) -> bool:
    limit = getattr(trainer, "max_completion_length", None)
    if not limit or len(ids) < limit:
        return False
    return ids[-1] not in (_tokenizer(trainer).eos_token_id, _tokenizer(trainer).pad_token_id)


def _with_thinking(trainer: Any, prompt: object, ids: Sequence[int]) -> dict[str, str]:
    """The prompt and the completion in a form that shows the policy's thinking. Empty if it did not think.

    TRL's messages lack the `<think>` that a chat template opens, and special tokens that mark a thought.
    """
    reply = without_end_tokens(_tokenizer(trainer).decode(ids))
    if not isinstance(prompt, str):
        options = {**trainer.chat_template_kwargs, "add_generation_prompt": True, "tokenize": False}
        if tag := opened_thought(trainer.processing_class.apply_chat_template(prompt, **options)):
            return {"prompt": f"{text_of(prompt)}\n{tag}", "completion": reply}
    # With tools, the ids also hold the tools' results, which are no part of the answer.
    return {"completion": reply} if marks_thinking(reply) and not trainer.tools else {}


def _tokenizer(trainer: Any) -> Any:
    return getattr(trainer.processing_class, "tokenizer", trainer.processing_class)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


reward = Reward()
"""For `trl grpo --reward_funcs limner_plugin.hosts.trl.reward`."""
