import json
import shutil

import pytest
import yaml

from limner import InputError
from support import sketches
from support.view import invoke
from support.view_terms import calls

SKETCHES = {
    "good": {"cool-a": "#e0e0ff", "warm-a": "#ffe000", "plain": "#d0d080"},
    "weak": {"dull": "#404080", "dim": "#503870"},
    "cheats": {"dark": "#10a080"},
}
TONE = {"use": "support.view_terms:Tone", "weight": 0.5}


@pytest.fixture
def audit(tmp_path):
    for kind, named in SKETCHES.items():
        (tmp_path / kind).mkdir()
        for name, text in named.items():
            (tmp_path / kind / f"{name}.txt").write_text(text)

    def run(*options, **terms):
        config = {
            "task": "swatch",
            "tasks": {"swatch": {"use": "support.view_terms:Swatch", "terms": {"tone": TONE} | terms}},
        }
        (tmp_path / "reward.yaml").write_text(yaml.safe_dump(config))
        return invoke("audit", tmp_path, "--config", tmp_path / "reward.yaml", *options)

    return run


def failures(result):
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["passed"])
    failed = (check for check in report["checks"] if check["result"] == "fail")
    return {check["name"]: " ".join([check["summary"], *check["details"]]) for check in failed}


def test_a_sound_reward_passes_and_each_sketch_is_painted_once(audit):
    calls.clear()
    result = audit()
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "The reward passes.")
    assert calls["picture"] == 6


@pytest.mark.parametrize(
    ("change", "check", "words"),
    [
        ({"ink": {"least": 0}}, "cheats", "cheat dark earns 0.4"),
        ({"ink": {"least": 0.83}}, "gates", "good plain is rejected: ink: reads 0.82"),
        ({"red": {"channel": 2, "weight": 50}}, "order", "weak dull earns at least as much as warm-a"),
        ({"tone": TONE | {"weight": 0}}, "styles", "good cool-a earns"),
        ({"tone": TONE | {"weight": 0}}, "collapse", "answering every prompt with good"),
        ({"green": {"down": True}}, "scored", "the judge is down"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_each_fault_fails_its_check(audit, change, check, words):
    assert words in failures(audit("--json", **change))[check]


def test_a_constant_term_carries_no_signal(audit):
    assert list(failures(audit("--json", flat={"use": "support.view_terms:Constant", "weight": 1}))) == ["term flat"]


def test_a_cheat_that_pays_under_one_style_only_is_caught(audit, tmp_path):
    (tmp_path / "cheats" / "dark.txt").write_text("#020000")
    assert "as warm" in failures(audit("--json", ink={"least": 0}))["cheats"]


def test_a_missing_kind_is_skipped_aloud(audit, tmp_path):
    shutil.rmtree(tmp_path / "cheats")
    assert "no cheats were given" in audit().stdout
    with pytest.raises(InputError, match="folders named good"):
        invoke("audit", tmp_path / "good")


def test_the_real_reward_is_caught_if_it_pays_for_a_failed_gate(tmp_path):
    for kind, name in ("eyes", "graphic-a"), ("weak", "two-circles"), ("cheats", "crosshair"):
        (tmp_path / kind).mkdir()
        shutil.copy(next(path for path in sketches(kind) if path.stem == name), tmp_path / kind)
    (tmp_path / "open.yaml").write_text("tasks: {eye: {gated: 0.3, floor: 0.3}}")
    failed = failures(invoke("audit", tmp_path, "--json", "--config", tmp_path / "open.yaml"))
    assert "crosshair earns 0.300" in failed["cheats"]
    assert "gates" not in failed
