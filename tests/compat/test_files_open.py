"""What users stored with the first release opens whole."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from limner import Config, Pipeline, Sample, read_run
from limner.models.probe import Probe
from limner.runs.ratings import read_ratings
from limner.scoring.rescore import rescore
from limner_plugin.dashboard.app import create_app
from limner_plugin.data.formats import read_records
from support.judge import fake_judge, leaning
from support.server import until
from support.training import dry_run, make_checkpoint, value
from support.view import invoke

RUNS = ["eye", "judged", "own", "others", "training"]


def answer(request):
    """The judge that scored the released runs."""
    return leaning(**{"1": 0.5, "2": 0.5}) if "0:" in request.question else leaning(yes=0.75, no=0.25)


def lines(run):
    return [json.loads(line) for file in run.glob("samples/*.jsonl") for line in file.read_text().splitlines()]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole(project, name):
    run = project / "runs" / name
    records = {record.id: record.model_dump() for record in read_run(run)}
    assert len(records) == len(lines(run)) > 0
    for line in lines(run):
        for key, stored in line.items():
            read = records[line["id"]][key]
            assert ({field: read[field] for field in stored} if isinstance(stored, dict) else read) == stored


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_rescored_with_its_own_config_and_todays_code(project, monkeypatch, name):
    run = project / "runs" / name
    with fake_judge(answer) as judge:
        monkeypatch.setenv("LIMNER_JUDGE_URL", judge.options["url"])
        result = rescore(run, out=project / "again", trust_code=name == "own")
    assert result.measured and not result.failures
    before, after = read_run(run), read_run(project / "again")
    assert [record.score.status for record in after] == [record.score.status for record in before]
    if name in ("own", "training"):  # No built-in reward for pictures scored these.
        assert [record.score.reward for record in after] == [record.score.reward for record in before]


def test_the_viewer_shows_a_run_with_its_code(project):
    with TestClient(create_app([project / "runs/eye"]), base_url="http://127.0.0.1") as viewer:
        until(lambda: viewer.get("/api/runs/0/samples/7").is_success)
        assert "createCanvas" in viewer.get("/api/runs/0/samples/0").json()["code"]
        assert viewer.get("/api/runs/0/samples/0/download").is_success


def test_scoring_into_an_old_run_says_that_the_reward_is_new(project, caplog):
    Pipeline(Config(), project / "runs/eye")
    assert "the reward of task eye differs" in caplog.text


@pytest.mark.parametrize("name", ["tuned", "judged", "own", "others", "few"])
def test_a_config_loads_under_todays_reward_and_says_so(project, name, caplog):
    text = Path(f"configs/{name}.yaml").read_text().replace("version: 1\n", "")
    Path("configs/copy.yaml").write_text(f"version: 1\n{text}")
    Path("configs/today.yaml").write_text(text)
    assert Config.load("configs/copy.yaml") == Config.load("configs/today.yaml")
    assert "version 1 gets today's rewards" in caplog.text


def test_a_preset_of_version_1_gives_todays(caplog):
    assert Config.load("eye-judge-v1") == Config.load("eye-judge")
    assert "eye-judge-v1 is gone" in caplog.text


def test_ratings_and_the_probe_open_and_give_the_same_probe_again(project):
    assert sorted(read_ratings(project / "runs/eye").values()) == ["love", "nope", "nope", "okay"]
    invoke("fit", "runs/eye", "--out", "again.json")
    vectors = [record.vector() for record in read_run("runs/eye") if record.embedding]
    old, new = ([Probe.load(Path(file)).value(vector) for vector in vectors] for file in ("probe.json", "again.json"))
    assert old == pytest.approx(new, abs=0.03) and max(old) > min(old) + 0.1
    rescore(project / "runs/eye", probe=project / "probe.json", out=project / "again")
    tastes = [record.score.terms["taste"] for record in read_run("again") if "taste" in record.score.terms]
    assert max(tastes) == pytest.approx(max(old), abs=0.03)


@pytest.mark.parametrize("file", ["openrlhf/train.jsonl", "slime/train.jsonl", "trl/train.parquet"])
def test_prepared_rows_still_hold_labels_that_can_be_scored(project, pipeline, file):
    path = project / "data" / file
    labels = [row["label"] for _, row in read_records(path, skip=path)]
    assert {pipeline.task_of(Sample(completion="", label=label)) for label in labels} == {"eye"}


def test_a_training_run_resumes_with_its_recipe_and_settings(project):
    make_checkpoint("trl", project / "runs/training/checkpoints", 2)
    (flags,) = dry_run("recipe.yaml", "--host", "trl", "--resume", "runs/training", "--steps", 4)
    assert (float(value(flags, "--learning_rate")), value(flags, "--max_steps")) == (0.02, "4")


def test_exported_curves_plot_as_the_run_does(project):
    sizes = ["--min-steps", 1, "--window", 1, "--out", "curves.png"]
    invoke("plot", "runs/eye", *sizes, "--export", "from-run.csv")
    invoke("plot", "curves.csv", *sizes, "--export", "from-table.csv")
    assert Path("from-run.csv").read_text() == Path("from-table.csv").read_text() == Path("curves.csv").read_text()
