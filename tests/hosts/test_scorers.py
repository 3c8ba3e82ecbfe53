"""The scorers that adapters share."""

from pathlib import Path

from limner import Sample
from limner_plugin.hosts.scorers import running_scorer, scorer_for
from support.server import config_file


def test_every_way_of_writing_a_path_gives_one_scorer(tmp_path, monkeypatch):
    config = config_file(tmp_path)
    monkeypatch.chdir(tmp_path)
    ways = [(config, tmp_path / "run"), (str(config), "run"), (Path("reward.yaml"), "./run/")]
    assert len({scorer_for(*way) for way in ways}) == 1


def test_an_edited_config_counts_for_a_new_reward_but_not_in_a_running_job(tmp_path):
    config = config_file(tmp_path)
    first = running_scorer(config)
    config_file(tmp_path, "phrase")
    assert running_scorer(config) is first
    (score,) = scorer_for(config).score_sync([Sample(completion="a cup", label={"gold_phrase": "a cup"})])
    assert score.reward == 1
    assert first.score_sync([Sample(completion="0.5")])[0].reward == 0.5
