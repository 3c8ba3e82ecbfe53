"""What would otherwise first go wrong on rented GPUs."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

from limner import Config, LimnerError, Pipeline, Sample
from limner_plugin.generation import load_model
from limner_plugin.hosts.slime.launcher.weights import add_missing_tensors
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.memory import PeakMemory
from limner_plugin.training.plan import make_plan
from limner_plugin.training.recipe import common_settings
from limner_plugin.training.smoke import SmokeResult, measured_seconds
from limner_plugin.training.warm_start import write_examples
from support.data import read_jsonl, write_jsonl
from support.qwen import tiny_qwen
from support.training import ANYTHING, dry_run, make_checkpoint, pretend_gpus, train, value, write_recipe

SMALL = {"steps": 100, "prompts": 1, "samples": 2, "max_response_tokens": 4}


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return tiny_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.mark.parametrize(
    ("setting", "rate", "dtype"),
    [
        ("seed=0", 1e-5, "bfloat16"),
        ("learning_rate=3e-6", 3e-6, "bfloat16"),
        ("trl.args.use_peft=false", 1e-6, "float32"),
    ],
)
def test_trl_trains_at_a_rate_and_precision_that_can_learn_and_generates_with_vllm(setting, rate, dtype):
    (flags,) = dry_run("qwen3.5-4b", "--host", "trl", "--set", setting)
    assert (float(value(flags, "--learning_rate")), value(flags, "--dtype")) == (rate, dtype)
    assert value(flags, "--vllm_importance_sampling_mode") == "token_truncate" and "--use_vllm" in flags


def test_verl_loses_the_checkpoints_that_a_resume_would_strand(tmp_path):
    plan = make_plan("qwen3.5-4b", "verl", [], tmp_path / "run", None, None)
    with plan.host.running(plan.jobs[0]):
        for step in 10, 20, 30, 40:
            make_checkpoint("verl", plan.jobs[0].checkpoints, step)
    assert sorted(path.name for path in plan.jobs[0].checkpoints.glob("global*")) == [
        "global_step_30",
        "global_step_40",
    ]


def test_slimes_result_gets_the_vision_tower_that_it_did_not_save(qwen, tmp_path):
    saved, whole = shutil.copytree(qwen, tmp_path / "model"), load_file(qwen / "model.safetensors")
    save_file({name: 2 * each for name, each in whole.items() if "visual" not in name}, saved / "model.safetensors")
    add_missing_tensors(saved, qwen)
    loaded = load_model(str(saved), True).state_dict()
    assert all(torch.equal(loaded[name], each * (1 if "visual" in name else 2)) for name, each in whole.items())


def test_the_smoke_test_goes_from_a_lora_warm_start_to_a_merged_model(qwen, tmp_path):
    turns = [{"role": "user", "content": "One"}, {"role": "assistant", "content": "red"}]
    examples = write_jsonl(tmp_path / "best.jsonl", [{"messages": turns}])
    lora = {"args": {"use_peft": True, "lora_r": 2, "lora_target_modules": ["down_proj"]}}
    recipe = write_recipe(tmp_path, model=str(qwen), trl=lora, warm_start={"batch_size": 1}, **SMALL)
    smoke = [recipe, "--host", "trl", "--smoke", "--warm-start", examples, "--run", tmp_path / "run"]
    train(*smoke, "--warm-start-only")  # As verl needs, which cannot share an environment with TRL.
    assert [path.name for path in tmp_path.glob("run/**/checkpoint-*")] == ["checkpoint-2"]
    said = train(*smoke).stdout
    assert "The smoke test passed" in said and "100 steps take" in said
    for folder in "warm-start/model", "model":
        weights = load_file(tmp_path / "run" / folder / "model.safetensors")
        assert weights.keys() == load_file(qwen / "model.safetensors").keys()
    assert not (tmp_path / "run/model").is_symlink()
    assert read_jsonl(tmp_path / "run/warm-start/examples.jsonl")[0]["chat_template_kwargs"] == {
        "enable_thinking": False
    }


def test_the_smoke_tests_hours_leave_out_compiling_and_count_each_checkpoint_once(tmp_path):
    with Pipeline(Config.model_validate(ANYTHING), tmp_path) as pipeline:
        for step in 1, 2, 3, 4:
            pipeline.score_sync([Sample(completion="a", step=step)])
    (log,) = tmp_path.glob("samples/*")
    times = [0, 900, 936, 1332]  # The first update compiles, and the third is saved.
    write_jsonl(log, [line | {"time": time} for line, time in zip(read_jsonl(log), times, strict=True)])
    result = SmokeResult(tmp_path, *measured_seconds(tmp_path), steps=300, saves=30, peak_ram_gb=1, peak_gpu_gb=0)
    assert "36.0 seconds" in str(result) and "300 steps take 6.0 hours" in str(result)


def test_the_peak_memory_leaves_out_the_judge_and_counts_shared_pages_once(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    pretend_gpus(monkeypatch, tmp_path, [70_000, 500])
    forking = "import os; held = b'x' * (200 << 20); os.fork(); os.fork(); print(flush=True); os.read(0, 1)"
    with PeakMemory(gpus=1) as before:
        pass
    with subprocess.Popen([sys.executable, "-c", forking], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as family:
        assert family.stdout.read(4) == b"\n" * 4
        with PeakMemory(gpus=1) as peak:
            pass
    assert peak.gpu == 500 << 20 and 100 << 20 < peak.ram - before.ram < 400 << 20


def test_at_full_length_trl_gives_vllm_no_token_to_stop_at(tmp_path):
    plan = make_plan("qwen3.5-4b", "trl", [("steps", 1)], tmp_path / "run", None, None)
    flags = plan.host.flags(replace(plan.jobs[0], full_length=True), prepare_data(plan, tmp_path)[""].inputs)
    assert json.loads(flags["generation_kwargs"]) == {"ignore_eos": True, "stop_token_ids": []}


def test_a_warm_start_leaves_out_by_name_what_a_reply_has_no_room_for(qwen, tmp_path, caplog):
    (tmp_path / "icons").mkdir()
    for name, shapes in {"cat": 1, "dog": 2, "fox": 3, "owl": 2, "huge-bus": 300}.items():
        body = "".join(f'<circle cx="{n % 20}" cy="9" r="{n % 7 + 1}"/>' for n in range(shapes))
        (tmp_path / f"icons/{name}.svg").write_text(f'<svg viewBox="0 0 24 24">{body}</svg>')
    replies = ["red", "red " * 600]
    turns = [[{"role": "user", "content": "One"}, {"role": "assistant", "content": reply}] for reply in replies]
    rows = write_jsonl(tmp_path / "best.jsonl", [{"messages": each} for each in turns])
    recipe = str(write_recipe(tmp_path, model=str(qwen)))

    def learned(limit, **source):
        settings = [*common_settings(**source), ("max_response_tokens", limit)]
        write_examples(make_plan(recipe, "trl", settings, tmp_path / "run", None, None), [])
        lines = read_jsonl(tmp_path / "run/warm-start/examples.jsonl")
        shutil.rmtree(tmp_path / "run")
        return [line["completion"][0]["content"] for line in lines]

    assert max(map(len, learned(500, examples=tmp_path / "icons"))) < 500 and "huge-bus.svg: left out" in caplog.text
    assert learned(500, warm_start=rows) == ["red"] and "best.jsonl, line 2: left out" in caplog.text
    with pytest.raises(LimnerError, match="max_response_tokens"):
        learned(1, warm_start=rows)


def test_the_smoke_test_names_the_stage_that_failed(qwen, tmp_path):
    recipe = write_recipe(tmp_path, model=str(qwen), trl={}, warm_start={"write": "./gone.py:write"}, **SMALL)
    with pytest.raises(LimnerError, match=r"(?s)the smoke test failed in .*gone\.py"):
        train(recipe, "--host", "trl", "--smoke", "--run", tmp_path / "run")


def test_a_resume_uses_the_stored_recipe_and_a_run_holds_no_password(tmp_path):
    reward = ANYTHING | {"judge": {"url": "http://me:sesame@127.0.0.1:9/v1"}}
    recipe = write_recipe(tmp_path, model="m", trl={}, reward=reward, temperature=0.5)
    plan = make_plan(str(recipe), "trl", [], tmp_path / "run", None, None)
    plan.state.save(plan.run)
    make_checkpoint("trl", plan.run / "checkpoints", 2)
    recipe.write_text(recipe.read_text().replace("temperature: 0.5", "temperature: 0.9"))
    (flags,) = dry_run(recipe, "--host", "trl", "--resume", plan.run)
    assert value(flags, "--temperature") == "0.5" and "sesame" not in (plan.run / "train.json").read_text()
