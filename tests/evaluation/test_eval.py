"""`limner eval` against a scripted endpoint. Real models are sampled in test_smollm.py and test_real_server.py."""

import json

import pyarrow
import pytest
from pyarrow import parquet

from limner import Config, InputError, OutageError, SetupError, read_run
from limner.browser.pool import BrowserPool
from limner.models.embedder import Embedder
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader, Source
from limner_plugin.evaluation import local
from limner_plugin.evaluation.useful import UsefulFile
from limner_plugin.generation import Reply, generate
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
    assert (figures["mean_reward"], figures["pass@1"], figures["pass@4"]) == (0.125, 0.125, 0.5)
    assert {(r["model"], r["chat_template_kwargs"]["enable_thinking"]) for r in server.requests} == {("policy", False)}
    (tmp_path / "curve.csv").write_text("dataset,job,step,real_reward\nphrase,run,0,0.3\n")
    base = ["--base", tmp_path / "base", "--k", 4, "--threshold", 0.5, "--min-steps", 1]
    invoke("plot", tmp_path / "curve.csv", *base, "--out", tmp_path / "a.png", "--export", tmp_path / "drawn.csv")
    drawn = (tmp_path / "drawn.csv").read_text()
    assert "0.125,reference,pass@1" in drawn and "0.5,reference,pass@4" in drawn


def test_a_failing_endpoint_is_an_error_and_not_a_low_score(evaluate):
    with fake_judge(lambda _: refusal(401)) as server, pytest.raises(SetupError, match=r"line \d.*401"):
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


def test_an_endpoint_is_told_to_sample_the_whole_distribution_unless_it_refuses(evaluate):
    with fake_judge(lambda r: refusal(400, "Unknown parameter: top_k") if "top_k" in r else said("dog")) as server:
        evaluate("policy", "--url", server.options["url"], "--k", 1, "--batch-size", 1)
    assert [(r["top_p"], r.get("top_k")) for r in server.requests] == [(1, -1), (1, None), (1, None)]


def test_text_rows_start_no_browser_or_model_of_the_default_task(evaluate, tmp_path, monkeypatch):
    (tmp_path / "reward.yaml").write_text("task: eye")
    monkeypatch.delattr(BrowserPool, "start")
    monkeypatch.delattr(Embedder, "start")
    with fake_judge(lambda _: said("dog")) as server:
        assert "mean reward 0.500" in evaluate("policy", "--url", server.options["url"], "--k", 1).stdout


def swatches(folder, **terms):
    config = {"task": "swatch", "tasks": {"swatch": {"use": "support.view_terms:Swatch", "terms": terms}}}
    (folder / "reward.yaml").write_text(json.dumps(config | {"failures": {"window": 8, "retries": 0}}))
    write_jsonl(folder / "rows.jsonl", [{"prompt": "Paint."}])


@pytest.mark.parametrize("turns", [1, 2])
def test_an_outage_stops_generation(evaluate, tmp_path, turns):
    swatches(tmp_path, green={"down": True})
    with fake_judge(lambda _: said("#ffff00")) as server, pytest.raises(OutageError, match="the judge is down"):
        evaluate("policy", "--url", server.options["url"], "--k", 500, "--batch-size", 2, "--turns", turns)
    assert len(server.requests) <= 12


def test_in_later_turns_an_endpoint_sees_its_reply_and_its_picture(evaluate, tmp_path):
    swatches(tmp_path)
    replies = {1: "#404000", 3: "<image>Sorry.", 5: "#ffff00"}
    with fake_judge(lambda request: said(replies[len(request["messages"])])) as server:
        options = ["--url", server.options["url"], "--k", 1, "--turns", 3, "--run", tmp_path / "run", "--json"]
        figures = json.loads(evaluate("policy", *options).stdout)
    assert figures["turn_rewards"] == [pytest.approx(0.288, abs=0.001), 0, 1] and figures["mean_reward"] == 1
    _, first, picture, _, error = (message["content"] for message in server.requests[-1]["messages"])
    assert first[0]["text"] == "#404000" and "no colour" in error[0]["text"]
    assert picture[0]["image_url"]["url"].startswith("data:image/png;base64,")
    assert len(read_run(tmp_path / "run")) == figures["samples"] == 1


def test_a_local_model_is_given_its_picture_and_text_tasks_have_none(evaluate, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="makes no picture"):
        evaluate("policy", "--turns", 2)
    swatches(tmp_path)
    prompts = []

    def generate_a_colour(model, processor, texts, images, options):
        generate(model, processor, texts, images, options)
        prompts.append((texts[0].count("<image>"), len(images[0])))
        return [Reply("#ffff00" if len(prompts) != 2 else "<end_of_utterance><image>", False)]

    monkeypatch.setattr(local, "generate", generate_a_colour)
    result = evaluate(tiny_vision_model(tmp_path / "model"), "--k", 1, "--max-tokens", 1, "--turns", 3, "--json")
    assert (prompts, json.loads(result.stdout)["turn_rewards"]) == ([(0, 0), (1, 1), (1, 1)], [1, 0, 1])


def mixed_policy(request):
    """It always knows a cat, knows a dog half of the time, and never an owl."""
    word = request["messages"][-1]["content"]
    return said("cat" if "cat" in str(word) else "dog" if request["seed"] % 2 else "no")


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("rows.jsonl", "", '{{"Prompt": "Say {0}",  "gold_phrase": "{0}"}}\n'),
        ("rows.csv", "My prompts\nprompt;gold_phrase;Note\n", '"Say\n{0}";{0};café\n'),
    ],
)
def test_it_says_which_prompts_teach_and_writes_them_as_they_came(evaluate, tmp_path, name, head, row):
    (tmp_path / name).write_text(head + "".join(map(row.format, ("cat", "dog", "owl"))))
    useful = (tmp_path / name).with_stem("useful")
    with fake_judge(mixed_policy) as server:
        options = ["--url", server.options["url"], "--data", tmp_path / name, "--k", 4, "--run", tmp_path / "run"]
        figures = json.loads(evaluate("policy", *options, "--useful", useful, "--json").stdout)
        assert "1 useful, 1 too hard, 1 too easy" in evaluate("policy", *options).stdout
    assert [(each["mean"], each["spread"], each["verdict"]) for each in figures["by_prompt"]] == [
        (1, 0, "too easy"),
        (0.5, 0.5, "useful"),
        (0, 0, "too hard"),
    ]
    assert useful.read_text() == head + row.format("dog")
    invoke("report", tmp_path / "run", "--out", tmp_path / "page.html")
    assert "mean 0.500, spread 0.500: useful" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(("given", "written"), [(".parquet", ".parquet"), (".json", ".json"), (".json", ".jsonl")])
def test_the_useful_rows_load_again(evaluate, tmp_path, given, written):
    rows = [{"prompt": f"Say {word}", "gold_phrase": word} for word in ("cat", "dog", "owl")]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "rows.parquet")
    with fake_judge(mixed_policy) as server:
        options = ["--url", server.options["url"], "--k", 2, "--json", "--data"]
        evaluate("policy", *options, tmp_path / f"rows{given}", "--useful", tmp_path / f"useful{written}")
        again = json.loads(evaluate("policy", *options, tmp_path / f"useful{written}").stdout)
    assert [each["prompt"] for each in again["by_prompt"]] == ["Say dog"]


@pytest.mark.parametrize(
    ("name", "k", "message"),
    [("rows.jsonl", 2, "the prompts' own"), ("a.csv", 2, "end in .jsonl"), ("a.jsonl", 1, "--k 2")],
)
def test_a_file_of_useful_prompts_that_cannot_be_written_is_refused_before_sampling(
    evaluate, tmp_path, name, k, message
):
    with pytest.raises(InputError, match=message):
        evaluate("no such model", "--k", k, "--useful", tmp_path / name)


def test_useful_captions_keep_their_lines_and_a_tasks_own_prompts_load_again(tmp_path):
    (tmp_path / "captions.txt").write_text("# Mine\n- a fox\n\n- a bus\n- a key")
    loader = Loader(Config(task="draw"), ImageStore(tmp_path / "images"))
    for source, name in (tmp_path / "captions.txt", "useful.txt"), ("draw", "own.txt"), ("eye", "own.jsonl"):
        rows = loader.all_rows(Source(source=source))[:3]
        UsefulFile(tmp_path / name, rows).write(rows[1:])
        again = loader.all_rows(Source(source=tmp_path / name))
        assert [(row.messages, row.label) for row in again] == [(row.messages, row.label) for row in rows[1:]]
    assert (tmp_path / "useful.txt").read_text() == "# Mine\n- a bus\n- a key\n"
