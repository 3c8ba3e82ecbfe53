"""verl's reward manager, which is told the prompt, the group and the step."""

import asyncio
import re
import uuid
from collections import Counter
from typing import Any

from verl.experimental.reward_loop.reward_manager.base import RewardManagerBase

from limner.core.text import messages_of
from limner_plugin.hosts.answers import without_end_tokens
from limner_plugin.hosts.groups import GroupTracker
from limner_plugin.hosts.metrics import health_metrics
from limner_plugin.hosts.scorers import running_scorer
from limner_plugin.hosts.verl.scoring import VerlScorer, fields_from

GROUP_SECONDS = 900
"""How long an unscored sample waits for the rest of its group, which may still be generating."""
_REPEATED_TOKEN = re.compile(r"(<\|?\w{1,40}\|?>)\1+")
"""An image becomes hundreds of equal tokens. The log needs one."""


class RewardManager(RewardManagerBase):  # type: ignore[misc]
    """Settings come from the environment, or from the keys `limner_config`, `_run` and `_url` under `reward`."""

    def __init__(self, config: Any, tokenizer: Any, compute_score: Any = None, **_: Any) -> None:
        super().__init__(config, tokenizer, compute_score)
        scorer = running_scorer(*(config.reward.get(f"limner_{name}") for name in ("config", "run", "url")))
        # verl sends each sample to a random worker, so only a lone worker sees whole groups and the whole run.
        self._alone = config.reward.num_workers == 1
        groups = GroupTracker(memory=GROUP_SECONDS) if self._alone else GroupTracker.for_unnamed_groups()
        self._scorer = VerlScorer(scorer, groups)
        self._monitored, self._scored = scorer, Counter[int | None]()
        self._launch = uuid.uuid4().hex if self._alone else None

    async def run_single(self, data: Any) -> dict[str, Any]:
        row = data[-1]  # An agent loop with several outputs is paid for its last.
        fields = await asyncio.to_thread(self._sample_fields, row)
        rollout = self.config.actor_rollout_ref.rollout
        size = rollout.val_kwargs.n if fields["purpose"] == "eval" else rollout.n
        key = fields["group"] or (fields["prompt"], repr(fields["label"]))
        reward, metrics = await self._scorer.score(fields, key, size if self._alone else 0, self._launch)
        if fields["purpose"] == "train" and self._alone:
            metrics |= await self._health(fields["step"])
        return {"reward_score": reward, "reward_extra_info": metrics}

    async def _health(self, step: int | None) -> dict[str, float | None]:
        """The figures of the whole step for its last sample, and None for the others."""
        self._scored[step] += 1
        size = self.config.data.train_batch_size * self.config.actor_rollout_ref.rollout.n
        if is_last := self._scored[step] % size == 0:
            await self._monitored.end_step()
        figures = health_metrics(self._monitored.overview)
        return {f"limner/{name}": value if is_last else None for name, value in figures.items()}

    def _sample_fields(self, row: Any) -> dict[str, Any]:
        columns = row.non_tensor_batch
        prompt, reply = _unpadded(row)
        at_limit = len(reply) >= self.config.actor_rollout_ref.rollout.response_length
        return {
            "completion": without_end_tokens(self.tokenizer.decode(reply)),
            "prompt": _REPEATED_TOKEN.sub(r"\1", self.tokenizer.decode(prompt)),
            **({"messages": messages_of(list(columns["raw_prompt"]))} if "raw_prompt" in columns else {}),
            "label": columns["reward_model"]["ground_truth"],
            "step": int(columns["global_steps"]) if "global_steps" in columns else None,
            "group": str(columns["uid"]) if "uid" in columns else None,
            "truncated": at_limit and reply[-1] not in (self.tokenizer.eos_token_id, self.tokenizer.pad_token_id),
            **fields_from(columns.get("extra_info")),
        }


def _unpadded(row: Any) -> tuple[list[int], list[int]]:
    """The token ids of the prompt and of the reply. Agent loops give their lengths, and whole batches only a mask."""
    columns, prompt, reply = row.non_tensor_batch, row.batch["prompts"], row.batch["responses"]
    if "prompt_len" in columns and "response_len" in columns:
        return prompt[: columns["prompt_len"]].tolist(), reply[: columns["response_len"]].tolist()
    mask = row.batch["attention_mask"].bool()
    return prompt[mask[: len(prompt)]].tolist(), reply[mask[len(prompt) :]].tolist()
