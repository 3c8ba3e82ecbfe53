"""`limner eval` against a scripted endpoint. Real models are sampled in test_smollm.py and test_real_server.py."""

import json

import pytest

from limner import InputError, SetupError
from support.data import data_url, tiny_vision_model, write_jsonl
from support.judge import fake_judge, refusal, said
from support.view import invoke


@pytest.fixture
def evaluate(tmp_path):
    rows = [{"prompt": f"Say {word}", "task": "phrase", "gold_phrase": word} for word in ("cat", "dog")]
    write_jsonl(tmp_path / "rows.jsonl", rows)
    (tmp_path / "reward.yaml").write_text("task: phrase")

    def run(model, *options):
        data = ["--data", tmp_path / "rows.jsonl", "--config", tmp_path / "reward.yaml"]
        return invoke("eval", model, *data, *options)

    return run


def test_its_pass_rates_are_the_lines_that_plot_draws(evaluate, tmp_path):
    with fake_judge(lambda request: said("cat" if request["seed"] % 4 == 0 else "no")) as server:
        options = ["--url", server.options["url"], "--k", 4, "--run", tmp_path / "base"]
        figures = json.loads(evaluate("policy", *options, "--json").stdout)
        with pytest.raises(InputError, match="already holds samples"):
            evaluate("policy", *options)
    assert (figures["mean_reward"], figures["pass@1"], figures["pass@4"]) == (0.125, 0.125, 0.5)
    assert {(r["model"], r["chat_template_kwargs"]["enable_thinking"]) for r in server.requests} == {("policy", False)}
    (tmp_path / "curve.csv").write_text("dataset,job,step,real_reward\nphrase,run,0,0.3\n")
    base = ["--base", tmp_path / "base", "--k", 4, "--threshold", 0.5, "--min-steps", 1]
    invoke("plot", tmp_path / "curve.csv", *base, "--out", tmp_path / "a.png", "--export", tmp_path / "drawn.csv")
    drawn = (tmp_path / "drawn.csv").read_text()
    assert "0.125,reference,pass@1" in drawn and "0.5,reference,pass@4" in drawn


def test_a_failing_endpoint_is_an_error_and_not_a_low_score(evaluate):
    with fake_judge(lambda _: refusal(401)) as server, pytest.raises(SetupError, match=r"line 1.*401"):
        evaluate("policy", "--url", server.options["url"])


def test_a_server_that_refuses_template_options_is_asked_without_them(evaluate):
    def answer(request):
        return refusal(400, "unknown: chat_template_kwargs") if "chat_template_kwargs" in request else said("dog")

    with fake_judge(answer) as server:
        assert "mean reward 0.500" in evaluate("policy", "--url", server.options["url"], "--k", 1).stdout


def test_images_reach_an_endpoint_and_a_local_model(evaluate, tmp_path):
    row = {"prompt": "<image>What?", "image": data_url("red"), "task": "phrase", "gold_phrase": "red"}
    write_jsonl(tmp_path / "rows.jsonl", [row])
    with fake_judge(lambda request: said("red" if request.images else "no")) as server:
        assert "mean reward 1.000" in evaluate("policy", "--url", server.options["url"], "--k", 1).stdout
    model = tiny_vision_model(tmp_path / "model")
    assert json.loads(evaluate(model, "--k", 2, "--max-tokens", 2, "--json").stdout)["samples"] == 2
