"""Each host trains, evaluates and resumes through its own code. Every curve must equal the mean taken from the log.

The first launch takes four steps and evaluates after them. The second resumes from the checkpoint before the third,
takes that step again with other replies, and stops. The log counts steps as the trainer does: only slime starts at 0.
"""

import asyncio
import json
import random
from pathlib import Path

import httpx
import pytest

import limner_plugin.hosts
from limner import Sample
from limner_plugin.client import Client
from limner_plugin.hosts.trl import reward
from support.curves import assert_curves_match_log, lines_of, viewer_curves
from support.data import write_jsonl
from support.hosts import host_module, needs_openrlhf, needs_slime, slime_args
from support.openrlhf import OpenRLHF
from support.server import serving
from support.slime import slime_rollouts
from support.training import prepared_job, write_recipe
from support.verl import Store, Verl, needs_verl, verl_config

FIRST = {step: ["no", "fail", f"0.{step + 1}", "0.5"] for step in range(4)}
RESUMED = {2: ["no", "1", "1", "1"]}
EVALUATION = ["0.75"] * 4


def check(run, expected, step_of=lambda line: line["sample"]["step"], first_step=0):
    """`expected` is the mean reward by step that the scripted replies earn."""
    lines = lines_of(run)
    resumed = [line for line in lines if line["sample"]["launch"] != lines[0]["sample"]["launch"]]

    def kept(line):
        return not resumed or line in resumed or step_of(line) < first_step + 2

    found = assert_curves_match_log(run, step_of, kept)
    assert found == pytest.approx({first_step + step: mean for step, mean in enumerate(expected)}, abs=1e-3)


def check_first_launch(run, **options):
    check(run, [0.6 / 3, 0.7 / 3, 0.8 / 3, 0.9 / 3], **options)
    assert viewer_curves(run)["evaluation"]["metrics"]["reward_mean"] == [(options.get("first_step", 0) + 3, 0.75)]


def check_resume(run, **options):
    check(run, [0.6 / 3, 0.7 / 3, 0.75], **options)


def test_trl(configure, tokenizer, tmp_path):
    import torch
    from datasets import Dataset
    from transformers import LlamaConfig, LlamaForCausalLM

    trl = pytest.importorskip("trl")
    configure()

    def train(script, steps, checkpoint=None):
        def generate(input_ids, **_):
            replies = script.get(trainer.state.global_step, EVALUATION)
            rows = [[*tokenizer.encode(reply), *[tokenizer.eos_token_id] * 8][:8] for reply in replies]
            return torch.cat([input_ids, torch.tensor(rows)], dim=1)

        shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **shape))
        model.generate = generate
        sizes = {"num_generations": 4, "per_device_train_batch_size": 4, "per_device_eval_batch_size": 4}
        settings = trl.GRPOConfig(
            output_dir=tmp_path / "out",
            max_completion_length=8,
            max_steps=steps,
            save_steps=2,
            eval_strategy="no" if checkpoint else "steps",
            eval_steps=4,
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            report_to="none",
            **sizes,
        )
        data = Dataset.from_list([{"prompt": [{"role": "user", "content": "Say 1"}], "label": "{}"}])
        trainer = trl.GRPOTrainer(model, reward, settings, data, data, processing_class=tokenizer)
        trainer.train(resume_from_checkpoint=checkpoint)

    train(FIRST, 4)
    check_first_launch(tmp_path / "run", first_step=1)
    train(RESUMED, 3, str(tmp_path / "out" / "checkpoint-2"))
    check_resume(tmp_path / "run", first_step=1)


@needs_slime
def test_slime(configure, tokenizer, tmp_path, monkeypatch):
    configure()
    replies = []

    def generate(request):
        text = f"{replies.pop(0)}<|im_end|>"
        return text, tokenizer.encode(text), False

    for name in ("sglang_rollout", "data_source"):
        monkeypatch.setattr(host_module(f"slime.rollout.{name}"), "load_tokenizer", lambda *_, **__: tokenizer)
        monkeypatch.setattr(host_module(f"slime.rollout.{name}"), "load_processor", lambda *_, **__: None)
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Say 1", "label": "{}"}])
    flags = (
        f"--custom-rm-path limner_plugin.hosts.slime.reward --prompt-data {rows} --input-key prompt --label-key label "
        "--rollout-batch-size 1 --n-samples-per-prompt 4 --num-rollout 9 --rollout-max-response-len 99 "
        "--rollout-num-gpus 1"
    )
    evaluating = f" --eval-interval 1 --eval-prompt-data held-out {rows} --n-samples-per-eval-prompt 4"
    with slime_rollouts(monkeypatch, generate) as take_step:
        for launch, script, checked in ("first", FIRST, check_first_launch), ("second", RESUMED, check_resume):
            monkeypatch.setenv("LIMNER_LAUNCH", launch)
            for step, group in script.items():
                replies[:] = group + EVALUATION
                take_step(slime_args((flags + evaluating * (step == 3)).split())[0], step)
            checked(tmp_path / "run")


@needs_openrlhf
@pytest.mark.parametrize("route", ["agent", "file"])
def test_openrlhf(configure, tokenizer, tmp_path, monkeypatch, route):
    """It gives no steps, so they follow from the config's sizes. Here each prompt says which step it belongs to."""
    configure(rollout={"group_size": 4, "groups_per_step": 2})
    monkeypatch.setattr("limner_plugin.hosts.groups.QUIET", 0.1)
    host, file = OpenRLHF(tokenizer), str(Path(limner_plugin.hosts.__file__).with_name("openrlhf_{}.py"))

    def launch(name, script):
        monkeypatch.setenv("LIMNER_LAUNCH", name)
        monkeypatch.setenv("LIMNER_FIRST_STEP", str(min(script)))
        if route == "agent":
            executor = host.engines._load_agent_executor(file.format("agent"))
        else:
            executor = host.engines.SingleTurnAgentExecutor([file.format("reward")])
        for step, replies in script.items():
            host.rollout(executor, *({"replies": replies, "prompt": f"{step} {name} {n}\n"} for n in range(2)))
        return executor

    def step_of(line):
        return int(line["sample"]["prompt"][0]) + 1

    held_out = {"replies": EVALUATION, "prompt": "3\n", "label": json.dumps({"limner_evaluation": True})}
    host.rollout(launch("first", FIRST), held_out)
    check_first_launch(tmp_path / "run", step_of=step_of, first_step=1)
    launch("second", RESUMED)
    check_resume(tmp_path / "run", step_of=step_of, first_step=1)


@needs_verl
def test_verl(configure, qwen, tmp_path, monkeypatch):
    from datasets import Dataset
    from transformers import AutoTokenizer

    tokenizer, replies = AutoTokenizer.from_pretrained(qwen), []

    async def generate(prompt_ids, images):
        return [*tokenizer.encode(replies.pop(0)), tokenizer.eos_token_id]

    Store(monkeypatch)
    tasks = [str(write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Say 1", "task": "scripted"}]))]
    settings = {"config": str(configure()), "reward": {}, "verl": {"gpus": 1}, "prompts": 1, "samples": 4, "steps": 1}
    *_, words = prepared_job(write_recipe(tmp_path, model=qwen, tasks=tasks, **settings), "verl", tmp_path / "job")
    verl = Verl(verl_config([*words, f"data.val_files={tmp_path}/eval.parquet"]), generate)
    rows = Dataset.from_parquet(verl.config.data.train_files).to_list()
    held_out = [row | {"extra_info": row["extra_info"] | {"split": "eval"}} for row in rows]
    Dataset.from_list(held_out).to_parquet(tmp_path / "eval.parquet")
    for launch, script, checked in ("first", FIRST, check_first_launch), ("second", RESUMED, check_resume):
        monkeypatch.setenv("LIMNER_LAUNCH", launch)
        for step, group in script.items():
            replies[:] = group + EVALUATION
            verl.step(step + 1)
            if step == 3:
                verl.step(step + 1, validate=True)
        checked(tmp_path / "run", first_step=1)


def test_the_server_with_samples_in_any_order(configure, tmp_path):
    def samples(script, launch, **fields):
        rows = [(step, reply) for step, replies in script.items() for reply in replies]
        random.Random(0).shuffle(rows)
        return [Sample(completion=reply, step=step, launch=launch, **fields) for step, reply in rows]

    with serving(configure(), tmp_path / "run") as url, Client(url) as client:
        for sample in samples(FIRST, "first") + samples({3: EVALUATION}, "first", purpose="eval"):
            client.score_sync([sample])
        check_first_launch(tmp_path / "run")
        asyncio.run(client.end_step())
        assert client.overview.health["reward_mean"] == pytest.approx(0.9 / 3, abs=1e-3)
        client.score_sync(samples(RESUMED, "second"))
        check_resume(tmp_path / "run")
        asyncio.run(client.end_step())
        assert client.overview.health["reward_mean"] == 0.75


def test_health_follows_the_configs_sizes_from_the_first_step(configure, tmp_path):
    """The samples come as OpenRLHF posts them to a URL, with no step and no group."""
    with serving(configure(rollout={"group_size": 4, "groups_per_step": 2}), tmp_path / "run") as url:
        for prompt in "ab":
            for reply in "no", "0.25", "0.25", "0.5":
                body = {"query": [f"{prompt}\n{reply}"], "prompts": [f"{prompt}\n"], "labels": [""]}
                httpx.post(f"{url}/reward", json=body, trust_env=False, timeout=None).raise_for_status()
        with Client(url) as client:
            asyncio.run(client.start())
    assert (client.overview.health["reward_mean"], client.overview.health["rejected"]) == (0.25, 0.25)
    assert assert_curves_match_log(tmp_path / "run", lambda line: 1) == {1: 0.25}
