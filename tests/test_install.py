"""The package as users get it: built from the committed files, and run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

from limner.core.version import VERSION
from support import ROOT, sketches


def test_an_install_from_git_scores_a_sketch_and_finds_its_recipes(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    listed = subprocess.run(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, capture_output=True)
    for name in filter(None, listed.stdout.decode().split("\0")):
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *words], check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*install, f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)

    def run(*words):
        env = os.environ | {"PYTHONPATH": str(target)}
        return subprocess.run(words, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    assert run(sys.executable, "-c", "import limner; print(limner.__file__)").startswith(str(target))
    assert json.loads(run(target / "bin/limner", "score", sketches("eyes")[0], "--json"))["reward"] > 0.5
    assert (target / f"limner_rl-{VERSION}.dist-info").is_dir()
    assert "qwen3.5-4b" in run(target / "bin/limner", "train")
    for name in (
        "training/recipes/smollm-cpu/sketches.py",
        "training/recipes/draw-cpu/scenes.csv",
        "dashboard/static/index.html",
        "hosts/verl/agent_loops.yaml",
    ):
        assert (target / "limner_plugin" / name).is_file()
    for name in (
        "media/p5/vendor/p5.LICENSE.txt",
        "media/p5/js/example-v2.js",
        "tasks/eye/finder/model.safetensors",
        "tasks/eye/audit/good/anime-a.js",
        "tasks/draw/calibration.safetensors",
    ):
        assert (target / "limner" / name).is_file()
