"""Pictures and alarms in the real TensorBoard and W&B, offline."""

from types import SimpleNamespace

import pytest

from limner import Sample, Score
from limner_plugin.client import Client
from limner_plugin.hosts.registry import host_named
from limner_plugin.hosts.trackers import TensorBoardTracker, open_trackers, show_step
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.pictures import pictures_sent
from limner_plugin.training.plan import make_plan
from limner_plugin.training.recipe import host_flags
from support.data import png
from support.logs import tensorboard_contents, wandb_contents
from support.server import config_file, light_sketch, serving
from support.training import write_recipe


def drawn(red, reason=None):
    score = Score(status="ok", reward=red / 255, terms={"red": red / 255}, reason=reason, png=png((red, 0, 0)))
    return Sample(completion="", prompt="<|im_start|>user\nPaint it red"), score


def test_alarms_are_shown_and_the_policys_words_stay_text(tmp_path, offline_wandb):
    trackers = open_trackers(tmp_path / "board", {"project": "test"})
    unscored = Sample(completion=""), Score(status="unscored", reward=None, png=png("white"))
    show_step(lambda: trackers, 3, [drawn(10, "\n![](x.png)\x1b"), drawn(90), unscored], ["the reward fell"])
    reds, texts = tensorboard_contents(tmp_path / "board")
    assert (reds["limner/best", 3], reds["limner/worst", 3]) == (90, 10)
    assert all(line.startswith("    ") and line.isprintable() for line in texts["limner/worst", 3].splitlines())
    assert "the reward fell" in texts["limner/alarms", 3] and "the reward fell" in wandb_contents(offline_wandb)[1]


def test_a_failure_to_log_is_a_warning_and_spares_the_other_tracker(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert open_trackers(tmp_path / "file/board", None) == []
    broken = TensorBoardTracker(SimpleNamespace())
    show_step(lambda: [broken, *open_trackers(tmp_path / "board", None)], 1, [drawn(90)], [])
    assert caplog.text.count("could not send pictures") == 2
    assert tensorboard_contents(tmp_path / "board")[0]["limner/best", 1] == 90


@pytest.mark.parametrize(
    ("host", "words"),
    [
        ("openrlhf", ["--logger.tensorboard_dir", "board", "--logger.wandb.key", "unused"]),
        ("verl", ["trainer.logger=[tensorboard,wandb]"]),
    ],
)
def test_the_launcher_shows_each_step_for_a_host_with_no_hook(tmp_path, monkeypatch, offline_wandb, qwen, host, words):
    monkeypatch.chdir(tmp_path)
    recipe = write_recipe(tmp_path, model=qwen, prompts=1, samples=2, steps=1, **{host: {"gpus": 1}})
    plan = make_plan(str(recipe), host, host_flags(host_named(host), words), tmp_path / "run", None, None)
    job = plan.jobs[0]
    trackers = plan.host.trackers(job, plan.host.flags(job, prepare_data(plan)[""].inputs))
    with serving(config_file(tmp_path, "painted"), job.folder) as url, Client(url) as server:
        server.score_sync([Sample(completion="from before the resume")])
        with pictures_sent(job, 10, trackers):
            for reds in ((20, 40), (80, 60)):
                server.score_sync([Sample(completion=light_sketch(red), launch="b", first_step=11) for red in reds])
    reds, _ = tensorboard_contents(tmp_path)
    assert [reds[f"limner/{rank}", step] for step in (11, 12) for rank in ("worst", "best")] == [20, 40, 60, 80]
    assert set(wandb_contents(offline_wandb)[0]) == {20, 40, 60, 80}
