"""Replies are read as their authors meant them."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Pipeline, Sample
from limner.media.p5.extract import extract_sketch
from limner.models.completions import Choice
from limner.replies.answer import answer_in_place, answer_of
from limner.scoring.inputs import read_inputs

CASES = Path(__file__).with_name("cases")
OPENED = "<|im_start|>assistant\n<think>\n"


def reward(completion, prompt="", **label):
    return (
        Pipeline()
        .score_sync([Sample(completion=completion, prompt=prompt, label={"task": "phrase"} | label)])[0]
        .reward
    )


@pytest.mark.parametrize("name", ["stray-think.md", "later-snippet.md"])
def test_the_full_sketch_is_taken(name):
    reply = (CASES / name).read_text()
    assert extract_sketch(reply).strip() == reply.split("```")[1].removeprefix("javascript").strip()


@pytest.mark.parametrize(
    ("name", "rewards"),
    [("open-think", [0]), ("other-think", [1, 0]), ("other-think-2", [1, 0]), ("number", [0])],
)
def test_rows_earn_what_their_answers_deserve(name, rewards):
    samples = [found.sample for found in read_inputs([CASES / f"{name}.jsonl"])]
    assert [score.reward for score in Pipeline().score_sync(samples)] == rewards


def test_a_thought_that_the_prompt_opened_must_close_before_the_answer():
    assert reward("Perhaps an otter", OPENED, gold_phrase="otter") == 0
    assert reward("An otter?</think>", OPENED, gold_phrase="otter") == 0
    assert reward("A beaver?</think>An otter.", OPENED, gold_phrase="otter") == 1
    assert reward("An otter.", OPENED + "\n</think>\n\n", gold_phrase="otter") == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.5", 0),
        ("-5", 0),
        ("5,000", 0),
        ("5.5", 0),
        ("15", 0),
        ("It is 5.", 1),
        ("4, 5, 6", 1),
        ("(3,5)", 1),
        ("4,5,6", 1),
        ("1,005", 0),
        ("x = 5", 1),
    ],
)
def test_a_number_matches_whole(text, expected):
    assert reward(text, gold_phrase="5") == expected


@pytest.mark.parametrize("name", ["blocks", "empty-thought", "wrapper"])
def test_the_judge_says_yes(name):
    reply = Choice.model_validate(json.loads((CASES / f"judge-{name}.json").read_text())["choices"][0])
    assert reply.choice(("yes", "no")) == "yes"


THOUGHTS = ["<think>{}</think>", "analysisX{}assistantfinal", "<|channel>thought\n{}<channel|>", "[THINK]{}[/THINK]"]
WORDS = st.text("abc .\n", max_size=30)


@given(st.sampled_from(THOUGHTS), WORDS, WORDS)
def test_thinking_is_no_part_of_the_answer(thought, inner, answer):
    reply = thought.format(inner) + answer
    assert answer_of(reply) == answer_in_place(reply).strip() == answer.strip()
