"""`render`, `score`, `doctor` and the demo, each in a process of its own."""

import json
import os
import re
import subprocess
import sys

import pytest
from PIL import Image

from limner import InputError, read_run
from limner.scoring.inputs import read_inputs
from limner_plugin.cli import COMMANDS
from support import ROOT, limner, sketch
from support.render import RED, small


def rows(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_help_lists_every_command():
    done = limner("--help")
    assert done.returncode == 0 and all(name in done.stdout for name in COMMANDS)


def test_the_version_is_the_changelogs_latest_release():
    latest = re.search(r"^## (.+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert re.fullmatch(rf"limner {re.escape(latest)}\.\d+\n", limner("--version").stdout)


def test_render_writes_a_picture_for_each_name_inside_its_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.v2.js").write_text(small(RED + "brush.sparkle();"))
    (tmp_path / "in/b.MD").write_text("Sorry.")
    lines = [{"name": name, "completion": small(RED)} for name in ("../up", "twice", "twice")]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = rows(limner("render", "in", "rows.jsonl", "--out", "out", "--json", cwd=tmp_path))
    assert [(row["name"], row["status"], len(row["repairs"])) for row in found[:2]] == [
        ("a.v2", "ok", 1),
        ("b", "rejected", 0),
    ]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        *(".._up.png", "a.v2.png", "twice-2.png", "twice.png")
    ]
    assert Image.open(tmp_path / "out/a.v2.png").getpixel((48, 48)) == (255, 0, 0)


def test_score_keeps_the_order_and_logs_every_sample(tmp_path):
    eye = sketch("eyes/woodcut-a")
    lines = [
        {"completion": eye},
        {"completion": "No."},
        {"completion": eye, "label": {"task": " EYE", "style": "Anime"}},
    ]
    (tmp_path / "rows.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")
    own, empty, other = rows(
        limner("score", "rows.jsonl", "--style", "woodcut", "--run", "run", "--json", cwd=tmp_path)
    )
    assert (empty["status"], empty["reward"]) == ("rejected", 0) and own["reward"] > other["reward"] + 0.2
    assert {"name", "status", "reason", "repairs", "reward", "terms", "engine"} <= own.keys()
    assert sorted(record.score.reward for record in read_run(tmp_path / "run")) == [0, other["reward"], own["reward"]]


def test_a_bad_label_is_refused_with_its_line(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"completion": ""}\n{"completion": "", "label": {"style": "baroque"}}\n')
    done = limner("score", tmp_path / "rows.jsonl")
    assert done.returncode == 1 and "rows.jsonl, line 2" in done.stderr and "baroque" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rows.jsonl", '{"completion": ""}\n{"completion', "line 2"),
        ("rows.jsonl", '{"answer": ""}', "line 1: no `completion`"),
        ("rows.jsonl", '{"completion": 3}', "line 1: completion"),
        ("rows.jsonl", "", "no samples"),
        ("eye.pdf", "", "expected .js"),
    ],
)
def test_bad_input_names_its_file_and_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_inputs([tmp_path / name])


def test_doctor_passes_here_and_names_a_missing_browser(tmp_path):
    done = limner("doctor")
    assert done.returncode == 0 and "a known reply scored" in done.stdout and "FAIL" not in done.stdout
    done = limner("doctor", env=os.environ | {"LIMNER_BROWSER": str(tmp_path / "none")})
    results = {line[6:19].strip(): line.split()[0] for line in done.stdout.splitlines()}
    assert (done.returncode, results["browser"], results["embedder"]) == (1, "FAIL", "ok"), done.stderr


def test_doctor_asks_for_no_browser_if_no_task_paints(tmp_path):
    (tmp_path / "text.yaml").write_text("task: keywords")
    done = limner("doctor", "--config", "text.yaml", cwd=tmp_path, env=os.environ | {"LIMNER_BROWSER": "none"})
    assert done.returncode == 0 and "task keywords" in done.stdout


def test_the_demo_prints_advantages_and_saves_a_sheet(tmp_path):
    done = subprocess.run([sys.executable, ROOT / "scripts/demo.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert sum(" good " in line and " +" in line for line in lines) == 3
    assert sum("cheat" in line and "rejected" in line for line in lines) == 3
    assert Image.open(tmp_path / "out/demo.png").width > 1000


def test_a_file_that_a_users_task_leaves_open_is_written_at_exit(tmp_path):
    (tmp_path / "own.py").write_text(f"""
from limner.tasks.keywords import Keywords
log = open({str(tmp_path / "unclosed")!r}, "w")
class Logged(Keywords):
    def check(self, label):
        log.write("kept ")
""")
    (tmp_path / "config.yaml").write_text(f"{{task: own, tasks: {{own: {{use: '{tmp_path}/own.py:Logged'}}}}}}")
    (tmp_path / "rows.jsonl").write_text(json.dumps({"completion": "an eye", "label": {"required_keywords": ["eye"]}}))
    done = limner("score", tmp_path / "rows.jsonl", "--config", tmp_path / "config.yaml")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "unclosed").read_text().startswith("kept")
