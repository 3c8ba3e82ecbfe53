"""What users stored with release 8002147 opens whole."""

from pathlib import Path

import pytest
import yaml

from limner import Config, read_run
from limner.runs.log import latest_settings
from limner_plugin.evaluation.journal import Journal, read_settings
from support.data import read_jsonl
from support.training import dry_run, make_checkpoint, value

pytestmark = pytest.mark.parametrize("project", ["0.3"], indirect=True)

CONFIGS = sorted(file.name for file in Path(__file__).with_name("0.3").glob("configs/*.yaml"))


def assert_nothing_is_lost_in_silence(stored, config, log):
    """Each term and option that was stored is still in force, or a warning names it."""
    for task, section in stored["tasks"].items():
        terms = config.build(task)[1]
        for name, options in section["terms"].items():
            if options is None:
                assert name not in terms
            elif name not in terms:
                assert f"terms.{name}" in log
            else:
                now = terms[name].model_dump(mode="json")
                numbers = {key: number for key, number in options.items() if isinstance(number, int | float)}
                lost = [key for key, number in numbers.items() if now.get(key) != number]
                assert [key for key in lost if f"terms.{name}.{key}" not in log] == []


@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_loads_and_loses_nothing_in_silence(project, name, caplog):
    file = project / "configs" / name
    assert_nothing_is_lost_in_silence(yaml.safe_load(file.read_text()), Config.load(file), caplog.text)


@pytest.mark.parametrize("name", ["draw", "eye", "evaluation", "training"])
def test_the_settings_of_a_run_load_and_lose_nothing_in_silence(project, name, caplog):
    run = project / "runs" / name
    settings = latest_settings(run)
    assert_nothing_is_lost_in_silence(settings.config, settings.stored_config(run), caplog.text)


def test_a_stored_copy_config_no_longer_says_to_stretch_the_picture(project):
    assert Config.load("configs/resolved-copy.yaml").resolved()["tasks"] == Config.load("vectorise").resolved()["tasks"]


def test_a_run_keeps_its_rewards_after_variety(project):
    varied = [record for record in read_run("runs/draw") if record.after_variety is not None]
    assert varied and all(record.after_variety <= record.score.reward for record in varied)


def test_an_evaluation_keeps_its_settings_and_every_reply(project):
    run = project / "runs/evaluation"
    settings, replies = read_settings(run), read_jsonl(run / "replies.jsonl")
    assert (settings["the model"], settings["--k"], len(replies)) == ("policy", 2, 4)
    journal = Journal(run, settings)
    assert [journal.get(line["sample"], line["turn"]).text for line in replies] == [line["text"] for line in replies]


def test_a_training_run_resumes_with_its_settings(project):
    make_checkpoint("trl", project / "runs/training/checkpoints", 2)
    (flags,) = dry_run("recipe.yaml", "--host", "trl", "--resume", "runs/training", "--steps", 4)
    assert (float(value(flags, "--learning_rate")), value(flags, "--max_steps")) == (0.02, "4")
