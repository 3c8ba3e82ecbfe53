"""A two-stage curriculum on TRL's real trainer, with SmolVLM's processor and architecture at the smallest size."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
import torch
from safetensors.torch import load_file

from limner import read_run
from limner_plugin.hosts.trl.launcher.callbacks import RememberedReward, StepMonitor
from limner_plugin.hosts.trl.launcher.grpo import load_policy, parse
from support.data import SMOLVLM, data_url, read_jsonl, tiny_vision_model, write_jsonl
from support.training import dry_run, train, write_recipe


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """LIMNER_TEST_SMOLVLM=1 runs these with the real weights, which takes minutes."""
    return SMOLVLM if os.environ.get("LIMNER_TEST_SMOLVLM") else str(tiny_vision_model(tmp_path_factory.mktemp("m")))


def adapter(folder):
    weights = load_file(folder / "adapter_model.safetensors")
    return torch.cat([weight.flatten() for name, weight in sorted(weights.items()) if "text_model" in name])


def wait_for_end(process):
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)


def test_a_curriculum_carries_its_adapter_on_and_resumes_after_a_kill(tmp_path, model):
    run, hold = tmp_path / "run", tmp_path / "hold"
    for name, colour in (("pictures", "red"), ("unseen", "blue")):
        write_jsonl(tmp_path / f"{name}.jsonl", [{"prompt": "<image>What?", "image": data_url(colour)}])
    held = {"tasks": {"anything": {"terms": {"checksum": {"hold": str(hold)}}}}}
    stages = [
        {"name": "words", "steps": 5, "rules": {"advance_at": 0.2, "window": 1}},
        {"name": "pictures", "tasks": "./pictures.jsonl", "held_out": "./unseen.jsonl", "reward": held},
    ]
    # The second stage learns too slowly to move far, which shows where it began.
    stages[1] |= {"steps": 2, "learning_rate": 1e-5, "rules": {"probe_drop": 1}}
    args = {"use_peft": True, "lora_r": 2, "lora_target_modules": ["down_proj"]}
    trl = {"args": args, "processor": {"do_image_splitting": False}}
    small = {"prompts": 1, "samples": 2, "max_response_tokens": 4, "save_every": 1, "learning_rate": 1e-2}
    recipe = write_recipe(tmp_path, model=model, stages=stages, trl=trl, **small)

    hold.with_suffix(".on").touch()
    launcher = subprocess.Popen(
        [sys.executable, "-m", "limner_plugin.cli", "train", recipe, "--host", "trl", "--run", run]
    )
    try:
        while not hold.with_suffix(".reached").exists():
            assert launcher.poll() is None
            time.sleep(0.1)
        children = psutil.Process(launcher.pid).children(recursive=True)
        (trainer,) = (child for child in children if "limner_plugin.hosts.trl.launcher.grpo" in child.cmdline())
    finally:
        launcher.kill()
        launcher.wait()
    wait_for_end(trainer)
    hold.with_suffix(".on").unlink()
    for child in children:
        wait_for_end(child)

    assert "resuming after step 1 of 2" in train(recipe, "--host", "trl", "--resume", run).stderr
    events = [(event["stage"], event["step"], event.get("reason")) for event in read_jsonl(run / "events.jsonl")]
    assert events == [
        *(("words", 0, None), ("words", 1, "target")),
        *(("pictures", 0, None), ("pictures", 1, None), ("pictures", 2, "budget")),
    ]
    words, pictures = run / "stages/words", run / "stages/pictures"
    assert [line["step"] for line in read_jsonl(pictures / "metrics.jsonl")] == [1, 2]
    assert [line["step"] for line in read_jsonl(pictures / "probes.jsonl")] == [0, 2]
    assert [record.sample.name for record in read_run(pictures / "probes")] == ["probe"] * 2
    assert {record.sample.prompt for record in read_run(pictures)} == {"What?"}
    saved = ((words, 1), (pictures, 1), (pictures, 2))
    first, halfway, last = (adapter(stage / f"checkpoints/checkpoint-{step}") for stage, step in saved)
    assert 0 < (halfway - first).abs().max() < 1e-4 and 0 < (last - halfway).abs().max() < 1e-4


def test_a_stage_with_full_weights_continues_from_the_one_before(tmp_path, model):
    recipe = write_recipe(tmp_path, model=model, stages=[{"name": "a"}, {"name": "b"}])
    first, second = dry_run(recipe, "--host", "trl", "--run", tmp_path)
    policy, new_adapter = load_policy(*parse(first))
    assert new_adapter is None
    policy.lm_head.weight.data.fill_(0.5)
    policy.save_pretrained(tmp_path / "stages/a/model")
    assert (load_policy(*parse(second))[0].lm_head.weight == 0.5).all()


@pytest.mark.parametrize(("rewards", "moves"), [((0.5, 0.5, 0.25, 0.25), False), ((0.5, 0.5, 0.25, 0.5), True)])
def test_a_step_with_no_spread_leaves_the_weights_alone(tmp_path, rewards, moves):
    layer, reward = torch.nn.Linear(1, 1), RememberedReward()
    optimizer = torch.optim.AdamW(layer.parameters())
    layer(torch.ones(1)).backward()
    optimizer.step()
    optimizer.zero_grad(set_to_none=False)
    before, reward.latest = layer.weight.item(), rewards
    args = SimpleNamespace(num_generations=2, fp16=False, beta=0)
    StepMonitor(tmp_path, reward, None, None).on_pre_optimizer_step(args, None, None, model=layer)
    optimizer.step()
    assert (layer.weight.item() != before) == moves
