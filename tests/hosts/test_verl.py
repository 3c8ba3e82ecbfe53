"""Both routes, through verl's own command line, dataset, agent loop, reward worker, replay buffer and advantages."""

import asyncio
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import InputError, OutageError, read_run
from limner_plugin.hosts import groups
from limner_plugin.hosts.verl import compute_score
from limner_plugin.hosts.verl.launcher.overrides import as_overrides, read_overrides
from support.data import write_jsonl
from support.hosts import REPEATING, VARIETY, assert_varied
from support.training import prepared_job, write_recipe
from support.verl import Store, Verl, advantages, needs_verl, verl_config

pytestmark = needs_verl

GROUP = ["0.125", "0.25", "0.75"]
STOCK_SAMPLER = "trainer.v1.sampler.custom_sampler.path=null"
FUNCTION = [
    "reward.reward_manager.source=register",
    "reward.reward_manager.name=naive",
    "reward.custom_reward_function.path=pkg://limner_plugin.hosts.verl",
]


@pytest.fixture
def verl(configure, qwen, tmp_path, monkeypatch):
    """Makes verl's rollout for the command of `limner train`, with one prompt for each group of scripted replies."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(qwen)
    monkeypatch.setattr(groups, "QUIET", 0.3)

    def make(*scripts, overrides=(), label=None, **reward):
        Store(monkeypatch)
        rows = [{"prompt": f"Prompt {n}.", **(label or {"task": "scripted"})} for n in range(len(scripts))]
        sizes = {"prompts": len(scripts), "samples": len(scripts[0]), "steps": 1, "max_response_tokens": 20}
        settings = {
            "config": str(configure(*filter(None, [(label or {}).get("task")]), **reward)),
            "reward": {},
            "verl": {"gpus": 1},
            **sizes,
        }
        tasks = [str(write_jsonl(tmp_path / "rows.jsonl", rows))]
        *_, words = prepared_job(write_recipe(tmp_path, model=qwen, tasks=tasks, **settings), "verl", tmp_path / "job")
        left = [list(script) for script in scripts]

        async def generate(prompt_ids, images):
            """`...` ends a reply that runs to the limit, and `~` one that comes late."""
            number = int(tokenizer.decode(prompt_ids).partition("Prompt ")[2][0])
            reply = left[number].pop(0)
            left[number].append(reply)
            while reply.endswith("~") and not read_run(tmp_path / "run"):
                await asyncio.sleep(0.05)
            ids = tokenizer.encode(reply.ljust(20) if reply.endswith("...") else reply)
            return ids + [tokenizer.eos_token_id] * (len(ids) < 20)

        return Verl(verl_config([*words, *overrides]), generate)

    return make


def rewards(samples):
    return [sample.rm_scores.sum().item() for sample in samples]


def test_the_manager_logs_the_step_the_group_the_prompt_and_truncation(verl, tmp_path):
    samples, metrics = verl(["0.25", "0.75 and..."], ["no", "1"]).step(7)
    assert sorted(rewards(samples)) == [0, 0.25, 0.75, 1]
    assert sorted(advantages(samples)) == pytest.approx([-(0.5**0.5)] * 2 + [0.5**0.5] * 2, abs=1e-4)
    logged = {record.sample.completion.strip(): record.sample for record in read_run(tmp_path / "run")}
    assert [text for text, sample in logged.items() if sample.truncated] == ["0.75 and..."]
    assert logged["0.25"].group == logged["0.75 and..."].group != logged["no"].group == logged["1"].group
    assert {(sample.step, sample.purpose) for sample in logged.values()} == {(7, "train")}
    assert len({sample.launch for sample in logged.values()} - {None}) == 1
    assert logged["no"].prompt.endswith("Prompt 1.<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n")
    assert (metrics["limner/scripted/said"], metrics["limner/rejected"]) == (2 / 3, 0.25)
    assert (metrics["limner/health/truncated"], metrics["limner/health/reward_mean"]) == (0.25, 0.5)


@pytest.mark.parametrize("overrides", [[], FUNCTION, ["reward.num_workers=2"]], ids=["manager", "function", "workers"])
def test_an_unscored_sample_has_no_advantage(verl, overrides):
    samples, metrics = verl(["fail", *GROUP], ["fail"] * 4, overrides=overrides).step(1)
    by_reward = dict(zip(rewards(samples), advantages(samples), strict=True))
    assert {0.125, 0.25, 0.75} < by_reward.keys() and by_reward[0.375] == 0
    assert advantages(samples).count(0) == 5 and metrics["limner/unscored"] == 5 / 8


def test_an_unscored_sample_waits_for_the_rest_of_its_group(verl):
    samples, _ = verl(["fail", "0.25 ~", "0.75 ~"]).step(1)
    assert sorted(rewards(samples)) == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("overrides", [[], FUNCTION], ids=["manager", "function"])
def test_an_outage_stops_the_run_before_its_step_is_learnt(verl, overrides, caplog):
    rollout = verl(["0.5", "1"], ["fail", "fail"], overrides=overrides, failures={"window": 2, "retries": 0})
    with pytest.raises(OutageError, match="nothing was learnt"):
        rollout.step(1)
    assert "Limner stopped the run" in caplog.text and "the judge is down" in caplog.text


def test_with_verls_own_sampler_an_outage_stops_the_run_by_the_next_step(verl):
    failures = {"window": 2, "retries": 0}
    rollout = verl(["0.5", "1"], ["fail", "fail"], overrides=[*FUNCTION, STOCK_SAMPLER], failures=failures)
    with pytest.raises(RuntimeError, match="no materializable trajectories"):
        for step in (1, 2):
            rollout.step(step)


def test_a_thought_that_the_template_opens_must_be_closed(verl):
    thinking = ["+data.apply_chat_template_kwargs={enable_thinking:true}"]
    rollout = verl(["a cup...", "</think>a cup"], label={"task": "phrase", "gold_phrase": "a cup"}, overrides=thinking)
    assert sorted(rewards(rollout.step(1)[0])) == [0, 1]


def test_thinking_between_special_tokens_is_no_part_of_the_answer(verl):
    replies = ["<|channel>thought\ncup<channel|>no", "<|channel>thought\nno<channel|>cup"]
    assert sorted(rewards(verl(replies, label={"task": "phrase", "gold_phrase": "cup"}).step(1)[0])) == [0, 1]


@pytest.mark.parametrize("overrides", [[], FUNCTION], ids=["manager", "function"])
def test_validation_is_kept_apart_from_training(verl, tmp_path, overrides):
    from datasets import Dataset

    rollout = verl(["0.25", "0.75"], overrides=[*overrides, f"data.val_files={tmp_path}/eval.parquet"])
    rows = Dataset.from_parquet(rollout.config.data.train_files).to_list()
    held_out = [row | {"extra_info": row["extra_info"] | {"split": "eval"}} for row in rows]
    Dataset.from_list(held_out).to_parquet(tmp_path / "eval.parquet")
    rollout.step(3)
    rollout.step(3, validate=True)
    assert [record.sample.purpose for record in read_run(tmp_path / "run")] == ["train", "train", "eval"]


def test_the_plain_function_takes_its_settings_as_keywords_and_names_a_bad_label(configure, monkeypatch):
    config = str(configure())
    monkeypatch.delenv("LIMNER_CONFIG")

    def call(label):
        known = {"data_source": "mine", "solution_str": "0.5", "extra_info": {}, "reward_router_address": None}
        return asyncio.run(compute_score(ground_truth=label, config=config, **known))

    with pytest.raises(InputError, match="unknown task 'sculpt'"):
        call(json.dumps({"task": "sculpt"}))
    assert call({"task": "scripted"})["score"] == call("")["limner/scripted/said"] == 0.5


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_hydra_reads_any_path_back(name):
    from hydra.core.override_parser.overrides_parser import OverridesParser

    path = Path("/runs", name)
    (word,) = as_overrides({"key": path})
    assert OverridesParser.create().parse_override(word).value() == str(path)


def test_typed_overrides_reach_hydra_unchanged():
    words = ["trainer.logger=['console','wandb']", "+a.b={c:1}", "x=1e-6", "~y", "z=${a.b}", "name='a b'"]
    assert as_overrides(read_overrides(words)) == words
    with pytest.raises(InputError, match="as KEY=VALUE"):
        read_overrides(["--lr", "1"])


def test_variety_reorders_a_group(verl, tmp_path):
    samples, _ = verl(REPEATING, label={"task": "swatch"}, **VARIETY).step(1)
    lowest, *repeats, highest = sorted(rewards(samples))
    assert_varied([*repeats, highest, lowest], tmp_path / "run")


@pytest.mark.parametrize("lengths", [[8, 8], [5], [5, 7]])
def test_samples_of_equal_length_keep_their_positions(verl, lengths):
    import torch
    from tensordict import TensorDict
    from verl.utils.config import omega_conf_to_dataclass
    from verl.utils.tensordict_utils import index_select_tensor_dict
    from verl.workers import engine_workers

    omega_conf_to_dataclass(verl(["0", "1"]).config.actor_rollout_ref.model)  # As each of its workers does.
    positions = [torch.arange(4 * length).reshape(4, length) + number for number, length in enumerate(lengths)]
    as_stored = torch.nested.as_nested_tensor(positions, layout=torch.jagged)
    batch = TensorDict({"position_ids": as_stored}, batch_size=len(lengths))
    engine_workers.maybe_fix_3d_position_ids(batch)
    (last,) = index_select_tensor_dict(batch, [len(lengths) - 1])["position_ids"].unbind()
    assert last.equal(positions[-1])
