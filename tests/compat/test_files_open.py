"""What users stored with the first release opens whole, and keeps its meaning."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from limner import Config, Pipeline, read_run
from limner.models.probe import Probe
from limner.runs.ratings import read_ratings
from limner.scoring.rescore import rescore
from limner_plugin.dashboard.app import create_app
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
def test_a_run_opens_whole_and_rescores_as_it_was_with_nothing_measured(project, name):
    run = project / "runs" / name
    records = {record.id: record.model_dump() for record in read_run(run)}
    assert len(records) == len(lines(run)) > 0
    for line in lines(run):
        for key, stored in line.items():
            read = records[line["id"]][key]
            assert ({field: read[field] for field in stored} if isinstance(stored, dict) else read) == stored
    result = rescore(run)
    assert not result.measured and all(group.before == group.after for group in result.groups.values())


def test_the_viewer_shows_a_run_with_its_code(project):
    with TestClient(create_app([project / "runs/eye"]), base_url="http://127.0.0.1") as viewer:
        until(lambda: viewer.get("/api/runs/0/samples/7").is_success)
        assert "createCanvas" in viewer.get("/api/runs/0/samples/0").json()["code"]
        assert viewer.get("/api/runs/0/samples/0/download").is_success


@pytest.mark.parametrize(
    ("name", "config"), [("eye", None), ("judged", "judged"), ("own", "own"), ("others", "others")]
)
def test_scoring_into_a_run_again_pays_what_the_release_paid(project, pipeline, monkeypatch, caplog, name, config):
    """The configs state no version, so they take the run's. Another CPU or browser may move a reward a little."""
    run = project / "runs" / name
    before = read_run(run)
    source = Config(render={"seed": 7}) if config is None else f"configs/{config}.yaml"
    parts = {"embedder": pipeline.tools.embedder} | ({"renderer": pipeline.tools.renderer} if config else {})
    with fake_judge(answer) as judge:
        monkeypatch.setenv("LIMNER_JUDGE_URL", judge.options["url"])
        with Pipeline(source, run, **parts) as again:
            scores = again.score_sync([record.sample for record in before])
    assert [score.status for score in scores] == [record.score.status for record in before]
    assert [score.reward for score in scores] == pytest.approx([record.score.reward for record in before], abs=0.03)
    assert [set(score.terms) for score in scores] == [set(record.score.terms) for record in before]
    assert "keeps the version 1 reward" in caplog.text and "differs" not in caplog.text


def test_another_reward_for_an_old_run_is_announced(project, caplog):
    Pipeline(Config(version=2), project / "runs/eye")
    assert "the reward of task eye differs" in caplog.text


@pytest.mark.parametrize("name", ["tuned", "judged", "own", "others", "few"])
def test_a_config_loads_under_both_versions(project, name):
    text = Path(f"configs/{name}.yaml").read_text().replace("version: 1\n", "")
    for version in 1, 2:
        Path("configs/copy.yaml").write_text(f"version: {version}\n{text}")
        assert Config.load("configs/copy.yaml").version == version
    assert Config.load(f"configs/{name}.yaml").version == (1 if name == "tuned" else 2)


def test_ratings_and_the_probe_open_and_give_the_same_probe_again(project):
    assert sorted(read_ratings(project / "runs/eye").values()) == ["love", "nope", "nope", "okay"]
    invoke("fit", "runs/eye", "--out", "again.json")
    vectors = [record.vector() for record in read_run("runs/eye") if record.embedding]
    old, new = ([Probe.load(Path(file)).value(vector) for vector in vectors] for file in ("probe.json", "again.json"))
    assert old == pytest.approx(new, abs=0.03) and max(old) > min(old) + 0.1
    assert set(rescore(project / "runs/eye", probe=project / "probe.json").measured) == {"taste"}


@pytest.mark.parametrize("host", ["openrlhf", "slime", "trl"])
def test_version_1_prepares_the_same_rows(project, host):
    Path("configs/few.yaml").write_text("version: 1\n" + Path("configs/few.yaml").read_text())
    invoke("data", "eye", "--host", host, "--out", "again", "--config", "configs/few.yaml")
    for file in (project / "data" / host).glob("*.jsonl"):
        assert (project / "again" / file.name).read_text() == file.read_text()


def test_a_training_run_resumes_with_its_recipe_and_settings(project):
    make_checkpoint("trl", project / "runs/training/checkpoints", 2)
    (flags,) = dry_run("recipe.yaml", "--host", "trl", "--resume", "runs/training", "--steps", 4)
    assert (float(value(flags, "--learning_rate")), value(flags, "--max_steps")) == (0.02, "4")


def test_exported_curves_plot_as_the_run_does(project):
    sizes = ["--min-steps", 1, "--window", 1, "--out", "curves.png"]
    invoke("plot", "runs/eye", *sizes, "--export", "from-run.csv")
    invoke("plot", "curves.csv", *sizes, "--export", "from-table.csv")
    assert Path("from-run.csv").read_text() == Path("from-table.csv").read_text() == Path("curves.csv").read_text()


def test_a_loaded_preset_takes_an_old_runs_version(project):
    assert Pipeline(Config.load("eye-judge"), project / "runs/judged").config == Config.load("eye-judge-v1")


def test_an_old_run_keeps_the_time_limit_that_was_the_default(project):
    limits = [Pipeline(config, project / "runs/eye").config.render.cpu_seconds for config in (None, Config())]
    assert limits == [20, 20] and Config().render.cpu_seconds < 10
