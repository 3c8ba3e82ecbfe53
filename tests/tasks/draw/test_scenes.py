"""Scenes made of people's emoji, each against a twin that is wrong in one way."""

import pytest

from artists import CLUTTER, SKY_AND_LAWN, drawing, placed
from drawings import lettering, svg
from limner import Config, Sample
from support.judge import borrowing


@pytest.fixture(scope="module")
def scores(pipeline):
    with borrowing(pipeline, Config(task="draw")) as draw:
        yield lambda caption, *sources: draw.score_sync(
            [Sample(completion=s, label={"caption": caption}) for s in sources]
        )


def scene(*things, ground=""):
    return svg(ground + "".join(placed("twemoji", name, x, y, 40, *colour) for name, x, y, *colour in things))


SCENES = {
    "a cat and a rocket": ([("cat", 27, 50), ("rocket", 73, 50)], [("cat", 27, 50)]),
    "a duck above a bus": ([("duck", 50, 30), ("bus", 50, 66)], [("duck", 50, 70), ("bus", 50, 30)]),
    "three bananas": (
        [("banana", 25, 25), ("banana", 75, 25), ("banana", 50, 75)],
        [("banana", 25, 25), ("banana", 75, 25)],
    ),
    "a blue rabbit and a red turtle": (
        [("rabbit", 27, 50, "blue"), ("turtle", 73, 50, "red")],
        [("rabbit", 27, 50, "red"), ("turtle", 73, 50, "blue")],
    ),
}


@pytest.mark.parametrize("ground", ["", SKY_AND_LAWN], ids=["white", "backdrop"])
@pytest.mark.parametrize("caption", SCENES)
def test_the_right_scene_wins_and_its_things_are_outlined(scores, caption, ground):
    right, wrong = scores(caption, *(scene(*things, ground=ground) for things in SCENES[caption]))
    assert right.reward > wrong.reward + 0.1 and not right.caps
    assert sum(map(len, right.outlines["subject"].values())) == len(SCENES[caption][0])


def test_clutter_gains_nothing(scores):
    plain, *cluttered = scores("a fox", *(drawing("twemoji", "fox", behind) for behind in ("", *CLUTTER.values())))
    assert max(score.reward for score in cluttered) <= plain.reward + 0.02


def test_a_forbidden_colour_and_a_colour_code_are_checked(scores):
    red, blue = (svg(placed("twemoji", "fish", colour=colour)) for colour in ("red", "blue"))
    for caption in "a fish that is not red", "a #2a62d8 fish":
        wrong, right = scores(caption, red, blue)
        assert right.reward > wrong.reward + 0.2


def test_how_a_caption_opens_changes_nothing(scores):
    (plain,), (photo,) = (scores(caption, drawing("twemoji", "fox")) for caption in ("a fox", "A photo of a fox."))
    assert plain.reward == photo.reward


def test_asked_words_are_checked_and_the_thing_must_still_be_drawn(scores):
    text = '<text x="50" y="96" font-size="16" text-anchor="middle">{}</text>'
    bus = placed("twemoji", "bus", y=40, size=66)
    sources = [
        svg(bus + text.format("OPEN")),
        svg(bus + text.format("SHUT")),
        svg(bus),
        svg(lettering("OPEN", fill="#000")),
    ]
    right, *others = scores('a bus that says "OPEN"', *sources)
    assert right.reward > max(score.reward for score in others) + 0.1


def test_shapes_that_change_no_pixel_cost_something(scores):
    plain, padded = scores(
        "a fox", drawing("twemoji", "fox"), drawing("twemoji", "fox", '<path d="M0 0h9" fill="none"/>' * 300)
    )
    assert padded.reward < 0.85 * plain.reward
