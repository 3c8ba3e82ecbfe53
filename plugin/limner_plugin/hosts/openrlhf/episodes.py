"""Episodes on OpenRLHF. Its own multi-turn executor sums the turns' rewards, and drops a picture that does not fit."""

from copy import deepcopy
from typing import Any

from openrlhf.utils.vlm_utils import process_prompt_with_images

from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.openrlhf.executor import AgentExecutor
from limner_plugin.hosts.rollout import Limits, Rollout, Segment


class EpisodeExecutor(AgentExecutor):
    """`--rollout.max_new_tokens` limits each reply, and `--data.max_len` the whole episode."""

    async def _respond(
        self, prompt: str, label: object, params: Any, max_length: int, processor: Any, engine: Any, images: Any
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        async def generate(rollout: Rollout) -> Segment:
            own = deepcopy(params)  # A group shares them.
            own.max_tokens = rollout.reply_limit
            pictures = {"image": list(rollout.images)} if rollout.images else None
            reply = (await engine.generate(rollout.ids, own, multi_modal_data=pictures)).outputs[0]
            ids, logprobs = list(reply.token_ids), None
            if params.logprobs is not None and reply.logprobs is not None:
                logprobs = [each[token].logprob for token, each in zip(ids, reply.logprobs, strict=True)]
            return Segment(ids, logprobs, truncated=reply.finish_reason == "length")

        chat, limits = ChatTemplate(processor), Limits(params.max_tokens or max_length, max_length)
        prompt_ids, _, pictures = process_prompt_with_images(processor, prompt, images)
        rollout = await Rollout.start(self._scorer, prompt, label, chat, prompt_ids, pictures, limits)
        last_turn = await rollout.play(generate)
        logprobs = rollout.logprobs
        output = {
            "prompt": prompt,
            "label": label,
            "images": images,
            "mm_train_inputs": chat.pixel_inputs([rollout.images]) or None,
            "observation_tokens": rollout.ids,
            "action_ranges": _sampled_ranges(rollout),
            "rollout_log_probs": None if logprobs is None else [0.0] * len(prompt_ids) + logprobs,
            "truncated": last_turn["truncated"],
        }
        return output, last_turn


def _sampled_ranges(rollout: Rollout) -> list[tuple[int, int]]:
    ranges, start = [], len(rollout.prompt_ids)
    for segment in rollout.segments:
        if segment.sampled:
            ranges.append((start, start + len(segment.ids)))
        start += len(segment.ids)
    return ranges
