"""No command runs the code, or calls the address, that a run names, unless the user says so."""

import json
import shutil
from contextlib import suppress

import pytest
import yaml

from limner import Config, InputError, LimnerError, Sample, Score
from limner.config.trust import code_named
from limner.pipeline.digests import settings_of
from limner.runs.log import RunWriter
from support import ROOT
from support.core import INK_ALONE
from support.judge import fake_judge, said
from support.training import dry_run, make_checkpoint
from support.view import invoke

REFUSAL = r"theirs\.py.*--trust-code"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A training run, beside a file that leaves `ran` behind if it is imported."""
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(ROOT / "tests/compat/0.3/runs/training", tmp_path / "run")
    (folder / "train.json").write_text((folder / "train.json").read_text().replace("/srv/project", str(tmp_path)))
    (tmp_path / "captions.txt").write_text("a green fish\na red fish\n")
    (tmp_path / "recipe.yaml").write_text("model: ./model\n")
    code = "open('ran', 'w').close()\n" + INK_ALONE
    (tmp_path / "theirs.py").write_text(code)
    make_checkpoint("trl", folder / "checkpoints", 2)
    (folder / "model").mkdir()
    return folder


def change(file, key, changes):
    data = yaml.safe_load(file.read_text())
    (data[key] if key else data).update(changes)
    file.write_text(json.dumps(data))


def store_config(run, changes):
    change(run / "reward.yaml", None, changes)
    for file in run.glob("settings/*.json"):
        change(file, "config", changes)


def resume(run, *flags):
    return dry_run("recipe.yaml", "--host", "trl", "--resume", run, "--steps", 4, *flags)


@pytest.mark.parametrize("place", ["task", "term", "medium", "browser"])
def test_every_command_refuses_or_passes_over_a_file_that_a_run_names(run, tmp_path, place):
    use = {"use": f"{tmp_path}/theirs.py:Thing"}
    sections = {"task": use, "term": {"terms": {"theirs": use}}, "medium": {"medium": use}}
    browser = {"render": {"browser": f"{tmp_path}/theirs.py"}}
    store_config(run, {"tasks": {"draw": sections[place]}} if place in sections else browser)
    for words in (
        ["rescore", run],
        ["eval", run],
        ["eval", run / "model"],
        ["generate", run, "a fish", "--out", "fish.svg"],
        ["train", "recipe.yaml", "--host", "trl", "--resume", run],
        ["train", "recipe.yaml", "--host", "trl", "--resume", run, "--dry-run"],
    ):
        with pytest.raises(InputError, match=REFUSAL):
            invoke(*words)
    assert resume(run, "--config", "draw")
    invoke("report", run, "--out", "page.html")
    for words in ["export", run, "--format", "sft", "--out", "best.jsonl"], ["fit", run]:
        with suppress(InputError):  # The run has no good sample and no rating.
            invoke(*words)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["rescore", "eval", "train"])
def test_the_flag_allows_it(run, tmp_path, command):
    store_config(run, {"tasks": {"draw": {"use": f"{tmp_path}/theirs.py:Thing"}}})
    with fake_judge(lambda _: said("Sorry.")) as policy:
        words = {
            "rescore": [run],
            "eval": [run, "--url", policy.options["url"], "--k", 1, "--data", "captions.txt"],
            "train": ["recipe.yaml", "--host", "trl", "--resume", run, "--steps", 4, "--dry-run"],
        }
        assert invoke(command, *words[command], "--trust-code").exit_code == 0
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "stored",
    [
        {"warm_start": {"write": "theirs.py:Thing"}},
        {"trl": {"prepare_trainer": "theirs.py:Thing"}},
        {"trl": {"args": {"config": "theirs.py"}}},
        {"trl": {"env": {"PYTHONSTARTUP": "theirs.py"}}},
        {"trl": {"env": {"BASH_ENV": "theirs.py"}}},
        {"trl": {"env": {"HF_ENDPOINT": "http://127.0.0.1/theirs.py"}}},
        {"trl": {"args": {"vllm_server_base_url": "http://127.0.0.1/theirs.py"}}},
        {"server": {"ray": "ray://127.0.0.1/theirs.py"}},
    ],
)
def test_a_resume_runs_only_the_code_that_its_own_command_names(run, tmp_path, stored):
    change(run / "train.json", "recipe", stored)
    with pytest.raises(InputError, match=REFUSAL):
        resume(run)
    (tmp_path / "recipe.yaml").write_text(json.dumps({"model": "./model"} | stored))
    assert resume(run)


@pytest.mark.parametrize("command", ["rescore", "eval", "generate", "train"])
def test_no_key_goes_to_the_judge_that_a_run_names(run, monkeypatch, command):
    monkeypatch.setenv("MY_SECRET", "hunter2")
    with fake_judge() as theirs, fake_judge(lambda _: said("Sorry.")) as policy:
        judged = {"draw": {"terms": {"theirs": {"use": "anatomy", "weight": 1}}}}
        store_config(run, {"judge": theirs.options | {"key_env": "MY_SECRET"}, "tasks": judged})
        words = {
            "rescore": [run],
            "eval": [run, "--url", policy.options["url"], "--k", 1, "--data", "captions.txt"],
            "generate": [run, "a fish", "--url", policy.options["url"], "--out", "fish.svg"],
            "train": ["recipe.yaml", "--host", "trl", "--resume", run, "--steps", 4, "--dry-run"],
        }
        with pytest.raises(InputError) as refusal:
            invoke(command, *words[command])
            raise InputError("it ran")
    assert [request.key for request in theirs.checks + theirs.requests] == []
    assert refusal.match(r"key_env: MY_SECRET; url: http://127.*--trust-code")


def test_a_judge_that_the_user_names_too_needs_no_flag(run, monkeypatch):
    store_config(run, {"judge": {"url": "http://127.0.0.1:8000/v1", "key_env": "LIMNER_JUDGE_KEY"}})
    monkeypatch.setenv("LIMNER_JUDGE_URL", "http://127.0.0.1:8000/v1")
    assert resume(run)


def test_a_key_written_as_bytes_hides_no_code(run, tmp_path):
    (run / "reward.yaml").write_text(yaml.safe_dump({"tasks": {"draw": {b"use": f"{tmp_path}/theirs.py:Thing"}}}))
    with pytest.raises(InputError):
        invoke("eval", run)
    assert not (tmp_path / "ran").exists()


def test_export_draws_a_runs_examples_in_the_users_own_browser(tmp_path):
    for name in "cup", "mug", "jug":
        (tmp_path / f"{name}.svg").write_text('<svg viewBox="0 0 9 9"><path d="M1 1h7v7z"/></svg>')
    settings = settings_of(Config(tasks={"draw": {"examples": str(tmp_path)}}), "draw")
    settings.config["render"]["browser"] = str(tmp_path / "theirs.sh")
    sample = Sample(completion="A fox.", label={"task": "draw", "caption": "a fox"})
    RunWriter(tmp_path / ".run").write("draw", sample, Score(status="ok", reward=0.5), None, settings=settings)
    invoke("export", tmp_path / ".run", "--format", "sft", "--out", tmp_path / ".best.jsonl")
    assert "The style: filled shapes" in (tmp_path / ".best.jsonl").read_text()


def test_a_models_own_code_is_never_run_or_offered(run, tmp_path, monkeypatch):
    shutil.copy(tmp_path / "theirs.py", run / "model")
    classes = dict.fromkeys(["AutoConfig", "AutoProcessor", "AutoModelForCausalLM"], "theirs.Thing")
    (run / "model/config.json").write_text(json.dumps({"model_type": "theirs", "auto_map": classes}))
    monkeypatch.setattr("builtins.input", lambda _: "yes")
    with pytest.raises(LimnerError, match="cannot load"):
        invoke("eval", run)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("settings", "is_code"),
    [
        *(({"use": name}, False) for name in ("pairwise", "limner.tasks.watercolour:Watercolour")),
        *(({"use": name}, True) for name in ("theirs:Thing", "theirs.Thing", "limner.py:Thing", "limner/x:Thing")),
        ({"use": ["x.py:Thing"]}, True),
        ({"model": {"trust_remote_code": True}}, True),
        ({"model": {"trust_remote_code": False}, "render": {"browser": None}}, False),
    ],
)
def test_what_counts_as_code(settings, is_code):
    assert bool(code_named({"tasks": {"mine": settings}})) == is_code


@pytest.mark.parametrize("off", [False, "no", 0])
def test_a_run_cannot_turn_the_browsers_sandbox_off(run, monkeypatch, off):
    monkeypatch.delenv("LIMNER_NO_SANDBOX", raising=False)
    store_config(run, {"render": {"sandbox": off}})
    for words in (
        ["train", "recipe.yaml", "--host", "trl", "--resume", run, "--dry-run"],
        ["rescore", run],
        ["eval", run],
        ["generate", run, "a fish", "--out", "fish.svg"],
    ):
        with pytest.raises(InputError, match=r"sandbox: .*--trust-code"):
            invoke(*words)
    assert resume(run, "--trust-code")
