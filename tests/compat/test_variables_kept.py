"""Each environment variable that an earlier release's manual shows still has its effect."""

import json
import sys
from pathlib import Path

import httpx
import pytest

from limner import Config, Pipeline, Sample, read_run
from limner.browser.chromium import find_chromium, why_no_sandbox
from limner.core.scorer import wait
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.trl import Reward
from support.data import write_jsonl
from support.judge import fake_judge, said, swatch_config
from support.server import serving
from support.view import invoke

SHOWN = json.loads((Path(__file__).parent / "0.3/interface.json").read_text())["environment"]
CHECKED = []


def given(**values):
    """Run the test with these variables, and none of the others."""
    CHECKED.extend(values)
    return pytest.mark.parametrize("environment", [values], indirect=True)


@pytest.fixture
def environment(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("limner_plugin.hosts.scorers._scorers", made := {})
    for name in SHOWN:
        monkeypatch.delenv(name, raising=False)
    for name, value in request.param.items():
        monkeypatch.setenv(name, value)
    Path("reward.yaml").write_text("task: phrase")
    yield
    for _, scorer in made.values():
        wait(scorer.close())


def reward_of_a_right_answer():
    return Reward()(["Say cat."], ["cat"], label=[{"gold_phrase": "cat"}])


@given(LIMNER_BROWSER=sys.executable, LIMNER_NO_SANDBOX="1")
def test_the_browsers(environment):
    assert (find_chromium(), why_no_sandbox(Config().render)) == (sys.executable, "LIMNER_NO_SANDBOX is set")


@given(LIMNER_CONFIG="reward.yaml", LIMNER_RUN="run", LIMNER_LAUNCH="second", LIMNER_FIRST_STEP="7")
def test_an_adapters(environment):
    assert reward_of_a_right_answer() == [1]
    assert [record.sample.launch for record in read_run("run")] == ["second"]
    assert sample_of({"completion": ""}).first_step == 7 + 1


@given(LIMNER_URL="", LIMNER_TOKEN="sesame")
def test_a_servers(environment, monkeypatch):
    with serving(Path("reward.yaml").resolve(), token="sesame") as url:
        monkeypatch.setenv("LIMNER_URL", url)
        assert reward_of_a_right_answer() == [1]
        assert httpx.post(f"{url}/reward", json={"samples": []}, trust_env=False).status_code == 401


@given(LIMNER_JUDGE_URL="", LIMNER_JUDGE_MODEL="second", LIMNER_JUDGE_KEY="sesame")
def test_the_judges(environment, monkeypatch):
    with fake_judge(models=("first", "second")) as judge:
        monkeypatch.setenv("LIMNER_JUDGE_URL", judge.options["url"])
        with Pipeline(Config(**swatch_config({}))) as scorer:
            scorer.score_sync([Sample(completion="red")])
    assert {(request["model"], request.key) for request in judge.requests} == {("second", "Bearer sesame")}


@given(LIMNER_POLICY_KEY="sesame")
def test_the_policys(environment):
    write_jsonl(Path("rows.jsonl"), [{"prompt": "Say cat.", "gold_phrase": "cat"}])
    with fake_judge(lambda _: said("cat")) as policy:
        invoke("eval", "policy", "--url", policy.options["url"], "--data", "rows.jsonl", "--k", 1)
    assert [request.key for request in policy.requests] == ["Bearer sesame"]


def test_none_is_left_unchecked():
    assert sorted(CHECKED) == SHOWN
