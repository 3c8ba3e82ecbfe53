"""Programs that follow an earlier release's docs keep working, but for the upgrade steps in the changelog."""

import importlib
import inspect
import json
from pathlib import Path

import httpx
import pytest
import typer

from limner import Config, Term
from limner.config.naming import term_class
from limner.tasks.phrase import Phrase
from support import ROOT
from support.judge import fake_judge
from support.server import serving
from support.view import invoke

RELEASED = Path(__file__).with_name("0.1")
FIRST, SECOND, LATEST = (json.loads(file.read_text()) for file in sorted(RELEASED.parent.glob("*/interface.json")))
SERVER = json.loads((RELEASED / "server.json").read_text())
TERM_MODULES = ("limner.terms.", "limner.tasks.copy:Colour")
RENAMED_TERMS = {"effort": "craft", "attributes": "things"}


def check_arguments(function, released):
    """The same names in the same order, optional if they were, and nothing new that is required."""
    found = inspect.signature(function).parameters.values()
    now = [p for p in found if p.name != "self" and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names = [name.rstrip("=") for name in released]
    in_order = [p.name for p in now if p.kind != p.KEYWORD_ONLY][: len(names)]
    assert set(names) <= {p.name for p in now} and in_order == names[: len(in_order)]
    assert {p.name for p in now if p.default is p.empty} <= set(released)


@pytest.mark.parametrize("name", LATEST["names"])
def test_a_public_name_keeps_its_arguments_fields_and_members(name):
    module, _, attribute = name.partition(":")
    found, released = getattr(importlib.import_module(module), attribute), LATEST["names"][name]
    if released.get("arguments"):
        check_arguments(found, released["arguments"])
    assert set(released.get("fields", ())) <= set(getattr(found, "model_fields", ()))
    for member, arguments in released.get("members", {}).items():
        assert hasattr(found, member)
        if arguments is not None:
            check_arguments(getattr(found, member), arguments)


@pytest.mark.parametrize("name", [name for name in FIRST["names"] if name.startswith(TERM_MODULES)])
def test_a_term_that_a_config_names_by_its_long_path_loads(name):
    config = Config(tasks={"phrase": {"terms": {"added": {"use": name}}}})
    assert issubclass(term_class(config.tasks["phrase"]["terms"]["added"]["use"], Phrase), Term)


@pytest.mark.parametrize("name", LATEST["flags"])
def test_a_command_keeps_its_flags(name):
    app = typer.Typer(add_completion=False)
    app.command()(importlib.import_module(f"limner_plugin.cli.{name}").command)
    flags = {flag for option in typer.main.get_command(app).params for flag in option.opts}
    assert {*SECOND["flags"].get(name, ()), *LATEST["flags"][name]} <= flags


def test_config_keys_term_names_and_files_stay():
    for section, keys in LATEST["config"].items():
        assert set(keys) <= set(type(getattr(Config(), section)).model_fields)
    for task, terms in [*SECOND["terms"].items(), *LATEST["terms"].items()]:
        assert {RENAMED_TERMS.get(term, term) for term in terms} <= set(Config().build(task)[1]), task
    assert all(preset.startswith(Config.load(preset).task) for preset in SECOND["presets"] + LATEST["presets"])
    assert [file for file in LATEST["files"] if not (ROOT / file).is_file()] == []


def test_json_output_keeps_its_keys(project):
    (project / "good").mkdir()
    (project / "good/a.txt").write_text("#f00000")
    (project / "phrase.yaml").write_text("task: phrase")
    own = ["--task", "swatch", "--config", "configs/own.yaml"]
    with fake_judge() as policy:
        commands = {
            "score": ["good", *own],
            "render": ["good", "--out", "out", *own],
            "audit": [".", *own],
            "rescore": ["runs/eye"],
            "fit": ["runs/eye", "--out", "new.json"],
            "eval": [
                "policy",
                "--url",
                policy.options["url"],
                "--data",
                "rows.csv",
                "--config",
                "phrase.yaml",
                "--k",
                2,
            ],
        }
        printed = {name: json.loads(invoke(name, *words, "--json").stdout) for name, words in commands.items()}
    for path, keys in FIRST["json_keys"].items():
        command, _, rows = path.partition(".")
        assert set(keys) <= set(printed[command][rows][0] if rows else printed[command]), path


def holds(now, released):
    """Whether a reply has all that the released one had. Timings and health vary, so only their keys count."""
    if isinstance(released, dict):
        loose = {
            key for key in released if key in ("timings", "health", "error", "limner/seconds") or "/health/" in key
        }
        kept = all(key in now and (key in loose or holds(now[key], value)) for key, value in released.items())
        return kept and all(set(released[key]) <= set(now[key]) for key in loose if isinstance(released[key], dict))
    if isinstance(released, list):
        return len(now) == len(released) and all(map(holds, now, released))
    return now == released


def test_the_server_answers_the_released_requests(tmp_path):
    (tmp_path / "reward.yaml").write_text("task: phrase")
    with serving(tmp_path / "reward.yaml") as url, httpx.Client(base_url=url, trust_env=False) as http:
        for case in SERVER["reward"]:
            if "launch" not in str(case["request"]):
                response = http.post("/reward", json=case["request"])
                assert response.status_code == case["status"] and holds(response.json(), case["reply"]), response.text
        assert holds(http.get("/health").json(), SERVER["health"])
        metrics = http.get("/metrics").text
        assert [name for name in SERVER["metrics"] if f"# TYPE {name} " not in metrics] == []
