"""A resumed run keeps its reward and its sizes, whichever release started it."""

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


def test_a_run_of_the_first_release_resumes_with_its_reward_and_sizes(old_run):
    arguments = ["qwen3.5-4b", "--host", "openrlhf", "--resume", old_run]
    assert make_plan("qwen3.5-4b", "openrlhf", [], None, old_run, None).jobs[0].config.version == 1
    assert "reward has changed" not in train("--dry-run", *arguments).stderr
    (flags,) = dry_run(*arguments)
    names = ("--train.batch_size", "--rollout.max_new_tokens", "--ds.zero_stage")
    assert [value(flags, name) for name in names] == ["64", "3072", "3"]
    with pytest.raises(InputError, match="resume with --set updates=1"):
        dry_run(*arguments, "--set", "updates=8")


def test_a_change_of_reward_is_announced(old_run):
    said = train("--dry-run", "qwen3.5-4b", "--host", "openrlhf", "--resume", old_run, "--set", "reward.version=2")
    assert "The reward has changed" in said.stderr and "version from 1 to 2" in said.stderr


def test_a_new_run_gets_the_new_reward_and_keeps_it(tmp_path):
    job = make_plan("qwen3.5-4b", "verl", [("steps", 12)], tmp_path, None, None).jobs[0]
    save_config(with_only_tasks(job.config, ["eye"]), tmp_path)
    make_checkpoint("verl", tmp_path / "checkpoints", 10)
    resumed = make_plan("qwen3.5-4b", "verl", [], None, tmp_path, None).jobs[0]
    assert job.config.version == resumed.config.version == 2
    assert "reward has changed" not in train("--dry-run", "qwen3.5-4b", "--host", "verl", "--resume", tmp_path).stderr
