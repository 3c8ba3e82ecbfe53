"""Episodes on TRL. Its `rollout_func` alone would train without the pictures, so this subclass passes them on."""

import asyncio
from collections.abc import Sequence
from typing import Any

from PIL import Image
from transformers import GenerationConfig
from trl import GRPOTrainer

from limner import InputError
from limner.core.scorer import wait
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.rollout import Limits, Rollout, Segment
from limner_plugin.hosts.trl.adapter import Reward


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """A `GRPOTrainer` whose policy sees its picture and draws again. Among its `reward_funcs` must be Limner's.

    `max_completion_length` limits each reply. `max_context` limits a whole episode, and defaults to the model's own.
    """

    generation_config: Any
    generation_kwargs: dict[str, Any]

    def __init__(self, *arguments: Any, max_context: int | None = None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.rollout_func = _roll_out
        reward = next((each for each in self.reward_funcs if isinstance(each, Reward)), None)
        if reward is None:
            raise InputError("EpisodeTrainer needs limner_plugin.hosts.trl.Reward among its reward_funcs")
        self._refuse_unsupported()
        self._reward, self._chat = reward, ChatTemplate(self.processing_class, self.chat_template_kwargs)
        context = max_context or self.model.config.get_text_config().max_position_embeddings
        self._limits = Limits(self.max_completion_length or context, context)
        self._labels: list[object] = []
        self._pictures: list[list[Image.Image]] = []
        """Those of each episode in the latest batch."""

    def play(self, prompts: list[Any], labels: Sequence[object]) -> list[Rollout]:
        """An episode for each prompt. Every turn is generated as one batch, and scored as one."""
        prompt_ids, images = self._tokenize_prompts(prompts)
        starts = []
        for index, (ids, label) in enumerate(zip(prompt_ids, labels, strict=True)):
            text, own = self._tokenizer.decode(ids), images[index] if images else None
            starts.append(Rollout.start(self._reward.scorer, text, label, self._chat, ids, own, self._limits))
        rollouts: list[Rollout] = wait(_all(starts))
        while playing := [rollout for rollout in rollouts if rollout.last_turn is None]:
            wait(_all([rollout.take(reply) for rollout, reply in zip(playing, self._replies(playing), strict=True)]))
        return rollouts

    def play_greedily(self, prompts: list[Any], labels: Sequence[object]) -> list[Rollout]:
        """For probes. With vLLM, the replies are sampled as in training."""
        if self.use_vllm:
            return self.play(prompts, labels)
        sampling = self.generation_config, self.generation_kwargs
        self.generation_kwargs = self.generation_kwargs | {"do_sample": False}
        self.generation_config = GenerationConfig(**self.generation_kwargs)
        try:
            return self.play(prompts, labels)
        finally:
            self.generation_config, self.generation_kwargs = sampling

    def _replies(self, rollouts: Sequence[Rollout]) -> list[Segment]:
        ids, pictures = [rollout.ids for rollout in rollouts], [rollout.images for rollout in rollouts]
        replies, logprobs, _ = self._generate_single_turn(ids, pictures if any(pictures) else None, 1)
        return [
            Segment(reply, logprobs[index] if logprobs else None, truncated=reply[-1] not in self.eos_token_ids)
            for index, reply in enumerate(replies)
        ]

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> dict[str, Any]:
        self._labels = [row.get("label") for row in inputs]
        batch: dict[str, Any] = super()._generate_and_score_completions(inputs)
        return batch

    def _generate(self, prompts: list[Any]) -> tuple[Any, ...]:
        """The last value is each row's images, of which TRL itself knows only the prompt's."""
        *generated, _ = super()._generate(prompts)
        return *generated, self._pictures if any(self._pictures) else None

    def _refuse_unsupported(self) -> None:
        deepspeed = self.accelerator.state.deepspeed_plugin
        if self.is_fsdp_enabled or (deepspeed and deepspeed.zero_stage == 3):
            raise InputError(
                "a turn may bring no picture, which hangs FSDP and ZeRO stage 3: only some GPUs would run the sharded "
                "vision tower. Use DDP or ZeRO stage 2"
            )
        if self.use_vllm and self.accelerator.num_processes > 1:
            raise InputError("with use_vllm, episodes need a single process: each may take its own number of turns")
        for name in ("mask_truncated_completions", "use_transformers_continuous_batching", "tools"):
            if getattr(self, name):
                raise InputError(f"{name} does not work with episodes")


def _roll_out(prompts: list[Any], trainer: EpisodeTrainer) -> dict[str, Any]:
    rollouts = trainer.play(prompts, trainer._labels)
    trainer._pictures = [rollout.images for rollout in rollouts]
    logprobs = [rollout.logprobs for rollout in rollouts]
    return {
        "prompt_ids": [rollout.prompt_ids for rollout in rollouts],
        "completion_ids": [rollout.response_ids for rollout in rollouts],
        "logprobs": None if None in logprobs else logprobs,
        "env_mask": [rollout.mask for rollout in rollouts],
        "last_turn": [rollout.last_turn for rollout in rollouts],  # TRL hands it to the reward functions.
    }


async def _all(work: Sequence[Any]) -> list[Any]:
    return await asyncio.gather(*work)
