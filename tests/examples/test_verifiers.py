"""The verifiers example, in an environment that has verifiers and only the client-only install of Limner."""

import json
import os
import shutil
import subprocess

import pytest

from limner import Config
from limner_plugin.data import prepare
from support import ROOT
from support.data import write_jsonl
from support.server import config_file, serving

PYTHON = ROOT / ".venv/verifiers/bin/python"
pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="`make test` builds the environment for verifiers")

SCORE = """
import asyncio, importlib.util, json
import verifiers.v1 as vf
from verifiers.v1.graph import MessageNode
from verifiers.v1.utils.loaders import taskset_class, taskset_config_type

import limner_plugin.hosts.openrlhf_reward, limner_plugin.hosts.slime, limner_plugin.hosts.trl, limner_plugin.hosts.verl
assert not any(map(importlib.util.find_spec, ["torch", "playwright", "fastapi", "sklearn"]))

(task,) = taskset_class("limner_taskset")(taskset_config_type("limner_taskset")(id="limner_taskset"))

async def score(reply):
    nodes = [MessageNode(message=task.data.prompt[-1])]
    nodes.append(MessageNode(parent=0, message=vf.AssistantMessage(content=reply), sampled=True))
    trace = vf.Trace(task={"type": "LimnerTask", "data": task.data}, agent={"config": {}}, nodes=nodes)
    try:
        await task.score(trace)
    except vf.TaskError as error:
        return str(error)
    return [trace.reward, trace.metrics]

print(json.dumps([asyncio.run(score(reply)) for reply in ("0.75", "Sorry.", "fail")]))
"""


def test_verifiers_gets_limners_reward_and_never_a_zero_for_an_outage(tmp_path):
    config = config_file(tmp_path)
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Say a number", "task": "scripted"}])
    prepare(rows, host="slime", out=tmp_path / "data", config=Config.load(config))
    shutil.copy(ROOT / "plugin/limner_plugin/examples/verifiers_taskset.py", tmp_path / "limner_taskset.py")
    with serving(config) as url:
        # The checkout's code, which may be newer than the installed copy, with only the client's dependencies.
        env = os.environ | {"LIMNER_URL": url, "PYTHONPATH": f"{ROOT / 'reward_fns'}{os.pathsep}{ROOT / 'plugin'}"}
        done = subprocess.run([PYTHON, "-c", SCORE], cwd=tmp_path, env=env, stdout=subprocess.PIPE, check=True)
    good, rejected, unscored = json.loads(done.stdout)
    assert (good, rejected) == ([0.75, {"said": 0.75}], [0, {}]) and "the judge is down" in unscored


def test_the_client_only_install_imports_on_its_own(tmp_path):
    code = "import limner_plugin.client, limner_plugin.hosts.slime as found; print(found.__file__)"
    done = subprocess.run([PYTHON, "-I", "-c", code], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
    assert "site-packages" in done.stdout
