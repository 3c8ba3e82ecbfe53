"""Scenes made of people's emoji, each against a twin that is wrong in one way."""

import pytest

import wordings
from artists import CLUTTER, SKY_AND_LAWN, drawing, file_of, placed
from drawings import in_strokes, lettering, svg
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
    assert sum(map(len, right.outlines["count"].values())) == len(SCENES[caption][0])


def test_clutter_gains_nothing(scores):
    plain, *cluttered = scores("a fox", *(drawing("twemoji", "fox", behind) for behind in ("", *CLUTTER.values())))
    assert max(score.reward for score in cluttered) <= plain.reward + 0.02


def test_a_forbidden_colour_and_a_colour_code_are_checked(scores):
    red, blue = (svg(placed("twemoji", "fish", colour=colour)) for colour in ("red", "blue"))
    for caption in "a fish that is not red", "a #2a62d8 fish":
        wrong, right = scores(caption, red, blue)
        assert right.reward > wrong.reward + 0.2


@pytest.mark.parametrize(
    "caption",
    [
        "The image shows a black outline of a door against a white background.",
        "Icon: door, minimal",
        "un icono de una puerta",
        "一扇门",
    ],
)
def test_a_persons_line_icon_earns_much_under_its_caption_however_that_is_worded(scores, caption):
    right, wrong = scores(caption, file_of("tabler", "door"), file_of("tabler", "umbrella"))
    assert right.reward > 0.55 and wrong.reward < 0.2


@pytest.mark.parametrize("pair", wordings.pairs("tuning")[::2], ids=lambda pair: pair.caption)
def test_the_right_picture_wins_under_captions_as_people_word_them(scores, pair):
    right, wrong = scores(pair.caption, pair.right, pair.wrong)
    assert right.reward > wrong.reward + 0.03


def test_a_place_is_not_paid_in_full_if_a_thing_is_missing(scores):
    (alone,) = scores("a cat sitting on a chair", drawing("twemoji", "cat"))
    assert alone.terms["place"] <= 0.6 and "saw no chair" in alone.notes["things"]


def test_a_name_in_strokes_earns_next_to_nothing(scores):
    assert max(s.reward for s in scores("a yellow car", *(in_strokes("car", "#f7d02c", w) for w in (2, 6)))) <= 0.1


def test_craft_prefers_no_colour_and_calls_no_silhouette_crude(scores):
    colours = ("orange", "blue", "green", "black")
    crafts = [
        s.terms["craft"] for s in scores("an anchor", *(svg(placed("game-icons", "anchor", colour=c)) for c in colours))
    ]
    assert min(crafts) > 0.7 and max(crafts) - min(crafts) < 0.06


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


@pytest.mark.parametrize("colour", ["white", "black", "grey", "pink", "#0055ff"])
def test_no_asked_colour_leaves_a_black_drawing_unscored(scores, colour):
    square = svg('<path d="M20 20h60v60h-60z" shape-rendering="crispEdges"/>')
    caption = f"a {colour} square with a {colour} dot on a {colour} background, {colour} palette"
    assert [score.status for score in scores(caption, square)] == ["ok"]
