"""The reward reaches OpenRLHF's optimiser with the right sign, and on the right samples."""

from statistics import fmean

import pytest
from launches import assert_health_on_time, limner, trainers_rewards

from support.data import write_jsonl

STEPS, SAMPLES, WINDOW = 24, 8, 4
KEYWORD = "120"
"""A quarter of the tiny model's tokens hold it, and each reply is one token."""


@pytest.mark.parametrize("learning_rate", [0.03, 0])
def test_the_reward_rises_only_with_a_learning_rate(learning_rate, launch, tmp_path):
    rows = [{"prompt": f"Say {KEYWORD}, take {number}.", "required_keywords": [KEYWORD]} for number in range(8)]
    task = {"tasks": [str(write_jsonl(tmp_path / "keywords.jsonl", rows))], "config": None}
    sizes = {"steps": STEPS, "save_every": STEPS, "samples": SAMPLES, "max_response_tokens": 1}
    flags = {"actor.adam.lr": learning_rate, "train.micro_batch_size": SAMPLES, "rollout.micro_batch_size": SAMPLES}
    said = limner(tmp_path / "train.log", *launch("openrlhf", args=flags, **task, **sizes), "--run", tmp_path / "run")

    rewards = list(trainers_rewards("openrlhf", tmp_path / "run", said).values())
    first, last = fmean(rewards[:WINDOW]), fmean(rewards[-WINDOW:])
    print(f"The mean reward of {WINDOW} steps went from {first:.2f} to {last:.2f}: {rewards}")
    assert len(rewards) == STEPS
    assert_health_on_time("alarms", tmp_path / "run", said)
    if learning_rate:
        assert last > 0.8 and last > first + 0.3
    else:
        assert last == pytest.approx(0.25, abs=0.17)  # That is three standard errors.
