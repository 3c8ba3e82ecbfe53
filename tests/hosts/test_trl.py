"""The reward inside TRL's own trainer, with a tiny random model whose replies are scripted."""

import asyncio
import copy
import pickle
import subprocess
import sys

import pytest
import torch

from limner import Config, InputError, OutageError, read_run
from limner_plugin.hosts.trl import Reward, reward
from support.data import qwen_tokenizer
from support.hosts import REPEATING, VARIETY, assert_varied
from support.logs import tensorboard_contents, wandb_contents
from support.qwen import GEMMA_MARKS
from support.server import config_file, light_sketch, serving

LIMIT = 12


@pytest.fixture
def train(tokenizer, tmp_path):
    """Runs one step on one prompt. Gives the advantages and the logged metrics."""
    from datasets import Dataset
    from transformers import LlamaConfig, LlamaForCausalLM

    trl = pytest.importorskip("trl")

    def run(rewards, replies, label='{"task": "scripted"}', tokenizer=tokenizer, columns=None, **options):
        shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **shape))
        rows = [[*tokenizer.encode(reply), *[tokenizer.eos_token_id] * LIMIT][:LIMIT] for reply in replies]
        model.generate = lambda input_ids, **_: torch.cat([input_ids, torch.tensor(rows)], dim=1)
        settings = trl.GRPOConfig(
            output_dir=tmp_path / "out",
            num_generations=len(replies),
            per_device_train_batch_size=len(replies),
            max_completion_length=LIMIT,
            max_steps=1,
            logging_steps=1,
            save_strategy="no",
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            **options,
        )
        data = Dataset.from_list([{"prompt": [{"role": "user", "content": "Say 1"}], **(columns or {"label": label})}])
        trainer = trl.GRPOTrainer(model, rewards, settings, data, data, processing_class=tokenizer)
        trainer.train()
        return list(trainer._logs["advantages"]), trainer.state.log_history[0]

    return run


def test_with_no_label_the_tasks_fields_are_read_from_the_columns(train, tmp_path):
    columns = {"gold_phrase": "a cup", "file": b"\xff", "note": None}
    advantages, _ = train(Reward(Config(task="phrase"), tmp_path / "run"), ["a cup", "a hat"], columns=columns)
    assert advantages[0] > 0 > advantages[1]
    assert [record.sample.label for record in read_run(tmp_path / "run")] == [{"gold_phrase": "a cup"}] * 2


def test_a_caption_column_reaches_the_draw_task_and_tells_groups_apart(tmp_path):
    Reward("draw", tmp_path)(["Draw it."] * 2, ["Sorry."] * 2, caption=["a cat", "a dog"])
    samples = [record.sample for record in read_run(tmp_path)]
    assert {sample.label["caption"] for sample in samples} == {"a cat", "a dog"} and samples[0].group != samples[
        1
    ].group


def test_an_unscored_sample_is_left_out_and_terms_are_logged(configure, train, tmp_path):
    configure()
    replies = ["0.25", "no", "0.75" + " and" * LIMIT]
    advantages, logs = train(reward, ["fail", *replies])
    samples = [record.sample for record in read_run(tmp_path / "run")]
    assert len({(sample.step, sample.group) for sample in samples}) == 1 and samples[0].step == 1
    assert [sample.completion[:4] for sample in samples if sample.truncated] == ["0.75"]
    assert logs["limner/scripted/said"] == 0.5
    assert logs["limner/unscored"] == logs["limner/health/truncated"] == 0.25
    assert logs["rewards/limner/mean"] == pytest.approx(1 / 3)
    assert advantages == pytest.approx([0, *train(reward, replies)[0]], abs=1e-6)


def test_beside_a_reward_of_the_users_own_the_metrics_are_under_limner(train, tmp_path):
    def brevity(completions, **_):
        return [1 / len(completion[0]["content"]) for completion in completions]

    advantages, logs = train([Reward(config_file(tmp_path)), brevity], ["0.5", "0.5 and so"], reward_weights=[1, 0.1])
    assert logs["limner/scripted/said"] == logs["limner/health/reward_mean"] == 0.5
    assert advantages[0] > 0 > advantages[1]


def test_two_rewards_log_under_two_names(train, tmp_path):
    config = config_file(tmp_path)
    with serving(config) as url:
        rewards = [Reward(config), Reward(url=url), Reward(Config.load(config)), Reward(config, name="mine")]
        _, logs = train(rewards, ["0.25", "0.75"])
    assert len({each.__name__ for each in rewards}) == 4
    for each in rewards:
        assert logs[f"rewards/{each.__name__}/mean"] == logs[f"{each.__name__}/health/reward_mean"] == 0.5


def test_an_evaluation_is_kept_apart_and_each_start_has_its_name(configure, train, tmp_path):
    configure()
    train(reward, ["0.25", "0.75"], eval_strategy="steps", eval_steps=1, per_device_eval_batch_size=2)
    train(reward, ["0.25", "0.75"])
    samples = [record.sample for record in read_run(tmp_path / "run")]
    assert [(sample.purpose, sample.step) for sample in samples[::2]] == [("train", 1), ("eval", 1), ("train", 1)]
    assert samples[0].launch == samples[2].launch != samples[4].launch


@pytest.mark.parametrize("parsed", [False, True])
def test_a_thought_that_the_template_opens_must_be_closed(configure, train, tmp_path, parsed):
    from trl.chat_template_utils import add_response_schema

    configure("phrase")
    thinking = qwen_tokenizer("qwen3_5_think")
    thinking = add_response_schema(thinking) if parsed else thinking
    train(reward, ["a cup" + " and" * LIMIT, "hm</think>a cup"], '{"gold_phrase": "a cup"}', thinking)
    scores = {record.sample.truncated: record.score for record in read_run(tmp_path / "run")}
    assert (scores[True].reward, scores[True].cause, scores[False].reward) == (0, "truncated", 1)


def test_thinking_between_special_tokens_is_no_part_of_the_answer(configure, train, tokenizer, tmp_path):
    configure("phrase")
    marking = copy.deepcopy(tokenizer)
    marking.add_tokens(GEMMA_MARKS, special_tokens=True)
    replies = ["<|channel>thought\ncup<channel|>no", "<|channel>thought\nno<channel|>cup"]
    advantages, _ = train(reward, replies, '{"gold_phrase": "cup"}', marking)
    assert advantages[0] < 0 < advantages[1]


def test_pictures_reach_tensorboard_and_wandb(configure, train, tokenizer, tmp_path, offline_wandb, monkeypatch):
    configure("painted")
    monkeypatch.setenv("TENSORBOARD_LOGGING_DIR", str(tmp_path / "board"))
    drawing = copy.deepcopy(tokenizer)
    drawing.add_tokens(sketches := [light_sketch(red) for red in (250, 50, 150)])
    train(reward, sketches, "{}", drawing, report_to=["tensorboard", "wandb"])
    reds, texts = tensorboard_contents(tmp_path / "board")
    assert reds == {("limner/best", 1): 250, ("limner/median", 1): 150, ("limner/worst", 1): 50}
    assert "red 0.98" in texts["limner/best", 1] and "Say 1" in texts["limner/best", 1]
    assert wandb_contents(offline_wandb)[0] == [50, 150, 250]


def test_an_outage_stops_training_with_its_cause(configure, train):
    configure(failures={"window": 2, "retries": 0})
    with pytest.raises(OutageError, match="the judge is down"):
        train(Reward(), ["fail", "fail"])


def test_strings_messages_and_content_blocks_score_alike(configure):
    configure()
    message = {"role": "assistant", "content": "0.5"}
    shapes = ["0.5", [message], [message | {"content": [{"type": "text", "text": "0.5", "image": None}]}]]
    assert reward(prompts=["1"] * 3, completions=shapes, other_column=[1, 2, 3]) == [0.5] * 3


def test_it_works_inside_a_running_loop_and_in_another_process(tmp_path):
    mine = Reward(config_file(tmp_path))

    async def inside():
        return mine(["1"], ["0.5"])

    assert asyncio.run(inside()) == asyncio.run(inside()) == [0.5]
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(['1'], ['0.5']))"
    assert subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(mine)).strip() == b"[0.5]"


def test_bad_settings_and_labels_are_named(configure):
    with pytest.raises(InputError, match=r"nowhere\.yaml: no such file"):
        Reward("nowhere.yaml")
    with pytest.raises(InputError, match="give them to `limner serve`"):
        Reward(run="somewhere", url="http://127.0.0.1:8077")
    configure()
    with pytest.raises(InputError, match=r"label: not a JSON object.*'anime'"):
        reward(["1"], ["1"], label=["anime"])


def test_variety_reorders_a_group(configure, train, tmp_path):
    configure("swatch", **VARIETY)
    assert_varied(train(reward, REPEATING, label='{"task": "swatch"}')[0], tmp_path / "run")


def test_beside_another_reward_an_unscored_sample_still_has_no_advantage(configure, train):
    configure()
    advantages, logs = train([reward, lambda completions, **_: [1.0] * len(completions)], ["fail", "0.25", "0.75"])
    assert advantages[0] == 0 and advantages[1] == -advantages[2] < 0
    assert logs["limner/unscored"] == pytest.approx(1 / 3)
