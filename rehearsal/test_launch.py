"""A tiny random Qwen3.5 through `limner train`, on each real trainer with real vLLM."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import pytest
from launches import (
    LIMNER,
    PROMPTS,
    SAMPLES,
    TOKENS,
    WITHOUT_CUDA,
    assert_health_on_time,
    limner,
    serving,
    trainers_rewards,
    vllm_serving,
    weights_in_vllm,
    weights_of,
)

from limner import read_run
from limner.runs.run import Run
from support.data import read_jsonl
from support.server import until


def assert_logged_as_trained(host, run, said, steps):
    logged = Run.read(run)
    assert len(logged.table) == steps * PROMPTS * SAMPLES
    assert {tally.step: tally.samples for tally in logged.training} == dict.fromkeys(
        range(1, steps + 1), PROMPTS * SAMPLES
    )
    assert all(tally.figures["group_spread"] > 0 and not tally.figures["unscored"] for tally in logged.training)
    ours = {tally.step: tally.figures["reward_mean"] for tally in logged.training}
    assert trainers_rewards(host, run, said) == pytest.approx(ours, abs=1e-6)
    if host == "openrlhf":
        assert_health_on_time("sameness", run, said)


def assert_vllm_followed(folder, start, engines=1):
    """Each engine generated with the starting weights, and later with others."""
    histories = weights_in_vllm(folder)
    assert len(histories) == engines
    for history in histories:
        assert start in history[:-1]
        assert history[-1] == histories[0][-1] != start


def viewers_rewards(address):
    points = httpx.get(f"{address}api/runs/0/curves").json()["metrics"].get("reward_mean", [])
    return dict(points)


@pytest.mark.parametrize("host", WITHOUT_CUDA)
def test_from_the_launch_to_serving_the_result(host, launch, qwen, tmp_path):
    train, run, log = launch(host), tmp_path / "run", tmp_path / "train.log"
    said = limner(log, *train, "--run", run)
    assert_logged_as_trained(host, run, said, steps=2)
    assert_vllm_followed(tmp_path, weights_of(qwen))
    after_two_steps = weights_of(run / "model")

    with (
        serving([*LIMNER, "view", run, "--port", 0], tmp_path / "view.log", r"Open (\S+)\n") as viewer,
        ThreadPoolExecutor() as pool,
    ):
        until(lambda: len(viewers_rewards(viewer[1])) == 2)
        resuming = pool.submit(limner, log, *train, "--resume", run, "--steps", 4)
        while not resuming.done() and 3 not in viewers_rewards(viewer[1]):
            wait([resuming], timeout=1)
        assert not resuming.done(), resuming.result()
        said += resuming.result()
        until(lambda: len(viewers_rewards(viewer[1])) == 4)
        assert viewers_rewards(viewer[1]) == pytest.approx(trainers_rewards(host, run, said), abs=1e-6)
    assert_logged_as_trained(host, run, said, steps=4)
    assert_vllm_followed(tmp_path, after_two_steps)
    assert list(Counter(record.sample.prompt for record in read_run(run)).values()) == [SAMPLES] * 8

    with vllm_serving(run / "model", tmp_path / "vllm.log", "--max-model-len", 512) as url:
        options = ["--data", tmp_path / "rows.jsonl", "--config", tmp_path / "reward.yaml", "--max-tokens", TOKENS]
        limner(log, "eval", "served", "--url", url, *options, "--k", 2, "--run", tmp_path / "eval")
    rewards = [record.score.reward for record in read_run(tmp_path / "eval")]
    assert len(rewards) == 16 and max(rewards) > 0
    assert weights_in_vllm(tmp_path) == [[weights_of(run / "model")]]


def test_the_27b_recipes_flags_on_two_gpus(launch, qwen, tmp_path):
    """ZeRO stage 3 with the optimiser in RAM. Each GPU has its own engine, where the recipe spreads one over four."""
    train = launch("openrlhf", "qwen3.8-27b", gpus=2, args={"vllm.tensor_parallel_size": 1})
    said = limner(tmp_path / "train.log", *train, "--run", tmp_path / "run")
    assert_logged_as_trained("openrlhf", tmp_path / "run", said, steps=2)
    assert_vllm_followed(tmp_path, weights_of(qwen), engines=2)
    assert len(list(tmp_path.glob("run/checkpoints/_actor/*/zero_pp_rank_*_model_states.pt"))) == 2
    assert weights_of(tmp_path / "run/model") != weights_of(qwen)


def test_images_in_the_prompt(launch, qwen, tmp_path):
    said = limner(tmp_path / "train.log", *launch("openrlhf", "copy", images=True), "--run", tmp_path / "run")
    assert_logged_as_trained("openrlhf", tmp_path / "run", said, steps=2)
    assert_vllm_followed(tmp_path, weights_of(qwen))
    assert all(len(record.prompt_images) == 1 for record in read_run(tmp_path / "run"))


def test_episodes_at_full_length_in_the_smoke_test(launch, tmp_path):
    train, run = launch("trl", "revise", reward={"episode": {"picture_size": 64}}), tmp_path / "run"
    said = limner(tmp_path / "train.log", *train, "--smoke", "--run", run)
    assert "The smoke test passed" in said
    assert_logged_as_trained("trl", run, said, steps=5)
    records = read_run(run)
    assert all(len(record.score.turn_rewards) == 2 for record in records)
    assert {line["completions/min_length"] for line in read_jsonl(run / "metrics.jsonl")} == {2 * TOKENS}
