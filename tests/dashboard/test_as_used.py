"""What a person does in the viewer, step by step, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from limner import Sample, Score
from limner.runs import ratings
from limner.runs.log import RunWriter, read_run
from limner.runs.ratings import read_ratings
from support.view import png, point_at, store, viewer
from support.viewer import CAPTIONS, captioned

RUNS = ("captions", "evaluation", "few", "empty", "things")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    store(folder / "captions", captioned(steps=6))
    scores = [Score(status="ok", reward=0.8), *[Score(status="rejected", reward=0, cause="no drawing")] * 3]
    for name, copies in ("evaluation", 8), ("few", 2):
        store(folder / name, [(Sample(completion="", step=0, purpose="eval"), s, None) for s in scores * copies])
    RunWriter(folder / "empty")
    for number, things in enumerate(["abcdef", "ag", "abcdefghi"]):
        outlines = {"count": {thing: [[(0, 0), (1, 0), (1, 1)]] for thing in things}}
        score = Score(status="ok", reward=1 - number / 4, outlines=outlines)
        RunWriter(folder / "things").write("draw", Sample(completion="", step=0), score, png(number))
    return folder


@pytest.fixture(scope="module")
def url(runs):
    with viewer(*(runs / name for name in RUNS)) as (_, address):
        yield address


@pytest.fixture
def run(runs):
    """The run of captions, with its ratings withdrawn afterwards."""
    yield runs / "captions"
    for picture in read_ratings(runs / "captions"):
        ratings.rate(runs / "captions", picture, None)


def rate_in_detail(page, card, key):
    card.click()
    expect(page.locator("#detail")).to_be_visible()
    page.keyboard.press(key)
    expect(page.locator("#detail [aria-pressed=true]")).to_have_count(int(key != "u"))
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()


def test_u_and_the_mouse_clear_the_rating_of_the_open_sample(page, url, run):
    page.goto(url)
    a, b, c = (page.locator("#cards .card").nth(number) for number in range(3))
    for card, key in (a, "1"), (b, "2"), (c, "3"), (a, "u"):
        rate_in_detail(page, card, key)
    assert read_ratings(run) == {b.get_attribute("data-picture"): "okay", c.get_attribute("data-picture"): "nope"}
    b.click()
    page.click("#detail >> button:has-text('Clear')")
    expect(page.locator("#detail [aria-pressed=true]")).to_have_count(0)
    assert list(read_ratings(run).values()) == ["nope"]


def test_rate_does_not_ask_about_a_picture_that_was_rated_in_the_gallery(page, url, run):
    page.goto(f"{url}#tab=rate")
    expect(page.locator("#rate-picture img")).to_be_visible()
    asked = page.locator("#rate-picture").get_attribute("data-shows")
    sample = next(record.id for record in read_run(run) if record.picture == asked)
    page.goto(f"{url}#sample={sample}")
    page.click("#detail [data-rating=love]")
    expect(page.locator("#detail [aria-pressed=true]")).to_have_count(1)
    page.keyboard.press("Escape")
    page.click("nav >> text=Rate")
    expect(page.locator("#rate-picture")).not_to_have_attribute("data-shows", asked)
    assert read_ratings(run) == {asked: "love"}


def test_a_listing_by_rating_follows_new_ratings(page, url, run):
    page.goto(f"{url}#status=okay")
    expect(page.locator("#cards")).to_contain_text("No sample matches")
    page.click("nav >> text=Rate")
    expect(page.locator("#rate-picture img")).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator("#rate-counts")).to_contain_text("1 okay")
    page.click("nav >> text=Gallery")
    expect(page.locator("#total")).to_have_text("1 sample")


def test_a_double_click_on_undo_takes_back_one_rating(page, url, run):
    page.goto(f"{url}#tab=rate")
    for loved in 1, 2, 3:
        expect(page.locator("#rate-picture img")).to_be_visible()
        shown = page.locator("#rate-picture").get_attribute("data-shows")
        page.keyboard.press("1")
        expect(page.locator("#rate-counts")).to_contain_text(f"{loved} love")
    page.dblclick("#undo", delay=100)
    page.keyboard.press("3")  # It is saved after whatever the clicks did.
    expect(page.locator("#rate-counts")).to_have_text("2 love, 0 okay, 1 nope")
    assert read_ratings(run)[shown] == "nope"


def test_rate_asks_which_of_two_pictures_of_one_group_is_better(page, url, run):
    page.goto(f"{url}#tab=rate")
    page.click("text=Two at a time")
    pictures, seen = page.locator("#rate-picture img"), []
    expect(pictures).to_have_count(2)
    expect(page.locator("#rate h2:visible")).to_have_text("Which of these two?")
    for answer in lambda: page.keyboard.press("1"), pictures.last.click, lambda: page.keyboard.press("2"):
        seen.append(page.locator("#rate-picture").get_attribute("data-shows"))
        answer()
        expect(page.locator("#rate-picture")).not_to_have_attribute("data-shows", seen[-1])
    page.keyboard.press("u")
    expect(page.locator("#rate-picture")).to_have_attribute("data-shows", seen[2])
    expect(page.locator("#rate-counts")).to_have_text("2 pairs")
    records = {record.id: record for record in read_run(run)}
    choices = [(records[chosen], records[other]) for chosen, other in ratings.read_choices(run)]
    assert [[each.picture for each in pair] for pair in choices] == [seen[0].split(), seen[1].split()[::-1]]
    assert all((a.sample.step, a.sample.group) == (b.sample.step, b.sample.group) for a, b in choices)


def test_a_search_finds_captions_and_one_prompt_is_followed_over_the_steps(page, url):
    page.goto(url)
    page.fill("[name=words]", "FOX")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("96 samples")
    page.fill("[name=words]", "cat")
    page.keyboard.press("Enter")
    page.locator(".group", has_text="a cat").first.get_by_text("Follow").click()
    expect(page.locator("#total")).to_have_text("48 samples")
    expect(page.locator("#over-time h2")).to_contain_text("a cat")
    expect(page.locator("#strip b")).to_have_text([f"{(5 + 2 * step) / 32:.2f}" for step in range(6)])
    page.locator("#strip .card").nth(2).click()
    expect(page.locator(".group h3")).to_contain_text(["a cat"])
    expect(page.locator("#total")).to_have_text("8 samples")


def test_the_strip_follows_every_label_filter(page, url):
    page.goto(url)
    for medium, captions in ("svg", CAPTIONS[0::2]), ("p5", CAPTIONS[1::2]):
        page.select_option("[name='label.medium']", medium)
        either = "|".join(map(re.escape, captions))
        for card in range(6):
            expect(page.locator("#strip .card").nth(card)).to_have_attribute("title", re.compile(rf"\. ({either})$"))


@pytest.mark.parametrize(
    ("name", "figures", "words"),
    [
        ("evaluation", ["32", "0.200", "75.0%", "0.0%"], "75% of the samples are rejected"),
        ("few", ["8", "0.200", "75.0%", "0.0%"], "too few to tell"),
        ("empty", [], "too few to tell"),
    ],
)
def test_health_gives_no_all_clear_without_grounds(page, url, name, figures, words):
    page.goto(f"{url}#tab=health&run={RUNS.index(name)}")
    expect(page.locator("#alarms")).to_contain_text(words)
    expect(page.locator("#summary dd")).to_have_text(figures)
    expect(page.locator("#health .calm")).to_have_count(0)


def test_a_click_on_a_curve_brings_that_steps_figures_into_view(page, url):
    page.set_viewport_size({"width": 700, "height": 500})
    page.goto(url)
    expect(page.locator("#strip .card")).to_have_count(6)
    page.mouse.click(*point_at(page, 0, 2))
    page.mouse.move(0, 0)
    expect(page.locator("[data-title=subject] output")).to_have_text("step 2  0.281")
    expect(page.locator("[data-title=Reward] .legend b").first).to_have_text("0.28")
    expect(page.locator("#step-figures")).to_contain_text("Step 2: 32 samples, mean reward 0.281")
    for part in page.locator("#step-figures"), page.locator("#cards .card").first:
        expect(part).to_be_in_viewport(ratio=0.5)


def test_no_two_found_things_share_an_outline_colour(page, url):
    page.goto(f"{url}#run={RUNS.index('things')}")
    page.locator("#cards .card").first.click()
    for things in 6, 2, 9:
        shapes = page.locator("[data-part]")
        expect(shapes).to_have_count(things)
        assert len({shape.get_attribute("stroke") for shape in shapes.all()}) == things
        page.keyboard.press("ArrowRight")
