import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner.tasks.draw import Draw
from limner.tasks.draw.claims import claims_of
from limner.tasks.draw.questions import questions_in, questions_of
from limner.tasks.draw.wording import PASSAGE_BYTES, passages
from support.data import read_jsonl
from support.view import invoke


def said(caption, **fields):
    claims = claims_of({"caption": caption, **fields})
    return "; ".join(claim for group in claims.by_term().values() for claim in group if not claim.startswith("1 x"))


@pytest.mark.parametrize(
    ("caption", "claims"),
    [
        ("A Red  Teapot.", "teapot; the teapot is red"),
        ("Can you draw a photo of a key?", "key"),
        (
            "The image shows a black outline of a door against a white background.",
            "door; the door is black; background: white",
        ),
        ("a red panda", "red panda"),
        ("an orange", "orange"),
        ("an ice cream cone", "ice cream cone"),
        ("two cherries", "cherry; 2 x cherry"),
        ("a pair of goggles", "goggles"),
        ("a black curved arrow", "curved arrow; the curved arrow is black"),
        ("a necklace, a charm that adds beauty to a room", "necklace"),
        ("two squares with a square inside", "square; square"),
        ("a peach pie", "peach pie"),
        ("a peach cake and a yellow sink", "cake; sink; the cake is peach; the sink is yellow"),
        ("a #0055ff cup", "cup; the cup is #0055ff"),
        ("a black and white owl", "owl; the owl is black; the owl is white"),
        ("a black and white photo of an owl", "owl; palette: greyscale"),
        ("a red and a blue ball", "ball; ball; the ball is red; the ball is blue"),
        ("a red or blue car", "car"),
        ("a cat. The cat is orange.", "cat; the cat is orange"),
        ("a fish that is not red", "fish; the fish is not red"),
        ("a fish, not a house", "fish; no house"),
        ("a tree without leaves", "tree; no leaf"),
        ("three foxes", "fox; 3 x fox"),
        ("a pair of cats", "cat; 2 x cat"),
        ("at least two cats", "cat"),
        ("A 3 tier cake", "3 tier cake"),
        ("a 5 pointed star", "5 pointed star"),
        ("a red house with a blue door", "house; door; the house is red; the door is blue"),
        ("a dog next to a tree", "dog; tree; the dog is beside the tree"),
        ("Under a tree sits a dog", "dog; tree; the dog is below the tree"),
        ("on the left a cat, on the right a dog", "cat; dog; the cat is left of the dog"),
        ("a cat that is not left of a dog", "cat; dog; the cat is not left of the dog"),
        ("a logo on a shirt", "logo; shirt"),
        ("a bird above the sea", "bird; sea"),
        ('a sign that says "OPEN"', 'sign; the words "OPEN"'),
        ("empty inbox illustration, pastel colours, no background", "background: none; palette: pastel"),
        ("two owls, purple and teal palette", "owl; 2 x owl; palette: purple, teal"),
        ("an owl, not in pastel colours", "owl"),
        ("two green cats above a bed", "cat; bed; 2 x cat; the cat is green; the cat is above the bed"),
    ],
)
def test_what_a_caption_states_outright_becomes_claims(caption, claims):
    assert said(caption) == claims


@pytest.mark.parametrize(
    "caption",
    [
        "logo of a coffee shop, minimal",
        "a cat or a dog",
        "no smoking sign",
        "golden pyramids ancient wonder architectural historical",
        "dos gatos rojos sobre una cama",
        "一只红色的狐狸",
    ],
)
def test_what_is_not_sure_is_listed_and_never_claimed(caption):
    assert said(caption) == "" and claims_of({"caption": caption}).unchecked


def test_a_row_may_state_its_claims_as_geneval_does():
    include = [{"class": "cow", "count": 1}, {"class": "laptop", "count": 2, "color": "red", "position": ["above", 0]}]
    assert (
        said("other words", include=include)
        == "cow; laptop; 2 x laptop; the laptop is red; the laptop is above the cow"
    )


def test_data_shows_each_captions_claims_and_writes_them_where_they_can_be_corrected(tmp_path):
    (tmp_path / "captions.txt").write_text("two green cats facing left\n")
    result = invoke("data", tmp_path / "captions.txt", "--task", "draw", "--host", "slime", "--out", tmp_path / "out")
    assert "two green cats facing left: cat; 2 x cat; the cat is green (not checked: facing left)" in result.stderr
    label = json.loads(read_jsonl(tmp_path / "out/train.jsonl")[0]["label"])
    assert said(**label) == "cat; 2 x cat; the cat is green"
    assert said(**label | {"caption": "a dog"}) == "dog"
    label["claims"]["things"][0]["count"] = 3
    assert "3 x cat" in said(**label)
    with pytest.raises(ValueError, match="corrected for another caption"):
        said(**label | {"caption": "a dog"})


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"things": [{"name": "cat", "colours": ["furry"]}]}, "not 'furry'"),
        ({"things": [{"name": "cat", "colur": "red"}]}, "colur"),
        ({"things": [{"name": "cat"}], "places": [{"thing": 0, "side": "above", "other": 1}]}, "two separate things"),
        ("{not json", "claims"),
    ],
)
def test_wrong_claims_are_refused_with_the_cause(claims, cause):
    with pytest.raises(ValueError, match=cause):
        said("a cat", claims=claims)


@pytest.mark.parametrize("caption", ["a very long caption " * 45, "一只红色的狐狸" * 100, "a fox"])
def test_every_word_of_a_caption_reaches_the_embedder(caption):
    pieces = passages({"caption": caption})
    assert "".join(pieces).replace(" ", "") == caption.replace(" ", "")
    assert max(len(piece.encode()) for piece in pieces) < 1.3 * PASSAGE_BYTES


def test_a_judges_questions_keep_their_prerequisites_when_a_line_is_unusable():
    reply = "Sure!\n1. Is there a dog?\n2. A ball\n**3.** Is there a ball?\n4) Is the dog left of it? (needs 1, 3, 9)"
    assert [question.needs for question in questions_in(reply, "a dog left of a ball")] == [(), (), (1, 2)]
    assert len(questions_of({"questions": "Is it a dog? Is it small?"})) == 2
    with pytest.raises(ValueError, match="only earlier"):
        questions_of({"questions": [{"text": "Is it small?", "needs": [1]}]})


def test_the_examples_questions_count_only_for_a_caption_that_has_their_subject():
    reply = "1. Is there a dog?\n2. Is there a ball?\n3. Is the dog small? (needs 1)\n4. Is it night?"
    assert [each.text for each in questions_in(reply, "Dogs at night")] == ["Is there a dog?", "Is it night?"]


WORDS = """a the its red orange and or in on with without of two 99 no not non-red is pair dozen icon sky cat cats it
background pastel palette says left above , . : ( " ' - {x} İ 猫 🦊 #fff""".split()  # noqa: SIM905


@given(st.lists(st.lists(st.sampled_from([*WORDS, "left of", "on the left"]), max_size=14), min_size=30, max_size=30))
def test_any_caption_is_refused_or_gives_claims_that_read_back_from_a_row(captions):
    for caption in map(" ".join, captions):
        try:
            claims = claims_of({"caption": caption})
        except ValueError as error:
            assert str(error).startswith("caption")
        else:
            stored = json.loads(json.dumps(Draw().rows().label_for({"caption": caption})))
            assert claims_of(stored).by_term() == claims.by_term() and all(passages(stored))


@given(st.text(alphabet="12.) ?\n*needs,İ\x00"))
def test_any_reply_of_a_judge_gives_valid_questions(reply):
    questions = questions_in(reply, "a fox")
    assert questions_of({"questions": [question.model_dump() for question in questions]}) == questions
