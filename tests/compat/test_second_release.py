"""What users stored with release bf039ce opens whole."""

import json

import pytest

from limner import Config, InputError, read_run
from support.data import read_jsonl
from support.training import dry_run, make_checkpoint, value
from support.view import invoke

pytestmark = pytest.mark.parametrize("project", ["0.2"], indirect=True)


@pytest.mark.parametrize("name", ["eye", "episodes", "training"])
def test_a_run_opens_whole_and_gives_a_report(project, name):
    run = project / "runs" / name
    records = {record.id: json.loads(record.model_dump_json()) for record in read_run(run)}
    lines = [line for file in run.glob("samples/*.jsonl") for line in read_jsonl(file)]
    assert len(records) == len(lines) > 0
    assert all(holds(records[line["id"]], line) for line in lines)
    invoke("report", run, "--out", "page.html")
    assert "Mean reward" in (project / "page.html").read_text()


def holds(read, stored):
    if isinstance(stored, dict):
        return all(holds(read[key], item) for key, item in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored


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
