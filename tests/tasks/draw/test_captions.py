import pytest
from hypothesis import given
from hypothesis import strategies as st
from limner.tasks.draw.captions import caption_of


@pytest.mark.parametrize(
    ("text", "subject", "colours", "others"),
    [
        ("A Red  Teapot.", "a teapot", ["red"], []),
        ("an orange cat wearing a blue hat", "a cat", ["orange", "blue"], ["wearing a blue hat"]),
        ("an orange on a plate", "an orange", [], ["on a plate"]),
        ("a teapot in orange", "a teapot", ["orange"], ["in orange"]),
        ("a black and white owl", "an owl", ["black", "white"], []),
        ("3 sleeping foxes", "3 sleeping foxes", [], ["3", "sleeping"]),
        ("an icon of a golden key", "an icon of a key", ["golden"], []),
        ("ein roter Fuchs", "ein roter fuchs", [], []),
    ],
)
def test_a_caption_is_split_into_its_subject_and_attributes(text, subject, colours, others):
    caption = caption_of({"caption": text})
    assert caption.subject == subject
    assert [one.asked for one in caption.colours] == colours
    assert [one.asked for one in caption.others] == others


def test_a_rival_changes_one_word_and_is_never_the_same_colour():
    (colour,) = caption_of({"caption": "a gray cat"}).colours
    assert colour.rivals["orange"] == "an orange cat"
    assert "grey" not in colour.rivals


@given(st.lists(st.sampled_from(["a", "red", "orange", "and", "in", "with", "two", ",", ".", "{x}", "İ", "猫"])))
def test_any_caption_has_a_subject_or_is_refused(words):
    try:
        caption = caption_of({"caption": " ".join(words)})
    except ValueError as error:
        assert "caption" in str(error)
    else:
        assert caption.subject.split()
        assert all(one.rivals and one.phrase not in one.rivals.values() for one in caption.colours)
