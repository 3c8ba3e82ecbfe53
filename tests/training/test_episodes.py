"""The recipe `revise`, and the episodes that are refused before a launch."""

import shutil

import pytest

from limner import InputError
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan
from support.episodes import GREY
from support.hosts import needs_openrlhf, needs_slime, openrlhf_args, slime_args
from support.qwen import qwen_processor
from support.server import config_file, serving
from support.training import ANYTHING, dry_run, value, write_recipe
from support.verl import needs_verl, verl_config

CONTEXT = 3072 + 2 * 6144 + 768


@needs_openrlhf
def test_openrlhf_accepts_the_recipe():
    args = openrlhf_args(*dry_run("revise", "--host", "openrlhf"))
    assert (args.rollout.max_new_tokens, args.data.max_len, args.data.max_images_per_prompt) == (6144, CONTEXT, 1)
    assert (args.ds.zero_stage, args.ds.attn_implementation) == (2, "sdpa")
    with pytest.raises(InputError, match="a turn may bring no picture, which hangs OpenRLHF under ZeRO stage 3"):
        dry_run("revise", "--host", "openrlhf", "--", "--ds.zero_stage", "3")


@needs_slime
def test_slime_accepts_the_recipe():
    args, rest = slime_args(*dry_run("revise", "--host", "slime"))
    assert (args.rollout_max_response_len, value(rest, "--sglang-context-length")) == (6144, str(CONTEXT + 8))
    assert args.max_tokens_per_gpu >= CONTEXT and "slime_plugins.models.qwen3_5_vl" in rest


def test_trl_accepts_the_recipe():
    from limner_plugin.hosts.trl.launcher.grpo import parse

    job, config, _ = parse(*dry_run("revise", "--host", "trl"))
    assert (config.max_completion_length, job.episode_tokens) == (6144, CONTEXT)


@needs_verl
def test_verl_accepts_the_recipe():
    config = verl_config(*dry_run("revise", "--host", "verl"))
    rollout = config.actor_rollout_ref.rollout
    assert (rollout.max_model_len, rollout.response_length) == (CONTEXT, CONTEXT - 3072)
    assert config.data.limner_reply_tokens == 6144


@pytest.mark.parametrize(
    ("host", "words", "limit"),
    [
        ("trl", ["--set", "reward.episode.turns=3"], "max_context_tokens is 16384"),
        ("slime", ["--set", "max_response_tokens=8000"], "max_context_tokens is 16384"),
        ("openrlhf", ["--", "--data.max_len", "9216"], "data.max_len is 9216"),
        ("openrlhf", ["--", "--rollout.max_new_tokens", "7000"], "max_context_tokens is 16384"),
        ("slime", ["--", "--sglang-context-length", "9216"], "sglang-context-length is 9216"),
        ("trl", ["--", "--vllm_max_model_length", "9216"], "vllm_max_model_length is 9216"),
        ("verl", ["--", "data.max_response_length=6144"], "the prompt plus data.max_response_length is 9216"),
    ],
)
def test_turns_that_do_not_fit_are_refused(host, words, limit):
    with pytest.raises(InputError, match=f"do not fit in the context: they need .* {limit}"):
        dry_run("revise", "--host", host, *words)


def test_one_turn_is_the_recipe_without_episodes(tmp_path):
    for host in ("openrlhf", "trl", "verl"):
        run = ["--host", host, "--run", tmp_path]
        assert dry_run("revise", *run, "--set", "reward.episode.turns=1") == dry_run("qwen3.5-4b", *run)
    (flags,) = dry_run("revise", "--host", "openrlhf", "--data", "copy")
    assert value(flags, "--data.max_images_per_prompt") == "2"


def test_the_task_the_policy_and_the_server_must_suit_episodes(tmp_path):
    from transformers import Qwen3_5Config

    qwen_processor().save_pretrained(model := tmp_path / "model")
    Qwen3_5Config(text_config={"max_position_embeddings": 20000}).save_pretrained(model)

    def prepare(url=None, **settings):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        settings = {"extends": "revise", "model": str(model), "reward": GREY, "steps": 1} | settings
        return prepare_data(make_plan(str(write_recipe(tmp_path, **settings)), "trl", [], tmp_path / "run", None, url))

    assert prepare()[""].inputs.mixed
    with pytest.raises(InputError, match="the task anything makes no picture"):
        prepare(reward=ANYTHING)
    with pytest.raises(InputError, match=r"SmolLM2-135M-Instruct: .* takes text only"):
        prepare(model="HuggingFaceTB/SmolLM2-135M-Instruct")
    with pytest.raises(InputError, match=r"a picture of 64 pixels .* max_feedback_tokens is 50"):
        prepare(max_feedback_tokens=50)
    with pytest.raises(InputError, match=r"do not fit in the context: .* the context of .* is 20000"):
        prepare(max_context_tokens=None, max_response_tokens=9000)
    with serving(config_file(tmp_path)) as url, pytest.raises(InputError, match="must have the recipe's episode"):
        prepare(url)
