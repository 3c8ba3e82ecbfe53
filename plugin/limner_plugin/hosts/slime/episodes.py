"""Episodes on slime. The reward hook then scores the last turn, with the earlier ones inside it."""

from typing import Any

from slime.rollout.sglang_rollout import GenerateState
from slime.utils.http_utils import post
from slime.utils.processing_utils import build_processor_kwargs, encode_image_for_rollout_engine

from limner import InputError
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.rollout import Limits, Rollout, Segment, pack_turn
from limner_plugin.hosts.samples import at_full_length
from limner_plugin.hosts.slime.hooks import ENGINE_MARGIN, LAST_TURN, scorer_of


class _Aborted(Exception):
    """slime has all the samples that it needs, and has told SGLang to stop."""


async def generate(args: Any, sample: Any, sampling_params: dict[str, Any]) -> Any:
    """For `--custom-generate-function-path`.

    `--rollout-max-response-len` limits each reply, and `--sglang-context-length` the whole episode.
    """
    _refuse_unsupported(args)
    if at_full_length():
        sampling_params = sampling_params | {"ignore_eos": True}
    state, infos = GenerateState(args), []
    chat = ChatTemplate(state.processor or state.tokenizer, args.apply_chat_template_kwargs or {})

    async def reply(rollout: Rollout) -> Segment:
        if state.aborted:
            raise _Aborted
        infos.append(info := await _ask(args, sample, rollout, chat, sampling_params))
        if (ending := info["finish_reason"]["type"]) == "abort":
            raise _Aborted
        tokens = info.get("output_token_logprobs", ())
        return Segment([each[1] for each in tokens], [each[0] for each in tokens], truncated=ending == "length")

    pictures = (sample.multimodal_inputs or {}).get("images")
    if pictures:
        prompt_ids = chat.processor(text=sample.prompt, **build_processor_kwargs({"images": pictures}))["input_ids"][0]
    else:
        prompt_ids = chat.tokenizer.encode(sample.prompt, add_special_tokens=False)
    limits = Limits(sampling_params["max_new_tokens"], args.sglang_context_length - ENGINE_MARGIN)
    rollout = await Rollout.start(scorer_of(args), sample.prompt, sample.label, chat, prompt_ids, pictures, limits)
    try:
        last_turn = await rollout.play(reply)
    except _Aborted:
        sample.status = sample.Status.ABORTED  # Nothing else was changed, so a partial rollout starts it afresh.
        return sample

    sample.tokens, replies = list(prompt_ids), iter(infos)
    for segment in rollout.segments:
        sampled = {"log_probs": segment.logprobs, "meta_info": next(replies)} if segment.sampled else {}
        text = chat.tokenizer.decode(segment.ids)
        sample.append_response_tokens(args, tokens=segment.ids, trainable=segment.sampled, text=text, **sampled)
    sample.status = sample.Status.TRUNCATED if last_turn["truncated"] else sample.Status.COMPLETED
    sample.multimodal_train_inputs = chat.pixel_inputs([rollout.images]) or None
    sample.metadata = (sample.metadata or {}) | {LAST_TURN: pack_turn(last_turn)}
    return sample


async def _ask(args: Any, sample: Any, rollout: Rollout, chat: ChatTemplate, params: dict[str, Any]) -> dict[str, Any]:
    """SGLang takes one placeholder for each picture, and expands it itself. Training takes them expanded."""
    ids = rollout.ids
    payload = {
        "input_ids": [token for at, token in enumerate(ids) if not (at and token == ids[at - 1] == chat.image_id)],
        "sampling_params": params | {"max_new_tokens": rollout.reply_limit},
        "return_logprob": True,
    }
    if rollout.images:
        payload["image_data"] = [encode_image_for_rollout_engine(image) for image in rollout.images]
    sticky = sample.session_id and getattr(args, "router_policy", None) == "consistent_hashing"
    url = f"http://{args.sglang_router_ip}:{args.sglang_router_port}/generate"
    answer = await post(url, payload, headers={"X-SMG-Routing-Key": sample.session_id} if sticky else None)
    info: dict[str, Any] = answer["meta_info"]
    return info


def _refuse_unsupported(args: Any) -> None:
    if not getattr(args, "sglang_context_length", None):
        raise InputError("episodes need --sglang-context-length, the most tokens in a whole episode")
    if args.rollout_top_p != 1 or args.use_rollout_routing_replay:
        raise InputError("episodes work with neither --rollout-top-p nor --use-rollout-routing-replay")
