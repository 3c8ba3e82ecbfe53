"""Files as samples: finished pictures, and drawings of a user's own task."""

import json

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample, read_run
from limner.scoring.inputs import labelled, read_inputs
from limner_plugin.client import Client
from support import sketch
from support.render import RED, small
from support.server import serving
from support.view import invoke
from support.view_terms import calls

YELLOW = Image.new("RGB", (40, 30), "#ffff00")


@pytest.fixture
def config(tmp_path):
    (tmp_path / "reward.yaml").write_text("{task: swatch, tasks: {swatch: {use: 'support.view_terms:Swatch'}}}")
    return tmp_path / "reward.yaml"


def test_a_finished_picture_is_scored_without_drawing_in_every_form(tmp_path, config):
    YELLOW.save(file := tmp_path / "a.png")
    samples = [Sample(picture=picture) for picture in (YELLOW, file, file.read_bytes())]
    calls.clear()
    with Pipeline(config) as pipeline, serving(config) as url, Client(url) as client:
        assert [score.reward for scorer in (pipeline, client) for score in scorer.score_sync(samples)] == [1] * 6
    row = json.loads(invoke("score", file, "--config", config, "--json", "--run", tmp_path / "run").stdout)
    (record,) = read_run(tmp_path / "run")
    assert (row["name"], row["reward"], calls["picture"]) == ("a", 1, 0)
    assert Image.open(tmp_path / "run" / record.picture).size == YELLOW.size


def test_a_folders_pictures_count_only_if_it_holds_no_replies(tmp_path, config):
    (folder := tmp_path / "in").mkdir()
    YELLOW.save(folder / "picture.JPG", "JPEG")
    assert json.loads(invoke("score", folder, "--config", config, "--json").stdout)["name"] == "picture"
    (folder / "reply.txt").write_text("#ffff00")
    assert json.loads(invoke("score", folder, "--config", config, "--json").stdout)["name"] == "reply"


def test_a_damaged_picture_and_a_text_task_are_refused(tmp_path, config):
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    with pytest.raises(InputError, match=r"a\.png: not a readable picture"):
        invoke("score", tmp_path / "a.png", "--config", config)
    with pytest.raises(InputError, match="scores text"):
        Pipeline(Config(task="phrase")).score_sync([Sample(picture=YELLOW, label={"gold_phrase": "a"})])


def test_the_real_reward_gives_a_picture_what_it_gave_its_sketch(pipeline):
    label = {"style": "graphic"}
    (drawn,) = pipeline.score_sync([Sample(completion=sketch("eyes/graphic-a"), label=label)], pictures=True)
    assert pipeline.score_sync([Sample(picture=drawn.png, label=label)])[0].reward == drawn.reward > 0.3


def test_render_uses_a_tasks_own_picture(tmp_path, config):
    (tmp_path / "a.txt").write_text("#ffff00!")
    row = json.loads(invoke("render", tmp_path / "a.txt", "--out", tmp_path, "--config", config, "--json").stdout)
    assert (row["status"], row["repairs"]) == ("ok", ["shouting"])
    assert Image.open(row["file"]).getpixel((0, 0)) == (255, 255, 0)


def test_a_folders_files_in_another_medium_are_passed_over_and_one_named_alone_is_refused(tmp_path):
    for name in "a.js", "logo.svg":
        (tmp_path / name).write_text("x")
    pipeline = Pipeline()
    assert [sample.name for sample in labelled(pipeline, read_inputs([tmp_path]), lambda _: {})] == ["a"]
    with pytest.raises(InputError, match="give --caption"):
        list(labelled(pipeline, read_inputs([tmp_path / "logo.svg"]), lambda _: {}))
    drawn = labelled(pipeline, read_inputs([tmp_path]), lambda _: {"task": "draw", "caption": "a fox"})
    assert [pipeline.task("draw")[0].medium_for(sample.label).name for sample in drawn] == ["p5", "svg"]


@pytest.mark.parametrize("size", ["2048, 40", "8, 8"])
def test_a_strip_or_a_few_pixels_are_gated(pipeline, size):
    (score,) = pipeline.score_sync([Sample(completion=small(RED, canvas=f"createCanvas({size}, WEBGL);"))])
    assert (score.gate, score.reward < 0.1) == ("shape", True)
