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


def test_no_sample_sketch_needs_a_fallback_or_a_repair(fast):
    paths = sketches("eyes") + sketches("washes")
    for path, picture in zip(paths, fast.draw_all([path.read_text() for path in paths]), strict=True):
        assert (picture.engine, picture.repairs, picture.error) == ("fast", (), None), path.name


def test_the_engines_agree_on_random_sketches(fast, webgl):
    codes = [random_sketch(seed) for seed in range(12)]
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


def test_p5_2_is_drawn_by_webgl_with_the_same_repairs(fast):
    code = """async function setup() {{ createCanvas(96, 96, WEBGL); angleMode(DEGREES); noLoop(); }}
        function draw() {{ background(255); translate(-48, -48); brush.noStroke(); brush.fill("#f00", 255);
        brush.{}(0.1); brush.circle(48, 48, 30); }}"""
    right, mended = (fast.draw(code.format(name), "v2") for name in ("fillBleed", "bleed"))
    assert (right.engine, right.repairs, right.error) == ("webgl", (), None)
    assert centre(right)[0] > centre(right)[1] + 60
    assert same(right, mended) and "other version's name" in mended.repairs[0]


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
