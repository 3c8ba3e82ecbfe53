import hashlib
import json
import os
import re
import subprocess

import pytest
from PIL import Image

from agreement import psnr
from limner import Rejected
from limner.media.p5 import assets
from random_sketches import random_sketch
from support import ROOT, sketch, sketches
from support.render import RED, Studio, centre, pixels, same, small

BEYOND_FAST = {
    "3D shapes": "fill(255, 0, 0); box(40);",
    "3D transforms": f"rotateX(0.5); {RED}",
    "cameras": f"ortho(); {RED}",
    "lights": f"ambientLight(255); {RED}",
    "framebuffers|shaders|getExtension": f"{RED} filter(BLUR, 2);",
    "custom shaders": "try { shader(baseColorShader().modify({})); } catch {}" + RED,
    "tip": "brush.add('t', {type: 'custom', weight: 9, vibration: 0, opacity: 99, spacing: 1, blend: false,"
    " pressure: {curve: [0.1, 0.1], min_max: [1, 1]}, tip: (m) => { m.stroke('red'); m.line(-5, -5, 5, 5); }});"
    " brush.load(); brush.set('t', 'red', 1); brush.line(-20, 0, 20, 0);",
}


def test_the_engines_agree_on_eyes_and_washes(fast, webgl):
    names = ["eyes/anime-a", "eyes/glitch-b", "eyes/graphic-a", "eyes/woodcut-b", "washes/soft-eye"]
    codes = [sketch(name) for name in names]
    for name, ours, reference in zip(names, fast.draw_all(codes), webgl.draw_all(codes), strict=True):
        assert (ours.engine, reference.engine) == ("fast", "webgl")
        assert psnr(ours.image, reference.image) >= 32, name


# The start of the SHA-256 of the pixels that release 0.1 drew, when the library's own code grew the washes.
RELEASED_PIXELS = {
    "anime-a": "181d127dada6",
    "anime-b": "cb7fc0f2454e",
    "collage-a": "f6e13b36a6c0",
    "collage-b": "1da3aad11b10",
    "glitch-a": "49eacfe4c323",
    "glitch-b": "01fa0a89538d",
    "graphic-a": "8be383624d4d",
    "graphic-b": "e1b004d5b7ac",
    "nouveau-a": "fd11c7732578",
    "nouveau-b": "f25416d18be6",
    "psych-a": "415675669545",
    "psych-b": "88bc1f25d052",
    "woodcut-a": "65c51e8b0606",
    "woodcut-b": "efc1047a4227",
    "soft-eye": "05597e526591",
    "thirty-rings": "11f66472a9b1",
}


def test_the_sample_sketches_keep_their_released_pixels_with_no_fallback_or_repair(fast):
    paths = [path for path in sketches("eyes") + sketches("washes") if path.stem in RELEASED_PIXELS]
    pictures = fast.draw_all([path.read_text() for path in paths])
    assert {(each.engine, each.repairs, each.error) for each in pictures} == {("fast", (), None)}
    digests = [hashlib.sha256(each.image.tobytes()).hexdigest()[:12] for each in pictures]
    assert dict(zip([path.stem for path in paths], digests, strict=True)) == RELEASED_PIXELS


def test_our_strokes_are_the_librarys_to_the_pixel(fast):
    strokes = """brush.box().forEach((name, i) => { brush.set(name, "#204", 1 + i / 4);
        brush.line(-70, 9 * i - 45, 30, 0); brush.spline([[0, i, 0.5], [20, 40, 2], [300, -9 * i]], i / 10); });"""
    # A clipping region, even one that clips nothing more, leaves the strokes to the library's own code.
    ours, theirs = fast.draw_all(
        [small(clip + strokes) for clip in ("", f"brush.clip({[-0.55 * 96] * 2 + [0.55 * 96] * 2});")]
    )
    assert same(ours, theirs) and pixels(ours).std() > 20


BRUSH_2 = {
    "washes": """brush.noStroke(); brush.fill("#d04858", 220); brush.circle(-9, 0, 30, 0.3); rotate(0.4);
        brush.fillBleed(0.5, "in"); brush.fillTexture(0.7, 0.9, false);
        brush.fill("#247", 120); brush.rect(0, -30, 40, 60);
        brush.noFill(); brush.wash("#ca2", 90); brush.polygon([[-40, 40], [0, 9], [20, 44]]);""",
    "strokes": """brush.scaleBrushes(2); brush.field("waves"); brush.box().forEach((name, i) => {
        brush.set(name, i % 2 ? "#204" : "#a31", 1.5); brush.line(-44, 8 * i - 44, 44, 8 * i - 40); });""",
    "shapes": """stroke(20); strokeWeight(3); fill(200, 40, 40, 150); ellipse(-9, -9, 50, 30); rect(9, 9, 30, 30, 6);
        point(-30, 30); bezier(-40, 0, 0, -70, 9, 70, 40, -30); const g = createGraphics(20, 20); g.background("teal");
        tint(255, 128); image(g, -44, -44); blendMode(MULTIPLY); brush.fill("gold", 200); brush.circle(0, 0, 20);""",
}


def test_the_engines_agree_in_p5_brush_2(fast, webgl):
    codes = [small(body) for body in BRUSH_2.values()]
    for name, ours, reference in zip(BRUSH_2, fast.draw_all(codes, "v2"), webgl.draw_all(codes, "v2"), strict=True):
        assert (ours.engine, ours.error, ours.repairs, reference.engine) == ("fast", None, (), "webgl"), name
        assert pixels(ours).std() > 10 and psnr(ours.image, reference.image) >= 32, name
        assert ours.facts == pytest.approx(reference.facts, abs=0.03), name


def test_the_engines_agree_on_random_sketches(fast, webgl):
    codes = [random_sketch(seed) for seed in range(8)]
    for seed, (ours, reference) in enumerate(zip(fast.draw_all(codes), webgl.draw_all(codes), strict=True)):
        assert (ours.error, ours.repairs) == (reference.error, reference.repairs), seed
        assert psnr(ours.image, reference.image) >= 32, seed


def test_the_generator_uses_all_of_p5_brush():
    exported = set(re.findall(r"[,;}]t\.(\w+)=", (assets.VENDOR / "p5.brush.js").read_text())) - {"state", "c", "s0"}
    used = set(re.findall(r"brush\.(\w+)", "".join(map(random_sketch, range(100)))))
    assert len(exported) > 50 and not exported - used


def test_auto_falls_back_on_what_fast_cannot_draw(fast, webgl):
    codes = [small(body) for body in BEYOND_FAST.values()]
    with Studio() as auto:
        results = zip(BEYOND_FAST, auto.draw_all(codes), fast.draw_all(codes), webgl.draw_all(codes), strict=True)
        for feature, fallen, refused, reference in results:
            assert fallen.engine == "webgl" and same(fallen, reference) and pixels(fallen).min() < 200, feature
            assert isinstance(refused, Rejected) and re.search(feature, str(refused)), refused
        assert auto.draw(small(RED)).engine == "fast"
        tip = "brush.add('t', {type: 'custom', weight: 9, scatter: 0, opacity: 99, spacing: 1, pressure: [1, 1],"
        tip += (
            " tip: (m) => { m.fill(0); m.rect(-30, -30, 60, 60); }}); brush.set('t', 'red'); brush.line(-20, 0, 20, 0);"
        )
        fallen = auto.draw(small(tip), "v2")
        assert fallen.engine == "webgl" and pixels(fallen).min() < 200
        # Endless work is found before the slow engine starts on it.
        with pytest.raises(Rejected, match="300 washes in the webgl engine") as caught:
            auto.draw(small("box(1); brush.fill('red', 99); for (;;) brush.circle(0, 0, 30);"))
        assert caught.value.cause == "over budget"


def test_a_last_wash_is_flushed_and_covers_later_shapes(studio):
    wash = "brush.load(); brush.noStroke(); brush.fill('#f00', 255); brush.circle(0, 0, 30);"
    red, green, _ = centre(studio.draw(small(wash + "fill(255); circle(0, 0, 20);")))
    assert red > green + 60


@pytest.mark.parametrize("libraries", ["v1", "v2"])
def test_naming_the_canvas_changes_nothing(studio, libraries):
    washes = (
        "brush.load(); brush.noStroke(); for (const c of ['red', 'blue']) { brush.fill(c); brush.circle(0, 0, 30); }"
    )
    codes = [small(washes, canvas=f"createCanvas(96, 96, WEBGL){name};") for name in ("", ".id('art')")]
    plain, named = (studio.draw(code, libraries) for code in codes)
    assert same(plain, named) and pixels(named).min() < 200


def test_a_bare_canvas_is_white_and_a_dense_one_keeps_its_size(studio):
    picture = studio.draw("function setup() { createCanvas(60, 40, WEBGL); pixelDensity(2); }")
    assert picture.image.size == (60, 40) and pixels(picture).min() == 255


def test_p5_2_has_the_same_repairs(fast):
    code = """async function setup() {{ createCanvas(96, 96, WEBGL); angleMode(DEGREES); noLoop(); }}
        function draw() {{ background(255); translate(-48, -48); brush.noStroke(); brush.fill("#f00", 255);
        brush.{}(0.1); brush.circle(48, 48, 30); }}"""
    right, repaired = (fast.draw(code.format(name), "v2") for name in ("fillBleed", "bleed"))
    assert (right.engine, right.repairs, right.error) == ("fast", (), None)
    assert centre(right)[0] > centre(right)[1] + 60
    assert same(right, repaired) and "other version's name" in repaired.repairs[0]


def test_pyppeteer_draws_the_same_in_an_environment_of_its_own(fast, tmp_path):
    python = ROOT / ".venv/pyppeteer/bin/python"
    if not python.exists():
        pytest.skip("`make test` creates the environment for pyppeteer")
    code = sketch("eyes/anime-b")
    (tmp_path / "a.js").write_text(small("/(a+)+$/.test('a'.repeat(99) + '!');"))
    (tmp_path / "b.js").write_text(code)
    (tmp_path / "config.yaml").write_text("render: {driver: pyppeteer, workers: 1, cpu_seconds: 3}")
    done = subprocess.run(
        [python, "-m", "limner_plugin.cli", "render", ".", "--out", ".", "--json", "--config", "config.yaml"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": f"{ROOT / 'reward_fns'}:{ROOT / 'plugin'}"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["rejected", "ok"]
    assert Image.open(tmp_path / "b.png").tobytes() == fast.draw(code).image.tobytes()
