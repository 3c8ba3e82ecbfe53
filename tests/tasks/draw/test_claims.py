import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner.tasks.draw.claims import claims_of


def said(caption, **fields):
    claims = claims_of({"caption": caption, **fields})
    return [claim for group in claims.by_term().values() for claim in group], claims.left_to_a_judge()


@pytest.mark.parametrize(
    ("caption", "checked"),
    [
        ("A Red  Teapot.", ["teapot", "the teapot is red"]),
        ("a photo of a tree", ["tree"]),
        ("a black hole", ["black hole"]),
        ("a red panda", ["red panda"]),
        ("an orange", ["orange"]),
        ("🦊", ["fox face"]),
        ("a fish that is not red", ["fish", "the fish is not red"]),
        ("a #0055ff cup", ["cup", "the cup is #0055ff"]),
        ("a black and white owl", ["owl", "the owl is black", "the owl is white"]),
        ("three foxes", ["fox", "3 x fox"]),
        ("a fox playing a guitar", ["fox", "guitar", "playing a guitar"]),
        ('a sign that says "OPEN"', ["sign", 'the words "OPEN"']),
        (
            "two green cats above a blue bed",
            ["cat", "bed", "2 x cat", "the cat is green", "the bed is blue", "the cat is above the bed"],
        ),
    ],
)
def test_a_caption_becomes_claims(caption, checked):
    assert said(caption) == (checked, [])


@pytest.mark.parametrize(
    ("caption", "checked", "unchecked"),
    [
        ("a mountain above a boat", ["mountain", "boat"], ["the mountain is above the boat"]),
        ("a bird above the sea", ["bird", "sea"], ["above the sea"]),
        ("a boat without water", ["boat"], ["0 x water"]),
    ],
)
def test_scenery_is_seen_but_neither_placed_nor_counted(caption, checked, unchecked):
    assert said(caption) == (checked, unchecked)


@pytest.mark.parametrize(("caption", "part"), [("a cat facing left", "facing left"), ("a cat, at most 4 colours", "4")])
def test_what_no_term_can_see_is_listed_as_unchecked(caption, part):
    checked, unchecked = said(caption)
    assert checked == ["cat"]
    assert part in " ".join(unchecked)


def test_a_row_may_state_its_claims_as_geneval_does():
    include = [{"class": "cow", "count": 1}, {"class": "laptop", "count": 2, "color": "red", "position": ["above", 0]}]
    checked, _ = said("something else", include=include)
    assert {"cow", "2 x laptop", "the laptop is red", "the laptop is above the cow"} <= set(checked)


WORDS = [
    "a",
    "red",
    "orange",
    "and",
    "in",
    "with",
    "two",
    "no",
    "not",
    "left of",
    "cat",
    ",",
    ".",
    '"',
    "{x}",
    "İ",
    "猫",
]


@given(st.lists(st.sampled_from(WORDS)))
def test_any_caption_has_a_thing_or_is_refused(words):
    try:
        claims = claims_of({"caption": " ".join(words)})
    except ValueError as error:
        assert "caption" in str(error)
    else:
        assert claims.things and all(thing.name.split() for thing in claims.things)
        assert all(max(place.thing, place.other) < len(claims.things) for place in claims.places)
