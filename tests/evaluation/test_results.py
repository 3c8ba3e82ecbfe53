"""Getting results out: an evaluation that resumes, a drawing, and a report."""

import json
import re

import pytest
from lxml import html
from PIL import Image

from artists import drawing
from limner import Config, InputError, Sample, Score, SetupError, read_run
from limner.pipeline.digests import settings_of
from limner.runs.log import RunWriter
from support.data import write_jsonl
from support.judge import fake_judge, in_turn, refusal, said
from support.view import invoke, simulate, store

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def evaluate(tmp_path):
    write_jsonl(tmp_path / "rows.jsonl", [{"prompt": f"{MARKUP} {n}", "gold_phrase": "cat"} for n in range(8)])

    def run(answer, name, *options):
        with fake_judge(answer) as server:
            flags = ["--url", server.options["url"], "--data", tmp_path / "rows.jsonl", "--run", tmp_path / name]
            result = invoke("eval", f"model {name}", *flags, "--k", 2, "--batch-size", 1, "--json", *options)
        return json.loads(result.stdout), len(server.requests)

    return run


def report(tmp_path, *names):
    invoke("report", *(tmp_path / name for name in names), "--out", tmp_path / "page.html")
    return html.fromstring((tmp_path / "page.html").read_text())


@pytest.mark.parametrize(
    "fault",
    [
        {"error": {"message": "upstream timed out"}},
        said("A do", finish="error"),
        said("A do", finish="abort"),
        {"choices": []},
        b'{"choices": [{"mess',
        refusal(429, retry_after="0"),
    ],
)
def test_a_failed_request_is_retried_and_never_scored(evaluate, fault):
    figures, requests = evaluate(in_turn(fault, said("cat")), "run")
    assert (figures["mean_reward"], requests) == (1, 17)


def test_an_answer_in_the_reasoning_field_counts_and_refused_fields_are_dropped(evaluate):
    def answer(request):
        refused = next((name for name in ("seed", "max_tokens") if name in request), None)
        return refusal(400, f"unknown field {refused}") if refused else said(None, reasoning_content="cat")

    assert evaluate(answer, "run")[0]["mean_reward"] == 1


def test_the_same_command_asks_only_for_what_is_missing(evaluate, tmp_path):
    with pytest.raises(SetupError):
        evaluate(in_turn(*[said("cat")] * 10, refusal(401)), "run")
    with pytest.raises(InputError, match=r"--temperature was 1.0, and is now 0.5"):
        evaluate(in_turn(said("dog")), "run", "--temperature", 0.5)
    figures, requests = evaluate(in_turn(said("dog")), "run")
    assert (figures["mean_reward"], requests) == (10 / 16, 6) and figures["interval"][0] < 10 / 16
    assert [record.sample.purpose for record in read_run(tmp_path / "run")] == ["eval"] * 16
    with pytest.raises(InputError, match="--held-out"):
        invoke("export", tmp_path / "run", "--format", "sft", "--out", tmp_path / "best.jsonl")


def test_a_report_pairs_by_prompt_says_what_may_be_chance_and_keeps_text_as_text(evaluate, tmp_path):
    evaluate(in_turn(said("dog")), "before")
    evaluate(in_turn(said("cat"), said("dog")), "lucky")
    evaluate(in_turn(said("dog"), said("cat")), "after")
    page = report(tmp_path, "before", "lucky", "after")
    text = " ".join(page.text_content().split())
    assert "model lucky" in text and "between lucky and before cannot be told from chance" in text
    assert "after earns 0.938 more" in text and "+0.790 to +1.085" in text and "different rewards" not in text
    assert MARKUP in text and not page.xpath("//script | //img | //link")


def test_a_report_of_training_has_its_curve_and_pictures_and_warns_of_another_reward(evaluate, tmp_path):
    store(tmp_path / "training", simulate(steps=4))
    evaluate(in_turn(said("cat")), "other")
    page = report(tmp_path, "training", "other")
    assert len(page.xpath("//polyline")[0].get("points").split()) == 4
    assert {source[:22] for source in page.xpath("//img/@src")} == {"data:image/jpeg;base64"}
    assert all(words in page.text_content() for words in ("First pictures", "different rewards", "no prompt in common"))


def test_generate_saves_the_best_drawing_by_the_files_ending(tmp_path):
    fox, bus = drawing("twemoji", "fox").replace("<g", "<title>x</title><g", 1), drawing("twemoji", "bus")
    (tmp_path / "captions.txt").write_text("a fox\na bus\n")
    with fake_judge(lambda request: said([bus, "Sorry.", f"Here:\n```svg\n{fox}\n```"][request["seed"] % 3])) as server:
        flags = ["--url", server.options["url"], "--best-of", 3]
        invoke("generate", "policy", "a fox", *flags, "--out", tmp_path / "fox.svg")
        invoke("generate", "policy", tmp_path / "captions.txt", *flags, "--out", tmp_path / "all", "--format", "png")
    saved = (tmp_path / "fox.svg").read_text()
    assert re.findall(r' d="[^"]*', saved) == re.findall(r' d="[^"]*', fox) and saved.startswith("<svg")
    assert "<title" not in saved
    pictures = [Image.open(tmp_path / "all" / name) for name in ("a-fox.png", "a-bus.png")]
    assert pictures[0].tobytes() != pictures[1].tobytes()


def scored(folder, config, rewards, **terms):
    """A run with two samples of each reward, each reward for a prompt of its own."""
    writer, settings = RunWriter(folder), settings_of(config, "phrase")
    for number, reward in enumerate(rewards * 2):
        sample = Sample(completion="", prompt=f"Say {number % len(rewards)}.", step=0, purpose="eval")
        writer.write("phrase", sample, Score(status="ok", reward=reward, terms=terms), settings=settings)


def test_runs_with_different_rewards_have_no_winner(tmp_path):
    scored(tmp_path / "a", Config(), [0.25, 0.25, 0.25])
    scored(tmp_path / "b", Config(tasks={"phrase": {"floor": 0.5}}), [0.75, 0.75, 0.75])
    text = report(tmp_path, "a", "b").text_content()
    assert "cannot be compared" in text and "earns" not in text and "+0.500" not in text


def test_unchanged_terms_are_set_apart_and_one_prompt_is_singular(tmp_path):
    scored(tmp_path / "a", Config(), [0.25], ink=1, subject=0.25)
    scored(tmp_path / "b", Config(), [0.75], ink=1, subject=0.75)
    page = report(tmp_path, "a", "b")
    assert [name.strip() for name in page.xpath("//table[1]/tr/th/text()")] == ["Mean reward", "subject", "Rejected"]
    assert "Unchanged: ink 1.000" in page.text_content() and "1 prompts" not in page.text_content()
