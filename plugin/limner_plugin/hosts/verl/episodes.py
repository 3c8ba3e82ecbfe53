"""Episodes on verl: an agent loop that plays them, and the reward manager that scores their last turn."""

import time
import uuid
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from limner import InputError
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.rollout import Limits, Rollout, Segment, pack_turn, unpack_turn
from limner_plugin.hosts.scorers import running_scorer
from limner_plugin.hosts.verl.manager import RewardManager

_LAST_TURN = "limner_last_turn"


class EpisodeLoop(AgentLoopBase):  # type: ignore[misc]
    """`+data.limner_reply_tokens` limits each reply, and `data.max_response_length` all that follows the prompt."""

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> AgentLoopOutput:
        if self.mm_processor_kwargs:
            raise InputError("episodes do not work with data.mm_processor_kwargs; use episode.picture_size")
        chat = ChatTemplate(self.processor or self.tokenizer, dict(self.apply_chat_template_kwargs))
        request, extras, metrics = uuid.uuid4().hex, [], {"generate_sequences": 0.0}

        async def generate(rollout: Rollout) -> Segment:
            began, limit = time.monotonic(), rollout.reply_limit
            reply = await self.server_manager.generate(
                request_id=request,  # Every turn goes to the same engine.
                prompt_ids=rollout.ids,
                sampling_params=sampling_params | {"max_tokens": limit},
                image_data=list(rollout.images) or None,
            )
            metrics["generate_sequences"] += time.monotonic() - began
            extras.append(reply.extra_fields)
            ids = list(reply.token_ids)
            # verl reports a reply that was cut as completed.
            cut = len(ids) >= limit and ids[-1] not in (self.tokenizer.eos_token_id, self.tokenizer.pad_token_id)
            return Segment(ids, reply.log_probs, truncated=cut)

        messages = list(row["raw_prompt"])
        pictures = (await self.process_multi_modal_info(messages)).get("images")
        prompt_ids = await self.ct_build_initial_tokens(messages, images=pictures)
        response = self.rollout_config.response_length
        limits = Limits(self.data_config.get("limner_reply_tokens") or response, len(prompt_ids) + response)
        scorer = running_scorer(*(self.config.reward.get(f"limner_{name}") for name in ("config", "run", "url")))
        prompt, label = self.tokenizer.decode(prompt_ids, skip_special_tokens=True), row["reward_model"]["ground_truth"]
        rollout = await Rollout.start(scorer, prompt, label, chat, prompt_ids, pictures, limits)
        last_turn = await rollout.play(generate)
        # The trainer reads which weights began the episode, and which ended it.
        first_weights = {"min_global_steps": extras[0].get("min_global_steps")}
        return AgentLoopOutput(
            prompt_ids=rollout.prompt_ids,
            response_ids=rollout.response_ids,
            response_mask=rollout.mask,
            response_logprobs=rollout.logprobs,
            multi_modal_data={"images": rollout.images} if rollout.images else {},
            num_turns=2 * len(extras),
            metrics=metrics,
            extra_fields=extras[-1] | first_weights | {_LAST_TURN: pack_turn(last_turn)},
        )


class EpisodeRewardManager(RewardManager):
    def _sample_fields(self, row: Any) -> dict[str, Any]:
        packed = (row.non_tensor_batch.get("tool_extra_fields") or {}).get(_LAST_TURN)
        if packed is None:
            raise InputError("EpisodeRewardManager scores only what the agent loop limner_episode played")
        return super()._sample_fields(row) | unpack_turn(packed)
