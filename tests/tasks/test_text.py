import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Config, InputError, Pipeline, Sample

KITCHEN = {"task": "keywords", "required_keywords": ["kitchen", "chair"], "any_of_keywords": ["stove", "oven"]}
CUP = {"task": "phrase", "gold_phrase": "red cup"}
BINS = {"task": "action_bins", "gold_action_bins": [12, 40, 7]}
RUBRIC = {
    "task": "rubric",
    "rubric": [
        {"name": "objects", "weight": 3, "required_keywords": ["cup", "table"], "forbidden_keywords": ["dog"]},
        {"name": "sure", "forbidden_keywords": ["maybe"], "required_keywords": None},
    ],
}


def needs(*words, **fields):
    return {"task": "keywords", "required_keywords": words, **fields}


def score(answer, label, prompt="", **tasks):
    with Pipeline(Config(tasks=tasks)) as pipeline:
        return pipeline.score_sync([Sample(completion=answer, prompt=prompt, label=label)])[0]


@pytest.mark.parametrize(
    ("answer", "label", "reward"),
    [
        ("kitchen stove", KITCHEN, 2 / 3),
        ("kitchen chair", KITCHEN, 2 / 3),
        ("A Kitchen, a **chair**, a stove and an oven.", KITCHEN, 1),
        ("oven", KITCHEN | {"required_keywords": ["", " "]}, 1),
        ("chair", KITCHEN | {"required_keywords": "kitchen; chair,", "any_of_keywords": "", "id": 7}, 0.5),
        ("location", needs("cat"), 0),
        ("location", needs("cat", substring=True), 1),
        ("paris", needs("Paris", case_sensitive="true"), 0),
        ("C++ 17 in a cafe\u0301", needs("c++", 17, "CAFÉ"), 1),
        ("桌上有一只猫在睡觉", needs("猫"), 1),
        ("<think>a cat?</think>a dog<|im_end|>", needs("cat", "dog"), 0.5),
        ("<think>a cat", needs("cat"), 0),
        ("A RED  cup.", CUP, 1),
        ("a red cupboard", CUP, 0),
        ("not a red cup", CUP | {"phrase_mode": "exact"}, 0),
        ('"Red cup."<|im_end|>', CUP | {"phrase_mode": "exact"}, 1),
        ("12 41 7", BINS, 2 / 3),
        ("12", BINS, 1 / 3),
        ("Action: [12, 40, 7].", BINS, 1),
        ("12 40 7 7 7 7", BINS, 0.5),
        ("--5 40 7.5", BINS, 1 / 3),
        ("9" * 5000 + " 40", BINS, 1 / 3),
        ("-3 0", BINS | {"gold_action_bins": "-3 0"}, 1),
        ("0", BINS | {"gold_action_bins": 0}, 1),
        ("maybe a cup on a table", RUBRIC, 0.75),
        ("a cup", RUBRIC, 0.625),
        ("a dog with a cup on a table", RUBRIC, 0.25),
        ("", RUBRIC, 0),
        ("a cup", {"task": "rubric", "rubric": '[{"required_keywords": "cup"}]'}, 1),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_rewards(answer, label, reward):
    result = score(answer, label)
    assert (result.status, result.reward) == ("ok", pytest.approx(reward, abs=1 / 2048))


@pytest.mark.parametrize("label", [KITCHEN, CUP, BINS, RUBRIC])
def test_a_forbidden_term_rejects_in_every_task_and_the_prompt_earns_nothing(label):
    perfect = "kitchen chair stove, red cup, table: 12 40 7"
    assert score(perfect, label).reward == 1
    assert score("", label, prompt=perfect).reward == 0
    result = score(f"NOT {perfect}", label | {"forbidden_keywords": ["not"]})
    assert (result.status, result.reward) == ("rejected", 0)
    assert "forbidden: not" in result.reason


def test_config_sets_the_matching_and_a_label_overrides_it():
    assert score("location", needs("cat"), keywords={"substring": True}).reward == 1
    assert score("location", needs("cat", substring=False), keywords={"substring": True}).reward == 0
    assert score("location", needs("cat", substring=""), keywords={"substring": True}).reward == 1


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (needs(" "), "needs required_keywords or any_of_keywords"),
        (KITCHEN | {"gold_phrase": "cup"}, "gold_phrase belongs to the task phrase"),
        (KITCHEN | {"forbiden_keywords": ["x"]}, "did you mean forbidden_keywords"),
        (CUP | {"forbidden_keywords": ["RED"]}, "is asked for, but 'RED' is forbidden"),
        (CUP | {"gold_phrase": "  "}, "gold_phrase"),
        (BINS | {"gold_action_bins": []}, "gold_action_bins"),
        (BINS | {"gold_action_bins": "12 x"}, "gold_action_bins.1"),
        (RUBRIC | {"rubric": [{"weight": -1, "required_keywords": ["a"]}]}, "rubric.0.weight"),
        (RUBRIC | {"rubric": [{"weight": 0, "required_keywords": ["a"]}]}, "no criterion has a weight"),
        (RUBRIC | {"rubric": [{"name": "anything"}]}, "a criterion needs"),
    ],
)
def test_a_row_that_cannot_be_scored_fairly_is_refused(label, cause):
    with pytest.raises(InputError, match=cause):
        score("anything", label)


@given(st.text() | st.text("0123456789-+.,[] ²٣\n"), st.sampled_from([KITCHEN, CUP, BINS, RUBRIC]))
def test_no_answer_is_left_unscored(answer, label):
    assert score(answer, label).status == "ok"
