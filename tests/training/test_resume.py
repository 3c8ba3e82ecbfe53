"""A resumed run keeps its reward and its number of updates."""

import json

import pytest

from limner import InputError
from limner_plugin.training.plan import make_plan
from limner_plugin.training.reward_config import save_config, with_only_tasks
from support.training import dry_run, make_checkpoint, train, value


@pytest.fixture
def old_run(tmp_path):
    """The files of `limner train qwen3.5-4b --host openrlhf` in Limner 0.1, after ten steps."""
    state = {"version": 1, "host": "openrlhf", "model": "Qwen/Qwen3.5-4B", "settings": [["steps", 12]]}
    (tmp_path / "train.json").write_text(json.dumps(state))
    (tmp_path / "reward.yaml").write_text("version: 1\ntask: eye\ntasks:\n  eye: {}\n")
    make_checkpoint("openrlhf", tmp_path / "checkpoints", 10)
    return tmp_path


def test_a_run_of_the_first_release_resumes_with_its_updates_under_todays_reward(old_run, caplog):
    arguments = ["qwen3.5-4b", "--host", "openrlhf", "--resume", old_run]
    with pytest.raises(InputError, match="resume with --set updates=1"):
        dry_run(*arguments)
    (flags,) = dry_run(*arguments, "--set", "updates=1", "--", "--ds.zero_stage", 3)
    assert [value(flags, name) for name in ("--train.batch_size", "--ds.zero_stage")] == ["64", "3"]
    assert "version 1 gets today's rewards" in caplog.text


def test_a_run_keeps_its_reward_and_a_change_is_announced(tmp_path):
    plan = make_plan("qwen3.5-4b", "verl", [("steps", 12), ("reward.tasks.eye.floor", 0.1)], tmp_path, None, None)
    plan.state.save(tmp_path)
    save_config(with_only_tasks(plan.jobs[0].config, ["eye"]), tmp_path)
    make_checkpoint("verl", tmp_path / "checkpoints", 10)
    assert make_plan("qwen3.5-4b", "verl", [], None, tmp_path, None).jobs[0].config.build("eye")[0].floor == 0.1
    resume = ["--dry-run", "qwen3.5-4b", "--host", "verl", "--resume", tmp_path]
    assert "reward has changed" not in train(*resume).stderr
    assert "floor from 0.1 to 0.2" in train(*resume, "--set", "reward.tasks.eye.floor=0.2").stderr
