"""A run may be someone else's, so no command copies a file from outside it that it links to or names."""

import shutil
from contextlib import suppress

import pytest
from fastapi.testclient import TestClient

from limner import Config, InputError, Sample, Score
from limner.pipeline.digests import settings_of
from limner.runs.log import RunWriter
from limner.runs.ratings import rate
from limner.scoring.rated import read_rated
from limner_plugin.dashboard.app import create_app
from limner_plugin.data import Source, prepare
from support.data import GOLD, png
from support.view import invoke

SECRET = png("green")


@pytest.fixture
def secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.png").write_bytes(SECRET)
    return tmp_path / "secret.png"


def write(run, label=GOLD, images=()):
    sample = Sample(completion="red", prompt=[{"role": "user", "content": "<image>Which?"}], label=label, step=1)
    score, task = Score(status="ok", reward=1, terms={"phrase": 1}), label["task"]
    return RunWriter(run).write(task, sample, score, png("red"), settings=settings_of(Config(), task), images=images)


def link(file, target):
    file.unlink()
    file.symlink_to(target)


def exported(run, out):
    """The content of each file that the two kinds of export write."""
    invoke("export", run, "--format", "files", "--out", out / "files")
    with suppress(InputError):  # Its one row may be left out.
        invoke("export", run, "--format", "sft", "--out", out / "best.jsonl")
    return {file.read_bytes() for file in out.rglob("*") if file.is_file()}


def test_a_link_out_of_the_run_counts_as_a_missing_file(tmp_path, secret):
    record = write(run := tmp_path / "run", images=[png("blue")])
    rate(run, record.picture, "love")
    for name in record.picture, *record.prompt_images:
        link(run / name, secret)
    invoke("rescore", run, "--out", tmp_path / "out/rescored")
    assert SECRET not in exported(run, tmp_path / "out")
    invoke("report", run, "--out", "page.html")
    assert "data:image/jpeg" not in (tmp_path / "page.html").read_text()
    with pytest.raises(InputError, match="no ratings"):
        read_rated([run])
    app = create_app([run])
    app.state.runs[0].catch_up()
    viewer = TestClient(app, "http://127.0.0.1:8420/api/runs/0")
    assert [viewer.get(route).status_code for route in (record.picture, "samples/0/download?png=1")] == [404, 404]


def test_a_link_to_the_runs_own_content_is_followed_as_in_a_hubs_cache(tmp_path):
    record = write(run := tmp_path / "run", images=[png("blue")])
    for number, name in enumerate([record.picture, *record.prompt_images]):
        link(run / name, shutil.copy(run / name, tmp_path / f"blob-{number}"))
    assert {png("red"), png("blue")} <= exported(run, tmp_path / "out")


def test_an_image_that_a_label_or_the_runs_dataset_names_is_not_exported(tmp_path, secret):
    write(labelled := tmp_path / "labelled", {"task": "copy", "reference": str(secret)})
    write(listed := tmp_path / "listed")
    rows = Source(source=[{"prompt": "<image>Which?", "image": png("blue"), **GOLD}])
    dataset = prepare(rows, host="slime", out=listed / "data").train
    dataset.write_text(dataset.read_text().replace(str(next(listed.glob("data/images/*"))), str(secret)))
    for run in labelled, listed:
        assert SECRET not in exported(run, tmp_path / f"from-{run.name}")
