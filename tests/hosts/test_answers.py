import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import InputError
from limner_plugin.hosts.answers import without_end_tokens
from limner_plugin.hosts.openrlhf.query import reply_in

EXAMPLE = "```js\nfunction setup() { if (a<b) circle(0, 0, 9); }\n```"
IMAGE = "<|vision_start|><|image_pad|><|vision_end|>"
TURN = "<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
PROMPT = f"<|im_start|>user\nCopy {IMAGE}{TURN}{EXAMPLE}<|im_end|>\n<|im_start|>user\nCafé <b>now</b>: {IMAGE}{TURN}"

answers = st.lists(st.sampled_from(["Sorry.", " ", "\n", "é", "<br>", "assistant", "{", EXAMPLE, TURN])).map(
    lambda parts: "Well" + "".join(parts) + "."
)


@given(answers, st.integers(1, 300), st.integers(1, 300))
def test_expanded_images(answer, first, second):
    parts = PROMPT.split("<|image_pad|>")
    query = parts[0] + "<|image_pad|>" * first + parts[1] + "<|image_pad|>" * second + parts[2]
    assert reply_in(f"{query}{answer}<|im_end|>", PROMPT) == answer


def cuts():
    """What is left of the prompt when it loses its start, between any two tokens."""
    return [PROMPT[token.start() :] for token in re.finditer(r"<\|\w+\|>|</?think>|.", PROMPT, re.S)]


@pytest.mark.parametrize("answer", ["Sorry.", EXAMPLE])
@pytest.mark.parametrize("broken", ["", "\ufffd"])
def test_a_prompt_cut_anywhere(answer, broken):
    for left in cuts():
        assert reply_in(f"{broken}{left}{answer}<|im_end|>\n", PROMPT) == answer, left


def test_an_answer_that_quotes_a_cut_prompt_gains_nothing_from_before_it():
    answer = f"Again: {PROMPT} Done."
    for left in cuts():
        found = reply_in(left + answer, PROMPT).strip()
        assert answer.endswith(found) and found.endswith("Done."), left


@given(answers)
def test_other_spacing_and_unicode_form(answer):
    prompt = unicodedata.normalize("NFD", PROMPT)
    assert reply_in("<s> " + PROMPT.replace("<|im_start|>", "<|im_start|> ") + answer, prompt) == answer


def test_a_character_that_the_tokenizer_lacks():
    prompt = f"Paint an eye, as lovely as a 🌹, in the manner of {EXAMPLE} Answer:"
    assert reply_in(prompt.replace("🌹", "<unk>") + "Sorry.", prompt) == "Sorry."


def test_a_prompt_whose_end_is_lost_is_an_error_and_not_a_reward():
    prompt = f"Paint an eye in the manner of {EXAMPLE} 🌹"
    with pytest.raises(InputError, match="agent_func_path"):
        reply_in(prompt.replace("🌹", "?") + "Sorry.", prompt)


def test_an_answer_with_no_prompt_before_it_is_whole_even_if_it_quotes_one():
    prompt = "Paint one wide open eye in watercolour"
    answer = f"Gladly, and here is a sketch that should do very well for the purpose.\n// {prompt}\n{EXAMPLE}"
    assert reply_in(answer, prompt) == reply_in(answer, "") == answer


@given(st.text(), st.text())
def test_the_result_is_always_part_of_the_query(query, prompt):
    try:
        found = reply_in(query, prompt)
    except InputError:
        return
    assert found in query or found in unicodedata.normalize("NFC", query)


def test_end_tokens():
    assert without_end_tokens("a <|x|> b<|im_end|>\n<|endoftext|>") == "a <|x|> b"
    assert without_end_tokens("<answer>b</answer></s>") == "<answer>b</answer>"
    assert without_end_tokens("<pad>" * 200_000) == ""
