"""The page in a real browser, served by the real command."""

import io
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from limner import Config, Pipeline, Sample, Score
from limner.browser.chromium import find_chromium
from limner.config.sections import EpisodeOptions
from limner.core import Turn
from limner.core.scorer import wait
from limner.media import medium_named
from limner.pipeline.episode import Episode
from limner.runs.log import RunWriter
from limner.runs.ratings import read_ratings
from support import sketch
from support.view import PATIENCE_MS, png, point_at, simulate, store, viewer

MARKUP = '</script><img src=x onerror="window.ran=1"><b id=injected>'
DISC = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 512 512">'
    '<circle cx="256" cy="256" r="120" fill="#ff0000"/></svg>'
)
STROKES = "(shapes) => shapes.map((shape) => shape.getAttribute('stroke'))"
SKETCH = """function setup() {
  window.ran = "</script>";
  createCanvas(512, 512, WEBGL);
  background(255, 0, 0);
  brush.set("no-such-brush", "#0000ff", 3);
  brush.line(-200, 0, 200, 0);
}"""


def saturate(draw):
    draw.terms["style"] = 0.98


def failing():
    """Seven samples in eight are rejected. The labels vary in colour, and step 1 has an evaluation."""
    good = Score(status="ok", reward=0.8, terms={"taste": 0.8}, weights={"taste": 1}, engine="fast")
    gated = Score(
        status="rejected", reward=0.02, terms={"taste": 0.9, "ink": 0}, weights={"taste": 1}, gate="ink", engine="fast"
    )
    sorry = Score(status="rejected", reward=0, cause="no drawing", reason="no sketch: the reply holds no code")
    for step in range(3):
        for colour in "blue", "amber":
            sample = Sample(completion="Sorry.", label={"colour": colour}, step=step)
            yield from ((sample, score, None) for score in [good, gated, *[sorry] * 6])
    yield Sample(completion="", step=1, purpose="eval"), good, None


def store_episode(folder):
    """Its last turn has a wide picture, with an iris in the top left quarter."""
    drawn = {"status": "ok", "medium": "p5", "engine": "fast"}
    first = Turn(completion=SKETCH, score=Score(reward=0.25, png=png(1), **drawn), feedback=f"Improve it. {MARKUP}")
    outlines = {"colour": {"iris": [[(0, 0), (0.5, 0), (0.5, 0.5), (0, 0.5)]]}}
    score = Score(reward=0.5, turn_rewards=[0.25, 0.75], outlines=outlines, **drawn)
    Image.new("RGB", (64, 32), "teal").save(wide := io.BytesIO(), "PNG")
    sample = Sample(completion=SKETCH.replace("255, 0, 0", f"0, 0, 255 /* {MARKUP} */"), earlier=[first], step=0)
    RunWriter(folder).write("eye", sample, score, wide.getvalue())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    store(folder / "healthy", simulate(steps=4))
    store(folder / "faulty", simulate(saturate, since=0, steps=3))
    sample = Sample(
        name=MARKUP,
        prompt=MARKUP,
        completion=f"{MARKUP}\n```js\n{SKETCH}\n```",
        label={"style": MARKUP, "brief": MARKUP},
    )
    words = {"notes": {MARKUP: f"the judge says {MARKUP}"}, "repairs": [MARKUP], "reason": MARKUP, "engine": MARKUP}
    score = Score(
        status="ok", reward=0.5, terms={MARKUP: 0.5}, weights={MARKUP: 1}, caps={MARKUP: 0.45}, medium="p5", **words
    )
    writer = RunWriter(folder / "markup")
    writer.write(MARKUP, sample, score, png(0))
    writer.write(MARKUP, sample, Score(status="rejected", reward=0, reason=MARKUP, gate=MARKUP))
    RunWriter(folder / "live")
    store(folder / "failing", failing())
    store_episode(folder / "revising")
    return folder


@pytest.fixture(scope="module")
def drawings(tmp_path_factory):
    """A run of the task `draw` with one cheap term: an SVG, one with a script, a finished picture and an episode."""
    folder = tmp_path_factory.mktemp("drawings")
    terms = dict.fromkeys(Config(task="draw").build("draw")[1]) | {"ink": {"weight": 1}}
    label = {"caption": "a red disc"}
    samples = [
        Sample(completion=f"```svg\n{DISC}\n```", label=label, step=2),
        Sample(
            completion=DISC.replace("<circle", '<script>top.ran=1</script><circle onload="top.ran=1"'),
            label=label,
            step=1,
        ),
        Sample(completion=DISC, picture=png(0), label=label, step=0),
    ]
    with Pipeline(Config(task="draw", tasks={"draw": {"terms": terms}}, render={"workers": 1}), folder) as pipeline:
        assert [score.status for score in pipeline.score_sync(samples)] == ["ok", "rejected", "ok"]
        episode = Episode(pipeline, Sample(completion="", label=label, step=3), EpisodeOptions(turns=4))
        for reply in "Sorry.", DISC.replace("120", "40"), DISC, DISC:
            wait(episode.take(reply))
    return folder


@pytest.fixture(scope="module")
def url(runs, drawings):
    names = "healthy", "faulty", "markup", "live", "failing", "revising"
    with viewer(*(runs / name for name in names), drawings) as (_, address):
        yield address


def test_browsing_filtering_and_sorting(page, url):
    page.goto(url)
    expect(page.locator("#total")).to_have_text("256 samples")
    expect(page.locator(".group").first.locator(".card")).to_have_count(8)
    expect(page.locator(".group h3 b").first).to_have_text("Step 3")
    expect(page.locator("#side-curves strong")).to_have_text(["Reward", "taste", "style", "ink"])
    expect(page.locator("#cards img").first).to_have_js_property("naturalWidth", 32)
    page.locator("#cards .card").last.scroll_into_view_if_needed()
    expect(page.locator(".group h3 b").nth(8)).to_have_text("Step 2")

    page.locator("#strip .card").nth(1).click()
    expect(page.locator(".group h3 b")).to_have_text(["Step 1"] * 8)
    page.select_option("[name=status]", "ok")
    page.select_option("[name=term]", "taste")
    page.select_option("[name=order]", "term")
    expect(page.locator(".group")).to_have_count(1)
    tastes = page.locator("#cards .figures:has-text('taste') span:last-child").all_inner_texts()
    assert 30 < len(tastes) < 64
    assert tastes == sorted(tastes, reverse=True)
    page.reload()
    expect(page.locator("#total")).to_have_text(f"{len(tastes)} samples")
    page.click("#clear")
    expect(page.locator("#total")).to_have_text("256 samples")


def test_an_alarm_shows_with_its_advice_and_only_for_its_run(page, url):
    page.goto(f"{url}#run=1")
    page.click("nav >> text=Health")
    expect(page.locator("#alarms")).to_contain_text("The term style has saturated")
    expect(page.locator("#alarms code")).to_have_text("terms.style.weight")
    expect(page.locator("#banner")).to_be_empty()  # It does no harm.
    expect(page.locator("#spread-curves strong")).to_have_text(["taste", "style"])
    page.select_option("#run", label="healthy")
    expect(page.locator("#alarms")).to_contain_text("None.")
    expect(page.locator("#alarm-count")).to_be_hidden()


def legend(page):
    return page.locator(".chart:visible").first.locator(".legend li")


def line_named(page, name):
    expect(legend(page).first).to_be_visible()
    return legend(page).evaluate_all("(items) => items.map((item) => item.childNodes[1].data)").index(name)


def test_a_click_on_another_runs_curve_shows_that_runs_step_and_all_of_it(page, url):
    page.goto(f"{url}#status=rejected&label.style=anime&low=0.9&label.colour=grey")
    page.mouse.click(*point_at(page, line_named(page, "failing"), 2))
    expect(page.locator("#run option:checked")).to_have_text("failing")
    expect(page.locator(".group h3 b")).to_have_text(["Step 2"] * 2)
    expect(page.locator("#total")).to_have_text("16 samples")
    page.mouse.click(*point_at(page, line_named(page, "failing, evaluation"), 0))
    expect(page.locator(".group h3")).to_have_text(["Step 1evaluation"])


def test_a_shorter_run_has_no_value_past_its_end(page, url):
    page.goto(url)
    shorter = legend(page).nth(line_named(page, "failing")).locator("b")
    for step, value in (2, "0.10"), (3, "\N{EN DASH}"):
        point_at(page, 0, step)
        expect(page.locator(".chart output").first).to_have_text(f"step {step}")
        expect(shorter).to_have_text(value)


def test_an_open_sample_has_an_address_and_back_closes_it_but_keeps_the_filter(page, url):
    page.goto(f"{url}#run=4")
    page.select_option("[name='label.colour']", "amber")
    expect(page.locator("#total")).to_have_text("24 samples")
    page.locator("#cards .card").first.click()
    expect(page.locator("#detail h3")).to_contain_text("amber")
    address = page.url
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator("[name='label.colour']")).to_have_value("amber")
    expect(page.locator("#total")).to_have_text("24 samples")

    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#detail .headline")).to_contain_text("Reward 0.800")
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{url}#run=4&label.colour=amber")


def test_the_step_box_follows_back(page, url):
    page.goto(url)
    box = page.locator("[name=step]")
    for step in "12":
        box.fill(step)
        box.press("Enter")
        expect(page.locator(".group h3 b").last).to_have_text(f"Step {step}")
    for before in "1", "":
        page.go_back()
        expect(box).to_have_value(before)


def test_a_narrow_page_stays_put_and_opens_a_sample_at_its_top(page, url):
    page.set_viewport_size({"width": 700, "height": 600})
    page.goto(url)
    expect(page.locator("#total")).to_have_text("256 samples")
    expect(page.locator("#strip .card")).to_have_count(4)
    page.evaluate("scrollBy(0, document.querySelector('#filters').getBoundingClientRect().top - 100)")
    scrolled = page.evaluate("scrollY")
    assert scrolled > 100
    for status, total in ("love", "0 samples"), ("", "256 samples"):
        page.select_option("[name=status]", status)
        expect(page.locator("#total")).to_have_text(total)
        assert page.evaluate("scrollY") == scrolled
    page.locator("#cards .card").first.click()
    for part in "#detail img", "[aria-label=Close]":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.click("[aria-label=Close]")
    expect(page).to_have_url(url)
    assert page.evaluate("scrollY") == scrolled


@pytest.mark.parametrize("fragment", ["step=abc", "step=1e99", "low=x", "order=best", "run=9", "sample=gone"])
def test_a_wrong_address_gets_a_plain_message(page, url, fragment):
    page.goto(f"{url}#{fragment}")
    expect(page.locator("#problem")).to_contain_text(fragment.partition("=")[2])
    expect(page.locator("#problem")).not_to_contain_text("{")
    expect(page.locator("#total")).to_have_text("256 samples")


def test_a_gated_sample_says_which_gate_set_its_reward(page, url):
    page.goto(f"{url}#run=4&status=gate+ink")
    page.locator("#cards .card").first.click()
    expect(page.locator(".explanation")).to_contain_text(
        "The gate ink rejected this sample and set its reward to 0.020"
    )
    expect(page.locator("#detail table")).not_to_contain_text("\N{MULTIPLICATION SIGN}")


def test_no_style_has_the_colour_of_a_run(page, url):
    page.goto(f"{url}#tab=health")
    expect(page.locator("[data-title='Reward by style'] .legend li")).to_have_count(7)
    runs, styles = (
        set(page.locator(f"#health [data-title='{title}'] circle").evaluate_all(STROKES))
        for title in ("Reward", "Reward by style")
    )
    assert len(runs) >= 5 and len(styles) == 7 and not runs & styles


def test_a_failing_run_shows_its_alarm_reward_and_reasons(page, url):
    page.goto(f"{url}#run=4&tab=health")
    expect(page.locator("#alarms .active")).to_contain_text("88% of the samples are rejected")
    expect(page.locator("#summary dd")).to_have_text(["48", "0.102", "87.5%", "0.0%"])
    expect(page.locator("#rejections tbody tr").first.locator("> *")).to_have_text(
        ["no drawing", "75.0%", "75.0%", "36 samples", "no sketch: the reply holds no code"]
    )
    page.click("#rejections >> text=no drawing")
    expect(page.locator("#total")).to_have_text("36 samples")


def test_an_episode_shows_its_turns_side_by_side_with_changes_and_found_parts(page, url):
    page.goto(f"{url}#run=5")
    expect(page.locator("#total")).to_have_text("1 sample")
    page.locator("#cards .card").click()
    expect(page.locator(".turn .reward")).to_have_text(["0.250", "0.750"])
    expect(page.locator(".headline")).to_contain_text("Reward 0.500")
    expect(page.locator(".removed")).to_have_text("- background(255, 0, 0);")
    expect(page.locator(".added")).to_have_text(f"+ background(0, 0, 255 /* {MARKUP} */);")
    first, last = page.locator(".turn img").all()
    expect(last).to_have_js_property("naturalWidth", 64)
    frame = last.bounding_box()
    assert first.bounding_box()["y"] == frame["y"] and first.bounding_box()["x"] < frame["x"]

    iris = page.locator("[data-part=iris]")
    expect(iris).to_be_hidden()
    page.click("text=Found parts")
    expect(iris).to_be_visible()
    width = min(frame["width"], 2 * frame["height"])
    middle = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    corners = iris.evaluate(
        """(shape) => [0, 2]
          .map((at) => shape.points[at].matrixTransform(shape.getScreenCTM()))
          .flatMap(({ x, y }) => [x, y])"""
    )
    assert corners == pytest.approx([middle[0] - width / 2, middle[1] - width / 4, *middle], abs=1)
    assert page.evaluate("[window.ran, document.querySelector('#injected')]") == [None, None]


def test_new_samples_appear_without_a_reload(page, url, runs):
    page.goto(f"{url}#run=3")
    expect(page.locator("#cards")).to_contain_text("No samples yet")
    store(runs / "live", simulate(steps=2))
    expect(page.locator("#total")).to_have_text("128 samples")
    expect(page.locator("#strip .card")).to_have_count(2)


def test_rating_by_keyboard_with_skip_and_undo(page, url, runs):
    page.goto(f"{url}#tab=rate")
    picture, seen = page.locator("#rate-picture"), []
    expect(picture.locator("img")).to_be_visible()
    for key in "1s32":
        seen.append(picture.get_attribute("data-shows"))
        page.keyboard.press(key)
        expect(picture).not_to_have_attribute("data-shows", seen[-1])
    expect(page.locator("#rate-counts")).to_have_text("1 love, 1 okay, 1 nope")
    assert read_ratings(runs / "healthy") == {seen[0]: "love", seen[2]: "nope", seen[3]: "okay"}
    page.keyboard.type("uu")
    expect(picture).to_have_attribute("data-shows", seen[2])
    assert read_ratings(runs / "healthy") == {seen[0]: "love"}
    assert len((runs / "healthy" / "ratings.jsonl").read_text().splitlines()) == 5


def test_rating_from_the_gallery_and_undoing_to_the_rating_before(page, url, runs):
    page.goto(f"{url}#run=1&status=ok")
    expect(page.locator("#total")).not_to_be_empty()
    first, second = page.locator("#cards .card").all()[:2]
    first.click()
    expect(page.locator("#detail")).to_be_visible()
    for key in "1", "ArrowRight", "3", "2", "u":
        page.keyboard.press(key)
    page.keyboard.press("ArrowLeft")
    expect(second).to_have_attribute("data-rated", "nope")
    page.wait_for_function("() => document.querySelector('#detail [aria-pressed=true]')?.dataset.rating === 'love'")
    page.keyboard.press("2")
    expect(first).to_have_attribute("data-rated", "okay")
    pictures = [card.get_attribute("data-picture") for card in (first, second)]
    assert read_ratings(runs / "faulty") == dict(zip(pictures, ["okay", "nope"], strict=True))


def test_model_text_stays_text_and_a_sample_shows_all_about_it(page, url):
    page.goto(f"{url}#run=2")
    expect(page.locator("#cards .words")).to_have_text(MARKUP)
    page.locator("#cards .card").first.click()
    expect(page.locator("#detail tr")).to_contain_text(f"cap 0.45the judge says {MARKUP}")
    expect(page.locator("#detail li")).to_have_text(MARKUP)
    assert page.locator("#detail pre").first.inner_text().strip() == SKETCH
    page.keyboard.press("Escape")
    for tab, words in ("Health", "#run-curves"), ("Rate", "#rate-brief"):
        page.click(f"nav >> text={tab}")
        expect(page.locator(words)).to_contain_text(MARKUP)
    assert page.evaluate("[window.ran, document.querySelector('#injected, iframe, canvas')]") == [None, None]


def test_the_download_repaints_the_sketch_from_a_file(page, browser, url, tmp_path):
    page.goto(f"{url}#run=2")
    page.locator("#cards .card").first.click()
    with page.expect_download() as download:
        page.click("text=Download")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert saved.suffix == ".html"
    assert page.evaluate("window.ran") is None

    with browser.new_context(offline=True) as context:
        opened = context.new_page()
        opened.goto(saved.as_uri(), timeout=PATIENCE_MS)
        deadline, red = time.monotonic() + PATIENCE_MS / 1000, np.zeros(1)
        while red.sum() < 200_000 and time.monotonic() < deadline:
            opened.wait_for_timeout(250)
            shot = Image.open(io.BytesIO(opened.screenshot(timeout=PATIENCE_MS)))
            red = (np.asarray(shot.convert("RGB")) == (255, 0, 0)).all(2)
    canvas = red[red.any(1)][:, red.any(0)]
    assert canvas.shape == (512, 512)
    assert (~canvas[240:272]).any(0).sum() > 300, "the repaired brush paints its line"


def test_another_page_can_neither_write_nor_see_a_picture(browser, url, runs, tmp_path):
    (picture,) = (path.relative_to(runs / "markup").as_posix() for path in (runs / "markup").glob("pictures/*/*"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{other.server_port}/")
            outcomes = page.evaluate(
                """async ([api, picture]) => {
                  const post = { method: "POST", body: JSON.stringify({ picture, rating: "love" }) };
                  const tries = await Promise.allSettled([
                    fetch(`${api}/ratings`, { ...post, mode: "no-cors" }),
                    fetch(`${api}/ratings`, { ...post, headers: { "Content-Type": "application/json" } }),
                    Object.assign(new Image(), { src: `${api}/${picture}` }).decode(),
                  ]);
                  return tries.map((outcome) => outcome.status);
                }""",
                [f"{url}api/runs/2", picture],
            )
        other.shutdown()
    assert outcomes == ["rejected"] * 3
    assert read_ratings(runs / "markup") == {}


@pytest.mark.parametrize(("step", "pictures"), [(2, 1), (1, 0)], ids=["a drawing", "a script"])
def test_an_svg_is_shown_and_downloaded_with_nothing_running(page, browser, url, tmp_path, step, pictures):
    page.goto(f"{url}#run=6&step={step}")
    page.locator("#cards .card").click()
    expect(page.locator("#detail pre").first).to_contain_text('r="120" fill="#ff0000"/></svg>')
    expect(page.locator("#detail img")).to_have_count(pictures)
    with page.expect_download() as download:
        page.click("text=Download")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    with browser.new_context(offline=True) as context:
        opened = context.new_page()
        opened.goto(saved.as_uri(), timeout=PATIENCE_MS)
        shot = np.asarray(Image.open(io.BytesIO(opened.screenshot(timeout=PATIENCE_MS))).convert("RGB"))
        assert ((shot == (255, 0, 0)).all(2).sum() > 10_000) == pictures
        assert [each.evaluate("window.ran") for each in (page, opened)] == [None, None]
    assert f"-step-{step}-" in saved.name and saved.suffix == (".svg" if pictures else ".txt")


def test_each_turn_of_a_real_episode_has_its_own_outcome_and_download(page, url):
    page.goto(f"{url}#run=6&status=unchanged")
    page.locator("#cards .card").click()
    turns = page.locator(".turn")
    expect(turns).to_contain_text(["No picture", "Download", "1 line added, 1 removed", "The code is the same"])
    expect(turns.locator("img")).to_have_count(3)
    with page.expect_download() as download:
        turns.nth(1).get_by_text("Download").click()
    assert 'r="40"' in download.value.path().read_text()
    page.goto(f"{url}#run=6&tab=health")
    expect(page.locator("[data-title='Unchanged copies'] .legend li").first).to_contain_text("1.00")


def test_a_finished_picture_has_no_code_and_drawings_are_rated_by_their_caption(page, url, drawings):
    page.goto(f"{url}#run=6&step=0")
    page.locator("#cards .card").click()
    expect(page.locator("#detail img")).to_be_visible()
    expect(page.locator("#detail summary")).to_have_text(["Reply", "Label"])
    expect(page.locator("#detail a")).to_have_text(["PNG"])
    page.keyboard.press("Escape")
    page.click("nav >> text=Rate")
    expect(page.locator("#rate-brief")).to_have_text("a red disc")
    shown = page.locator("#rate-picture").get_attribute("data-shows")
    page.keyboard.press("1")
    expect(page.locator("#rate-counts")).to_contain_text("1 love")
    assert read_ratings(drawings) == {shown: "love"}


def test_without_the_token_nothing_can_be_read(url):
    origin = url.rsplit("/", 2)[0]
    paths = "/", "/api/runs", "/wrong/api/runs", f"/{url.split('/')[-2][:-1]}/api/runs"
    assert {httpx.get(origin + path, trust_env=False).status_code for path in paths} == {403}


def test_a_heavy_sketch_downloads_and_paints_in_a_browser_with_its_usual_settings(browser, tmp_path):
    suffix, text = medium_named("p5").download(sketch("eyes/woodcut-a"), 0, png(0))
    (saved := tmp_path / f"eye{suffix}").write_text(text)
    with browser.browser_type.launch(executable_path=find_chromium(), args=["--site-per-process"]) as ordinary:
        opened = ordinary.new_page()
        opened.goto(saved.as_uri(), timeout=PATIENCE_MS)
        expect(opened.locator("img")).to_be_hidden()
        assert "never finishes" not in opened.inner_text("body")


def test_each_tab_keeps_its_own_scroll_position(page, url):
    page.goto(url)
    expect(page.locator("#total")).to_have_text("256 samples")
    page.evaluate("scrollTo(0, 700)")
    page.click("nav >> text=Health")
    expect(page.locator("#summary-steps")).to_have_text("The latest steps: 0 to 3")
    assert page.evaluate("scrollY") == 0
    page.click("nav >> text=Gallery")
    assert page.evaluate("scrollY") == 700


def test_an_alarm_leads_to_its_own_steps_and_the_listing_has_a_report(page, url):
    page.goto(f"{url}#run=4&tab=health")
    expect(page.locator("#alarms .active code").first).to_have_text("max_response_tokens")
    page.locator("#alarms >> text=See the samples").first.click()
    expect(page.locator("#total")).to_have_text("42 samples")
    page.fill("[name=until]", "1")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("28 samples")
    with page.expect_download() as download:
        page.click("#report")
    assert "Rejected: no drawing" in download.value.path().read_text()


def test_skipping_undoing_double_clicking_and_clearing(browser, tmp_path):
    good = Score(status="ok", reward=0.5, engine="fast")
    run = store(tmp_path / "run", [(Sample(completion="", step=0), good, None)] * 3)
    with viewer(run) as (_, address), browser.new_page() as page:
        page.goto(f"{address}#tab=rate")
        shown = page.locator("#rate-picture")
        expect(shown.locator("img")).to_be_visible()
        page.dblclick("#rate [data-rating=nope]", delay=150)
        expect(page.locator("#rate-counts")).to_contain_text("1 nope")
        skipped = shown.get_attribute("data-shows")
        for key in "sus":
            page.keyboard.press(key)
            (expect(shown).to_have_attribute if key == "u" else expect(shown).not_to_have_attribute)(
                "data-shows", skipped
            )
        page.keyboard.press("1")
        expect(shown).to_have_attribute("data-shows", skipped)
        assert sorted(read_ratings(run).values()) == ["love", "nope"]

        page.goto(f"{address}#status=love")
        page.reload()
        page.locator("#cards .card").click()
        expect(page.locator("#detail [aria-pressed=true]")).to_have_count(1)
        page.keyboard.press("u")
        expect(page.locator("#detail [aria-pressed=true]")).to_have_count(0)
    assert list(read_ratings(run).values()) == ["nope"]


def test_a_turns_notes_stay_in_its_column_and_its_arithmetic_gives_its_reward(page, url):
    page.set_viewport_size({"width": 700, "height": 800})
    page.goto(f"{url}#run=6&status=unchanged")
    page.locator("#cards .card").click()
    turn = page.locator(".turn").nth(1)
    expect(turn.locator(".explanation")).to_contain_text("the floor of 0.050")
    assert turn.locator(".explanation").inner_text().endswith(f"= {turn.locator('.reward').inner_text()}.")
    assert turn.evaluate("(column) => column.scrollWidth <= column.clientWidth")
