"""The token-level loop that every host's episodes share."""

import asyncio

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample
from limner.pipeline.episode import Feedback
from limner_plugin.client import Client
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.rollout import Limits, Rollout, Segment, pack_turn, unpack_turn
from limner_plugin.monitored import MonitoredScorer
from support.episodes import GREY
from support.qwen import qwen_processor
from support.server import config_file, serving

PROMPT = "<|im_start|>user\nPaint.<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
END = "<|im_end|>"


@pytest.fixture(scope="module")
def chat():
    return ChatTemplate(qwen_processor())


@pytest.fixture
def play(chat):
    """Plays replies, given as text or ids. One that does not end in `END` was cut. Room counts from the prompt."""

    def run(*replies, reply=400, room=9999, scorer=None, **episode):
        script, prompt, limits = iter(replies), chat.tokenizer.encode(PROMPT), []

        async def generate(rollout):
            limits.append(rollout.reply_limit)
            ids = chat.tokenizer.encode(each) if isinstance(each := next(script), str) else each
            return Segment(ids, [-1.0] * len(ids), truncated=ids[-1] != chat.tokenizer.eos_token_id)

        async def whole(scorer):
            rollout = await Rollout.start(scorer, PROMPT, "", chat, prompt, None, Limits(reply, len(prompt) + room))
            await rollout.play(generate)
            return rollout

        config = Config.model_validate(GREY | {"episode": GREY["episode"] | episode})
        with scorer or MonitoredScorer(Pipeline(config)) as own:
            rollout = asyncio.run(whole(own))
        assert len(rollout.response_ids) == len(rollout.mask) == len(rollout.logprobs) <= room
        assert [-value for value in rollout.logprobs] == rollout.mask
        return rollout, limits

    return run


def test_the_tokens_are_the_templates_with_old_thinking_kept(play, chat):
    rollout, _ = play(f"10{END}", f"x{END}", f"30{END}", turns=3)
    again = "Reply with the whole drawing again, changed so that it matches the request better."
    opening = f"{again}{END}\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
    picture = f"<|vision_start|>{'<|image_pad|>' * 4}<|vision_end|>"
    assert chat.tokenizer.decode(rollout.response_ids) == (
        f"10{END}\n<|im_start|>user\n{picture}This is your picture.\n{opening}"
        f"x{END}\n<|im_start|>user\nThere is no picture: x is no number\n{opening}30{END}"
    )
    assert [turn.completion for turn in rollout.last_turn["earlier"]] == ["10", "x"]
    assert (rollout.last_turn["completion"], len(rollout.images)) == ("30", 1)


def test_sampled_ids_are_never_encoded_again(play, chat):
    spelt = [chat.tokenizer.encode(letter)[0] for letter in "<think>"]
    assert len(chat.tokenizer.encode("<think>")) == 1
    rollout, _ = play([*spelt, chat.tokenizer.eos_token_id], f"30{END}")
    assert rollout.response_ids[: len(spelt)] == spelt and len(rollout.segments) == 3


def test_a_cut_reply_ends_the_episode(play):
    rollout, _ = play("10")
    assert rollout.last_turn == {"completion": "10", "truncated": True, "earlier": []}
    assert (rollout.mask, rollout.images) == ([1, 1], [])


@pytest.mark.parametrize("token", ["<|image_pad|>", "<|video_pad|>", "<|vision_start|>"])
def test_a_reply_is_cut_where_it_announces_a_picture(play, chat, token):
    rollout, _ = play(f"10{END}", f"30{token}5{END}")
    assert (rollout.last_turn["completion"], rollout.last_turn["truncated"]) == ("30", True)

    letters = [chat.tokenizer.encode(letter)[0] for letter in token]
    rollout, _ = play([*letters[:3], chat.tokenizer.pad_token_id, *letters[3:], chat.tokenizer.eos_token_id])
    assert chat.tokenizer.decode(rollout.response_ids, skip_special_tokens=True) == token[:-1]

    rollout, _ = play(f"{token}{END}")
    assert (rollout.last_turn["completion"], rollout.mask) == ("", [0])


def test_no_picture_is_added_without_room_for_it_and_a_reply(play, chat):
    feedback = chat.feedback_tokens(Config.model_validate(GREY).episode)
    rollout, _ = play(f"10{END}", room=3 + feedback)
    assert rollout.last_turn == {"completion": "10", "truncated": False, "earlier": []} and not rollout.images
    rollout, limits = play(f"10{END}", f"30303{END}", reply=8, room=3 + feedback + 1)
    assert (limits, rollout.last_turn["completion"], rollout.last_turn["truncated"]) == ([8, 2], "30", True)
    with pytest.raises(InputError, match="fills the episode's context"):
        play(room=0)


def test_a_long_error_leaves_the_next_reply_its_room(play, chat):
    rollout, limits = play("\u2603" * 100 + END, f"30{END}", room=2 * 400 + 100)
    assert limits == [400, 400]
    shown = chat.tokenizer.decode(rollout.segments[1].ids)
    assert 0 < shown.count("\u2603") < 100 and "Reply with the whole drawing again" in shown


def test_a_server_sets_the_turns_and_the_last_one_survives_packing(play, tmp_path):
    settings = {key: value for key, value in GREY.items() if key != "episode"}
    config = config_file(tmp_path, **settings, episode={"turns": 3, "weights": [1, 1, 2], "picture_size": 64})
    with serving(config) as url, Client(url) as client:
        rollout, _ = play(f"64{END}", f"128{END}", f"32{END}", scorer=Client(url))
        assert (unpacked := unpack_turn(pack_turn(rollout.last_turn))) == rollout.last_turn
        assert client.score_sync([Sample(**unpacked)])[0].reward == (0.25 + 0.5 + 2 * 0.125) / 4


def test_smolvlm_has_other_markers_and_a_text_model_is_refused(tokenizer):
    from transformers import AutoProcessor

    chat = ChatTemplate(AutoProcessor.from_pretrained("HuggingFaceTB/SmolVLM-256M-Instruct", do_image_splitting=False))
    ids = chat.encode(Feedback("Again.", Image.new("RGB", (64, 64))))
    text = chat.tokenizer.decode(ids)
    assert text.startswith("<end_of_utterance>\nUser:") and text.endswith("Again.<end_of_utterance>\nAssistant:")
    assert ids.count(chat.image_id) == 64
    with pytest.raises(InputError, match="takes text only"):
        ChatTemplate(tokenizer)


def test_in_a_smoke_test_a_reply_at_the_limit_does_not_end_the_episode(play, monkeypatch):
    assert len(play("100", "200", reply=3)[0].segments) == 1
    monkeypatch.setenv("LIMNER_FULL_LENGTH", "1")
    rollout, _ = play("100", "200", reply=3)
    assert (sum(rollout.mask), len(rollout.images), rollout.last_turn["truncated"]) == (6, 1, True)
