"""What users stored with release bf039ce opens whole."""

import pytest

from limner import Config, InputError
from support.data import read_jsonl
from support.training import dry_run, make_checkpoint, value
from support.view import invoke

pytestmark = pytest.mark.parametrize("project", ["0.2"], indirect=True)


def test_an_episode_is_exported_with_every_turn(project):
    invoke("export", "runs/episodes", "--format", "sft", "--out", "best.jsonl", "--min-reward", 0, "--held-out")
    roles = [message["role"] for message in read_jsonl(project / "best.jsonl")[0]["messages"]]
    assert roles[-4:] == ["user", "assistant", "user", "assistant"]


def test_configs_load_under_todays_names_and_say_what_changed(project, caplog):
    eye, draw = (Config.load(f"configs/{name}.yaml") for name in ("tuned", "draw"))
    assert (eye.render.driver, eye.render.seed, draw.episode.weights) == ("pipe", 7, (1, 2))
    assert eye.build("eye")[1]["style"].weight == 0.5 and "extra_ink" in eye.build("eye")[1]
    terms = draw.build("draw")[1]
    assert (terms["craft"].weight, terms["second_colour"].weight, "attributes" in terms) == (0.2, 0.1, False)
    assert "playwright is gone" in caplog.text and "today's rewards" in caplog.text


def test_a_training_run_resumes_with_its_settings(project):
    make_checkpoint("trl", project / "runs/training/checkpoints", 2)
    (flags,) = dry_run("recipe.yaml", "--host", "trl", "--resume", "runs/training", "--steps", 4)
    assert (value(flags, "--max_steps"), value(flags, "--updates")) == ("8", "2")  # TRL counts updates.
    with pytest.raises(InputError, match="trl"):
        dry_run("recipe.yaml", "--host", "verl", "--resume", "runs/training")
