"""No command replaces a file that the user did not name, and an interrupted one can be given again."""

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample, SetupError, read_run
from limner.runs.log import RunWriter
from limner.scoring.inputs import read_inputs
from limner.scoring.render import render_files
from limner_plugin.export import writing
from support.core import INK_ALONE
from support.data import read_jsonl, write_jsonl
from support.judge import fake_judge, in_turn, refusal, said
from support.training import dry_run, write_recipe
from support.view import invoke, simulate, store

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1h7v7H1z" fill="{}"/></svg>'


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def interrupt(monkeypatch, owner, name, after):
    """Ctrl-C, once the function has been called this often."""
    real, calls = getattr(owner, name), iter(range(1000))

    def function(*arguments, **keywords):
        if next(calls) == after:
            raise KeyboardInterrupt
        return real(*arguments, **keywords)

    monkeypatch.setattr(owner, name, function)


def test_generate_keeps_the_files_that_are_there_and_never_asks_twice(tmp_path):
    (tmp_path / "plain.py").write_text(INK_ALONE)
    (tmp_path / "reward.yaml").write_text("task: draw\ntasks: {draw: {use: ./plain.py:Thing}}")
    (tmp_path / "captions.txt").write_text("fish\nbus\nfox\n")
    (tmp_path / "icons").mkdir()
    (tmp_path / "icons/fish.svg").write_text("mine")
    drawing = said(SQUARE.format("red"))
    with fake_judge(in_turn(drawing, drawing, drawing, refusal(401), drawing)) as policy:
        words = ["policy", "captions.txt", "--out", "icons", "--url", policy.options["url"], "--config", "reward.yaml"]
        with pytest.raises(SetupError):
            invoke("generate", *words, "--best-of", 2, "--batch-size", 1)
        printed = invoke("generate", *words, "--best-of", 2, "--batch-size", 1).stdout
    assert len(policy.requests) == 2 * 2 + 1
    assert (tmp_path / "icons/fish.svg").read_text() == "mine" and "icons/fish.svg is there already" in printed
    assert sorted(file.name for file in (tmp_path / "icons").iterdir()) == ["bus.svg", "fish.svg", "fox.svg"]


def test_render_replaces_only_its_own_pictures(tmp_path, pipeline):
    Image.new("RGB", (8, 8), "teal").save("fish.png")
    mine = (tmp_path / "fish.png").read_bytes()
    for colour in "red", "blue":
        (tmp_path / "fish.svg").write_text(SQUARE.format(colour))
        (row,) = render_files(pipeline, read_inputs([tmp_path / "fish.svg"]), tmp_path)
        assert row.file == str(tmp_path / "fish-2.png") and "fish.png" in row.reason
    assert (tmp_path / "fish.png").read_bytes() == mine
    assert Image.open("fish-2.png").getpixel((256, 256)) == (0, 0, 255)


@pytest.mark.parametrize("name", ["train.jsonl", "eval.jsonl"])
def test_data_replaces_only_its_own_datasets(tmp_path, name):
    (tmp_path / "captions.txt").write_text("a fish\n")
    for host in "slime", "openrlhf", "trl", "verl", "trl":
        invoke("data", "captions.txt", "--host", host, "--out", ".")
    write_jsonl(tmp_path / name, [{"prompt": "Mine.", "label": {"task": "eye"}}])
    with pytest.raises(InputError, match=name):
        invoke("data", "captions.txt", "--host", "slime", "--out", ".")
    assert read_jsonl(tmp_path / name)[0]["prompt"] == "Mine."


@pytest.mark.parametrize("name", ["reward.yaml", "model", "data"])
def test_train_takes_no_folder_in_which_it_would_replace_something(tmp_path, name):
    (tmp_path / name).write_text("task: eye")
    with pytest.raises(InputError, match=f"would replace .*{name}"):
        dry_run(write_recipe(tmp_path, model="policy"), "--host", "trl", "--run", ".")


@pytest.mark.parametrize("name", ["evaluation.json", "replies.jsonl"])
def test_eval_takes_no_folder_in_which_it_would_change_something(tmp_path, name):
    write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Say cat.", "gold_phrase": "cat"}])
    write_jsonl(tmp_path / name, [{"mine": 1}])
    with fake_judge(lambda _: said("cat")) as policy, pytest.raises(InputError, match=name):
        invoke("eval", "policy", "--url", policy.options["url"], "--data", "rows.jsonl", "--run", ".")
    assert read_jsonl(tmp_path / name) == [{"mine": 1}]


def test_an_interrupted_export_goes_on_and_replaces_nothing(tmp_path, monkeypatch):
    words = ["export", store(tmp_path / "run", simulate(steps=1)), "--format", "files", "--out", "best"]
    interrupt(monkeypatch, writing, "write_atomically", after=3)
    assert invoke(*words).exit_code != 0 and len(list((tmp_path / "best").iterdir())) == 3
    invoke(*words)
    rows = read_jsonl(tmp_path / "best/metadata.jsonl")
    assert len(list((tmp_path / "best").iterdir())) == 2 * len(rows) + 1 > 4
    (tmp_path / "best" / rows[0]["source"]).write_text("edited")
    with pytest.raises(InputError, match=rows[0]["source"]):
        invoke(*words)
    assert (tmp_path / "best" / rows[0]["source"]).read_text() == "edited"


def test_an_interrupted_rescore_can_be_given_again(tmp_path, monkeypatch):
    with Pipeline(Config(task="phrase"), "run") as scorer:
        scorer.score_sync([Sample(completion=text, label={"gold_phrase": "cat"}) for text in ("cat", "dog", "cow")])
    interrupt(monkeypatch, RunWriter, "write", after=2)
    assert invoke("rescore", "run", "--out", "again").exit_code != 0
    invoke("rescore", "run", "--out", "again")
    assert len(list(read_run("again"))) == 3
    with pytest.raises(InputError, match="not empty"):
        invoke("rescore", "run", "--out", "again")


def test_plot_replaces_only_its_own_twin_of_the_named_file(tmp_path, caplog):
    words = ["plot", store(tmp_path / "run", simulate(steps=2)), "--min-steps", 1, "--out", "curves.png"]
    invoke(*words)
    assert (
        "curves.svg" in invoke(*words, "--title", "Again").stdout and "Again" in (tmp_path / "curves.svg").read_text()
    )
    (tmp_path / "curves.svg").write_text("mine")
    assert "curves.svg" not in invoke(*words).stdout and "curves.svg" in caplog.text
    assert (tmp_path / "curves.svg").read_text() == "mine"
