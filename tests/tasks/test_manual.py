"""The examples in the manual, run as they are written."""

import asyncio
import json
import re
import shlex

import pytest
from PIL import Image
from pyarrow import parquet

from limner import Config, Picture, read_run
from support import ROOT, limner
from support.judge import fake_judge, said

WINGS = "function setup() { createCanvas(512, 512, WEBGL); background(250); fill(200, 40, 60); %s }"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_own_task_page_works_outside_the_package_in_under_forty_lines(tmp_path):
    (code,), (config,), (shell,) = (blocks("own-task.md", language) for language in ("python", "yaml", "sh"))
    assert (code + config + shell).count("\n") < 40
    (tmp_path / "butterfly.py").write_text(code)
    (tmp_path / "reward.yaml").write_text(config)
    (tmp_path / "wings.js").write_text(WINGS % "circle(-110, 0, 200); circle(110, 0, 200);")
    (tmp_path / "wing.js").write_text(WINGS % "circle(-110, 0, 200);")
    (tmp_path / "blank.js").write_text(WINGS % "")
    score, data = (shlex.split(line)[1:] for line in shell.splitlines())

    scored = limner(*score, "wing.js", "blank.js", cwd=tmp_path)
    assert scored.returncode == 0, scored.stderr
    both, one, blank = map(json.loads, scored.stdout.splitlines())
    assert both["reward"] > 0.95 > 0.6 > one["reward"] > blank["reward"]
    assert blank["reason"] == "symmetry: almost blank"

    written = limner(*data, cwd=tmp_path)
    assert written.returncode == 0, written.stderr
    assert "Paint a gold butterfly." in str(parquet.read_table(tmp_path / "data/train.parquet").to_pylist())


def test_the_python_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (code,) = blocks("interface.md", "python")[:1]
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]
    assert len(read_run("runs/first")) == 1


def test_the_readme_example_prints_what_it_says(capsys):
    (code,) = blocks("../README.md", "python")
    exec(code, {})
    assert f"# {capsys.readouterr().out.splitlines()[0]}\n" in code


def test_the_agent_loop_hands_over_its_last_screenshot(tmp_path, monkeypatch):
    class Computer:
        colour = "black"

        async def screenshot(self):
            return Picture(Image.new("RGB", (32, 32), self.colour)).png

        async def act(self, action):
            self.colour = "white" if action == "type" else self.colour

    async def policy(instruction, actions, screenshot):
        return "done" if actions else "type"

    def answer(request):
        return said("yes" if request.images[0].getpixel((0, 0))[0] > 200 and "some text" in request.question else "no")

    monkeypatch.chdir(tmp_path)
    (tmp_path / "desktop").mkdir()
    (tmp_path / "desktop/save-note.yaml").write_text(next(b for b in blocks("tasks.md", "yaml") if "desktop/" in b))
    code = (ROOT / "plugin/limner_plugin/examples/computer_agent.py").read_text()
    exec(code, example := {})
    with fake_judge(answer) as server, example["scorer"] as scorer:
        monkeypatch.setenv("LIMNER_JUDGE_URL", server.options["url"])
        (row,) = scorer.config.build("milestones")[0].prompts("train")
        assert asyncio.run(example["episode"](policy, Computer(), row.user, row.label)).reward == 0.5


@pytest.mark.parametrize("page", ["config.md", "steering.md", "tasks.md"])
def test_the_configs_load(page, tmp_path):
    configs = [block for block in blocks(page, "yaml") if "tasks:" in block]
    assert configs
    for text in configs:
        (tmp_path / "reward.yaml").write_text(text)
        assert Config.load(tmp_path / "reward.yaml").tasks
