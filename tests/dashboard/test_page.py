"""The page in a real browser, served by the real command."""

import io
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from limner import Sample, Score
from limner.browser.chromium import FLAGS, find_chromium
from limner.runs.log import RunWriter
from limner.runs.ratings import read_ratings
from support.view import png, simulate, store, viewer

PATIENCE_MS = 120_000
MARKUP = '</script><img src=x onerror="window.ran=1"><b id=injected>'
SKETCH = """function setup() {
  window.ran = "</script>";
  createCanvas(512, 512, WEBGL);
  background(255, 0, 0);
  brush.set("no-such-brush", "#0000ff", 3);
  brush.line(-200, 0, 200, 0);
}"""


def saturate(draw):
    draw.terms["style"] = 0.98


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
    score = Score(status="ok", reward=0.5, terms={MARKUP: 0.5}, weights={MARKUP: 1}, caps={MARKUP: 0.45}, **words)
    writer = RunWriter(folder / "markup")
    writer.write(MARKUP, sample, score, png(0))
    writer.write(MARKUP, sample, Score(status="rejected", reward=0, reason=MARKUP, gate=MARKUP))
    RunWriter(folder / "live")
    return folder


@pytest.fixture(scope="module")
def url(runs):
    with viewer(*(runs / name for name in ("healthy", "faulty", "markup", "live"))) as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=list(FLAGS))
    expect.set_options(timeout=None)


@pytest.fixture
def page(browser, url):
    """Any script error, or any request that leaves the viewer, fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        yield page
        assert faults == []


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
    expect(page.locator("#banner")).to_contain_text("The term style has saturated")
    page.click("nav >> text=Health")
    expect(page.locator("#alarms .active")).to_contain_text("Move its weight")
    expect(page.locator("#spread-curves strong")).to_have_text(["taste", "style"])
    page.select_option("#run", label="healthy")
    expect(page.locator("#alarms")).to_contain_text("None.")
    expect(page.locator("#alarm-count")).to_be_hidden()


def test_new_samples_appear_without_a_reload(page, url, runs):
    page.goto(f"{url}#run=3")
    expect(page.locator("#cards")).to_contain_text("No samples yet")
    store(runs / "live", simulate(steps=2))
    expect(page.locator("#total")).to_have_text("128 samples")
    expect(page.locator("#strip .card")).to_have_count(2)


def test_rating_by_keyboard_with_skip_and_undo(page, url, runs):
    page.goto(f"{url}#tab=rate")
    easel, seen = page.locator("#easel"), []
    expect(easel.locator("img")).to_be_visible()
    for key in "1s32":
        seen.append(easel.get_attribute("data-shows"))
        page.keyboard.press(key)
        expect(easel).not_to_have_attribute("data-shows", seen[-1])
    expect(page.locator("#rate-counts")).to_have_text("1 love, 1 okay, 1 nope")
    assert read_ratings(runs / "healthy") == {seen[0]: "love", seen[2]: "nope", seen[3]: "okay"}
    page.keyboard.type("uu")
    expect(easel).to_have_attribute("data-shows", seen[2])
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
