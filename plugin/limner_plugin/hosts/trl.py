"""A reward function for TRL's `GRPOTrainer`."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from limner import Config
from limner.core import text_of
from limner.core.scorer import wait
from limner_plugin.hosts._link import encoded, sample_of, scorer_for
from limner_plugin.hosts._logs import figures, health, means

__all__ = ["Reward", "reward"]


class Reward:
    """Scores completions by the dataset's `label` column. An unscored one gets None, and TRL leaves it out.

    Settings left out come from the environment. `name` heads the metrics; its default differs between settings.
    """

    def __init__(
        self,
        config: Config | str | Path | None = None,
        run: str | Path | None = None,
        url: str | None = None,
        *,
        name: str | None = None,
    ) -> None:
        self._settings = (config, run, url)
        if isinstance(config, str | Path):
            suffix = f"_{Path(config).stem}"
        else:
            suffix = f"_{_digest(config, url and url.partition('?')[0])[:6]}" if config or url else ""
        self.__name__ = name or f"limner{suffix}"
        if config or run or url:
            scorer_for(*self._settings)  # A bad config should fail before the policy is loaded.

    def __call__(
        self,
        prompts: Sequence[object],
        completions: Sequence[object],
        *,
        label: Sequence[object] | None = None,
        screenshot: Sequence[object] | None = None,
        completion_ids: Sequence[Sequence[int]] | None = None,
        trainer_state: Any = None,
        log_metric: Callable[[str, float], None] | None = None,
        log_extra: Callable[[str, list[Any]], None] | None = None,
        **_: Any,
    ) -> list[float | None]:
        step = getattr(trainer_state, "global_step", None)
        # TRL does not say which completions it cut, but `log_metric` is a method of the trainer, which knows.
        trainer = getattr(log_metric, "__self__", None)
        samples = []
        for index, (prompt, completion) in enumerate(zip(prompts, completions, strict=True)):
            fields = {
                "completion": completion,
                "prompt": prompt,
                "label": label[index] if label else None,
                "step": step,
                # A group may be split between processes, so its name comes from what its samples share.
                "group": _digest(text_of(prompt), label and label[index])[:12],
                "truncated": bool(completion_ids and _was_cut(trainer, completion_ids[index])),
                "image": encoded(screenshot[index]) if screenshot else None,
            }
            samples.append(sample_of(fields))
        scorer = scorer_for(*self._settings)
        scores = scorer.score_sync(samples)
        if os.environ.get("WORLD_SIZE", "1") == "1":
            wait(scorer.end_step())
        if log_metric:
            rows = (figures(scorer.overview, *pair) for pair in zip(samples, scores, strict=True))
            for name, value in (means(rows) | health(scorer.overview)).items():
                log_metric(f"{self.__name__}/{name}", value)
        if log_extra:
            log_extra(f"{self.__name__}/status", [score.status for score in scores])
        return [score.reward for score in scores]


def _was_cut(trainer: Any, ids: Sequence[int]) -> bool:
    limit = getattr(trainer, "max_completion_length", None)
    if not limit or len(ids) < limit:
        return False
    tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
    return ids[-1] not in (tokenizer.eos_token_id, tokenizer.pad_token_id)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


reward = Reward()
"""For `trl grpo --reward_funcs limner_plugin.hosts.trl.reward`."""
