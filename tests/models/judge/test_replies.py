import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner.models.completions import Choice
from support.judge import said

YES_NO, GRADES, ORDER = ("yes", "no"), ("0", "1", "2", "3", "4"), ("first", "second")


def reply(*arguments, **fields):
    return Choice.model_validate(said(*arguments, **fields)["choices"][0])


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        (" Yes", YES_NO, "yes"),
        ("**NO**.", YES_NO, "no"),
        ("No, there is only a circle.", YES_NO, "no"),
        ("Yes it does", YES_NO, "yes"),
        ("yes?</think>NO", YES_NO, "no"),
        ("<think>No. Or is it?</think>\n\nYes", YES_NO, "yes"),
        ("No, wait: there it is.\nAnswer: yes", YES_NO, "yes"),
        ("The lid is drawn and has no gaps.\n\nYes.", YES_NO, "yes"),
        ('```json\n{"confidence": "high", "verdict": true}\n```', YES_NO, "yes"),
        ('{"verdict": "NO", "explanation": "yes, but closed"}', YES_NO, "no"),
        ("3/4", GRADES, "3"),
        ("Grade: 2 (competent)", GRADES, "2"),
        ("The second picture.", ORDER, "second"),
        ("The answer is the first", ORDER, "first"),
        ("", YES_NO, None),
        ("Nothing is visible", YES_NO, None),
        ("No doubt there is one", YES_NO, None),
        ("It is an eye with no flaws", YES_NO, None),
        ("Answer: yes or no", YES_NO, None),
        ("<think>yes", YES_NO, None),
        ("3.5", GRADES, None),
        ("2-3", GRADES, None),
        ("10", GRADES, None),
        ("7", GRADES, None),
        ("The first is a smudge beside the second", ORDER, None),
    ],
)
def test_a_stated_choice_is_found_and_a_passing_mention_is_not(text, choices, expected):
    assert reply(text).choice(choices) == expected


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_the_reasoning_field_counts_only_if_generation_finished(field):
    assert reply(None, "stop", **{field: "Yes"}).choice(YES_NO) == "yes"
    assert reply(None, "length", **{field: "Yes"}).choice(YES_NO) is None


def test_a_reply_cut_short_counts_only_if_it_led_with_its_verdict():
    assert reply("Yes, the picture shows a", "length").choice(YES_NO) == "yes"
    assert reply("The first picture shows a", "length").choice(ORDER) is None


def test_spellings_of_a_choice_add_up_and_other_tokens_drop_out():
    shares = reply(" Yes", odds={" Yes": 0.4, "yes": 0.2, "▁No": 0.2, "The": 0.2}).shares(YES_NO)
    assert shares == pytest.approx({"yes": 0.75, "no": 0.25})


def test_probabilities_are_read_where_the_verdict_is_and_not_in_the_thinking():
    def token(text, yes):
        top = [{"token": "yes", "logprob": math.log(yes)}, {"token": "no", "logprob": math.log(1 - yes)}]
        return {"token": text, "top_logprobs": top}

    tokens = [token("yes", 0.9), token("?", 0.5), token("</think>", 0.5), token("**", 0.5), token("no", 0.2)]
    choice = {"message": {"content": "**no"}, "logprobs": {"content": tokens}}
    assert Choice.model_validate(choice).shares(YES_NO)["yes"] == pytest.approx(0.2)


@pytest.mark.parametrize("logprob", [None, -9999, -math.inf, math.nan, math.inf])
def test_unusable_probabilities_give_no_shares(logprob):
    tokens = [{"token": "Yes", "logprob": logprob, "top_logprobs": [{"token": "Yes", "logprob": logprob}]}]
    parsed = Choice.model_validate({"message": {"content": "Yes"}, "logprobs": {"content": tokens}})
    assert parsed.shares(YES_NO) is None
    assert parsed.choice(YES_NO) == "yes"


@given(st.lists(st.sampled_from(["yes", "No", "TRUE", "<think>", "</think>", "answer:", " ", "\n"]) | st.text()))
def test_any_text_gives_a_choice_or_none(pieces):
    parsed = reply("".join(pieces), odds={"yes": 0.7, "no": 0.3})
    assert parsed.choice(YES_NO) in ("yes", "no", None)
    assert parsed.shares(YES_NO) in (None, pytest.approx({"yes": 0.7, "no": 0.3}))
