from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limner import Rejected
from limner.media.p5.extract import extract_sketch
from support import sketch, sketches
from support.render import RED, centre, pixels, same, slip, small

FAULTY = [path.stem for path in sketches("faulty") if not path.stem.endswith(".fixed")]
PEN = "brush.load(); brush.set('pen', '#000', 3);"
CURVE = "brush.spline([[-30, -30], [0, 10], [30, -20]], 0.5);"
LINE = "brush.line(-30, 0, 30, 9);"
WASH = "brush.load(); brush.noStroke(); brush.fill('#c00', 200);"


def body(faulty, twin, repair):
    return small(faulty), small(twin), repair


# A faulty sketch, its twin, and the repair that must be listed.
KINDS = {
    "brush in other case": body(f"{PEN} brush.pick('PEN'); {LINE}", PEN + LINE, "unknown brush"),
    "made-up brush": body(f"brush.load(); brush.set('ink', '#000', 3); {LINE}", PEN + LINE, "unknown brush"),
    "made-up field": body(f"{PEN} brush.field('swirl'); {LINE}", PEN + LINE, "unknown field"),
    "invented method": body(f"{PEN} brush.lin(1, 2); {LINE}", PEN + LINE, "invented method: brush.lin"),
    "bare set": body(f"brush.load(); set('pen', '#000', 3); {LINE}", PEN + LINE, "without brush.: set"),
    "other version": body(
        f"{PEN} brush.hatchStyle('2B', 'red', 2); brush.hatch(6, 1); brush.rect(-30, -30, 60, 60);",
        f"{PEN} brush.setHatch('2B', 'red', 2); brush.hatch(6, 1); brush.rect(-30, -30, 60, 60);",
        "other version's name",
    ),
    "flat list": body(f"{PEN} brush.spline([-30, -30, 0, 10, 30, -20], 0.5);", PEN + CURVE, "flat list"),
    "spread numbers": body(f"{PEN} brush.spline(-30, -30, 0, 10, 30, -20, 0.5);", PEN + CURVE, "one by one"),
    "vectors": body(
        f"{WASH} brush.polygon([createVector(-30, -30), createVector(0, 30), {{x: 30, y: -20}}]);",
        f"{WASH} brush.polygon([[-30, -30], [0, 30], [30, -20]]);",
        "as objects",
    ),
    "redeclared": body(
        "const r = 5; fill(0); circle(-30, 0, r); const r = r * 4; let [r, s] = [r + 1, 3]; circle(s, 0, r);",
        "fill(0); circle(-30, 0, 5); circle(3, 0, 21);",
        "redeclared: r",
    ),
    "redeclared parameter": body(
        "(function (r) { let r = r + 20; fill(0); circle(0, 0, r); })(9);", "fill(0); circle(0, 0, 29);", "redeclared"
    ),
    "constant assigned": body(
        "const r = 5; r += 30; fill(0); circle(0, 0, r);", "fill(0); circle(0, 0, 35);", "constant"
    ),
    "shadow": body("const color = color(255, 0, 0); fill(color); rect(-20, -20, 40, 40);", RED, "shadows p5: color"),
    "shadow by parameter": body(
        "((fill, rect) => { fill(fill); rect(-20, -20, rect, rect); })('red', 40);", RED, "shadows"
    ),
    "shadow without declaring": body(
        f"color = '#000'; {PEN} brush.stroke(color); {LINE} color(1);", PEN + LINE, "shadows"
    ),
    "shadowed brush": body(
        f"const brush = 'pen'; brush.load(); brush.set(brush, '#000', 3); {LINE}", PEN + LINE, "shadows"
    ),
    "undefined name": body(
        "const lashes = 20; fill(0); circle(random(9), lash, 9); circle(random(9), 0, lashes);",
        "fill(0); circle(random(9), 0, 20);",
        "skipped: lash",
    ),
    "undefined helper over several lines": body(f"drawIris(\n0,\n0\n); {RED}", RED, "skipped: drawIris"),
    "what follows from an undefined name": body(
        f"{PEN} const a = nowhere * 2, b = 9; const c = a + 1; brush.line(0, 0, c, 5); brush.line(-30, 0, 30, b);",
        PEN + LINE,
        "skipped: nowhere",
    ),
    "undefined in a loop without braces": body(
        "fill(0); for (let i = 0; i < 3; i++) if (i == 1) circle(nope, 0, 9); else circle(i * 9, 0, 9);",
        "fill(0); circle(0, 0, 9); circle(18, 0, 9);",
        "skipped: nope",
    ),
    "p5 at the top level": (
        small("fill(ink); rect(-20, -20, 40, 40);", "const ink = color(255, 0, 0);"),
        small(RED),
        "outside setup",
    ),
    "load before the canvas": (
        small("brush.set('pen', '#000', 3);" + LINE, canvas="brush.load(); createCanvas(96, 96, WEBGL);"),
        small(PEN + LINE),
        "load",
    ),
    "brush on a 2D canvas": (
        small(f"{PEN} brush.line(18, 48, 78, 57);", canvas="createCanvas(96, 96);"),
        small(f"translate(-48, -48); {PEN} brush.line(18, 48, 78, 57);"),
        "2D canvas",
    ),
    "WEBGL forgotten": (
        small(RED + PEN + CURVE, canvas="createCanvas(96, 96);"),
        small(RED + PEN + CURVE),
        "2D canvas",
    ),
    "endless draw": (
        small("", "function draw() { fill(0, 90); circle(0, 0, 50); }"),
        small("", "function draw() { fill(0, 90); circle(0, 0, 50); noLoop(); }"),
        "never stops",
    ),
    "channels of a missing colour": body(
        "const inks = [[255, 0, 0]]; fill(...inks[1]); rect(-20, -20, 40, 9); fill(inks[2][0], 0, 0); circle(0, 9, 9);",
        "fill(255, 0, 0); rect(-20, -20, 40, 9); circle(0, 9, 9);",
        "outside its list",
    ),
    "missing colour in a variable": body(
        f"const inks = ['#000', 'red'], ink = inks[2.5]; brush.set('pen', ink, 3); {LINE}", PEN + LINE, "outside its"
    ),
    "misspelt colour key": body(f"const ink = {{}}; brush.set('pen', ink.line, 3); {LINE}", PEN + LINE, "colour is"),
    "error inside p5": body(f"color(null); {RED}", RED, "failed, statement skipped: color"),
    "point past the end": body(
        "const all = [{x: 0}, {x: 9}]; fill(0); for (let i = 0; i < 2; i++) circle(all[i + 1].x, 0, 9);",
        "fill(0); circle(9, 0, 9);",
        "no value",
    ),
    "misspelt call": body(f"stroke(0); nostroke(); {RED}", RED, "nostroke is noStroke"),
    "Processing's size": (small(RED, canvas="size(96, 96, P3D);"), small(RED), "size is createCanvas"),
    "density before the canvas": (
        small(RED, canvas="pixelDensity(40); createCanvas(96, 96, WEBGL);"),
        small(RED),
        "became",
    ),
    "named imports": (
        "import {set as use} from 'p5.brush'; export" + small(f"use('pen', '#000', 3); {LINE}"),
        small(PEN + LINE),
        "module",
    ),
    "require": (small(PEN + LINE, "const brush = require('p5.brush');"), small(PEN + LINE), "module"),
    "missing element": body(f"document.getElementById('art').append(1); select('#b').hide(); {RED}", RED, "element"),
    "waiting for the page": (
        "addEventListener('load', () => new p5((p) => { p.setup = " + small(RED) + "; }));",
        small(RED),
        "page to load",
    ),
    "p5 2 without a colour": body(f"{RED} background({{}}.paper);", RED, "colour is missing"),
    "p5 2 with a far curve": body(f"{RED} bezier(0, 0, 9e6, 0, 0, 9e6, 5, 5);", RED, "too far"),
    "brush points in p5's shape": body(
        "fill(0); beginShape(); brush.vertex(0, 0); brush.vertex(30, 0); brush.vertex(0, 30); brush.endShape(true);",
        "fill(0); beginShape(); vertex(0, 0); vertex(30, 0); vertex(0, 30); endShape(CLOSE);",
        "in one of p5's shapes",
    ),
    "brush triangle": body(
        f"{WASH} brush.triangle(-30, -30, 0, 30, 30, -20);",
        f"{WASH} brush.polygon([[-30, -30], [0, 30], [30, -20]]);",
        "brush.triangle",
    ),
    "copy onto itself": body(
        f"{RED} copy(28, 28, 9, 9, 0, 0, 9, 9);", f"{RED} image(get(28, 28, 9, 9), -48, -48);", "copy()"
    ),
    "line without end": body(f"{PEN} brush.line(0, 0, 1 / 0, 5); brush.circle(0, 0, 1e9); {LINE}", PEN + LINE, "large"),
    "far point": body(
        f"{PEN} brush.spline([[-30, -30], [0, 10], [1e12, NaN], [30, -20]], 0.5);", PEN + CURVE, "too far"
    ),
    "far triangle": body(f"triangle(0, 0, 1e30, 0, 0, 1e30); {RED}", RED, "too far"),
    "stroke without end": body(f"brush.set('pen', '#000', 1e9); {LINE} {PEN} {LINE}", PEN + LINE, "too dense"),
    "hatch that stands still": body(
        f"{PEN} brush.hatch(0, {{}}); brush.rect(-30, -30, 60, 60);",
        f"{PEN} brush.hatch(); brush.rect(-30, -30, 60, 60);",
        "hatch()",
    ),
    "p5 2 with an old spline": body(
        "fill(0); beginShape(); [0, 0, 30, -30, 9].forEach((x, i) => curveVertex(x, 9 * i)); endShape();",
        "fill(0); splineProperty('ends', EXCLUDE); beginShape();"
        "[0, 0, 30, -30, 9].forEach((x, i) => splineVertex(x, 9 * i)); endShape();",
        "curveVertex",
    ),
    "p5 2 with an old parabola": body(
        "fill(0); beginShape(); vertex(0, 0); quadraticVertex(40, 0, 0, 40); endShape();",
        "fill(0); bezierOrder(2); beginShape(); vertex(0, 0); bezierVertex(40, 0); bezierVertex(0, 40); endShape();",
        "quadraticVertex",
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_sample_fault_gives_its_twins_picture(fast, name):
    faulty, twin = fast.draw_all([sketch(f"faulty/{name}"), sketch(f"faulty/{name}.fixed")])
    assert same(faulty, twin)
    assert pixels(twin).std() > 20
    assert faulty.repairs and not faulty.error
    assert twin.repairs == (("2D canvas",) if name == "missing-webgl" else ())


SLIPS = [
    *("copy-engines.js", "curve-no-anchor.js", "density.js", "empty-brush-shape.js", "field-budget.js"),
    *("missing-colour.js", "module-syntax.md", "p5-shape-on-brush.js", "page-element.js", "processing-name.js"),
    *("skipped-value.js", "two-point-spline.js", "wc-old-curves.js"),
]


@pytest.mark.parametrize("name", SLIPS)
def test_one_slip_does_not_cost_the_picture(fast, name):
    codes = [extract_sketch(slip(name)), slip(f"{name[:-3]}.fixed.js")]
    faulty, twin = fast.draw_all(codes, "v2" if name.startswith("wc-") else "v1")
    assert (faulty.error, twin.error, twin.repairs) == (None, None, ())
    assert faulty.repairs and same(faulty, twin)


def test_leaving_out_brush_load_is_no_mistake(fast):
    without, twin = fast.draw_all([slip("no-load.js"), slip("no-load.fixed.js")])
    assert without.repairs == () and same(without, twin)


@pytest.mark.parametrize("name", ["later-snippet.md", "stray-think.md"])
def test_a_reply_gives_its_full_sketch(name):
    assert extract_sketch(slip(name)).strip() == slip("module-syntax.fixed.js").strip()


# The repairs are the same code in both engines. Those that reach into a canvas or the library run in both.
IN_WEBGL_TOO = ["brush on a 2D canvas", "WEBGL forgotten", "endless draw", "copy onto itself", "stroke without end"]


@pytest.mark.parametrize(("engine", "kind"), [*product(["fast"], KINDS), *product(["webgl"], IN_WEBGL_TOO)])
def test_each_kind_of_fault_gives_its_twins_picture(studio, kind):
    *codes, repair = KINDS[kind]
    faulty, twin = studio.draw_all(codes, "v2" if kind.startswith("p5 2") else "v1")
    assert (faulty.error, twin.error, twin.repairs) == (None, None, ())
    assert any(repair in listed for listed in faulty.repairs), faulty.repairs
    assert pixels(twin).min() < 200
    assert same(faulty, twin)


def test_correct_code_keeps_its_meaning(fast):
    checks = """
        const results = [];
        class Base { #n = 2; static k = 3; get n() { return this.#n; } }
        class Child extends Base { constructor() { super(); this.m = this.n * Base.k; } }
        function* count() { let i = 0; while (true) yield i++; }
        const [first, , third = 7, ...others] = [1, 2, undefined, 4, 5], { m, ...more } = new Child();
        const scale = 2, dist = (a) => a * scale, shorthand = { scale };
        const later = []; for (let i = 0; i < 3; i++) { const j = i; later.push(() => i + j); }
        outer: for (const a of count()) { for (;;) { if (a > 2) break outer; continue outer; } }
        switch (first) { case 1: let inCase = 5; results.push(inCase == 5); break; default: results.push(false); }
        try { null.x; } catch ({ name }) { results.push(name == "TypeError"); }
        implicit = 4; var twice = 1; var twice;
        results.push((inPassing = 6), inPassing == 6);
        results.push(third == 7, others.length == 2, m == 6, dist(4) == 8, shorthand.scale == 2, later[2]() == 4);
        results.push(typeof nothing == "undefined", (false && nothing) === false, implicit == 4, twice == 1);
        results.push(hoisted() == 1, `${first}a` == "1a", more?.a?.b === undefined, (() => ({ a: 1 }))().a == 1);
        function hoisted() { return arguments.length + 1; }
        const inks = ["red"], past = inks[1]; results.push(past === undefined);
        try { past.x; } catch { results.push(true); }
        with (brush) results.push(typeof spline == "function");
        if (results.length == 21 && results.every(Boolean)) {
    """
    picture = fast.draw(small(checks + RED + "}"))
    assert (centre(picture), picture.repairs, picture.error) == ((255, 0, 0), (), None)


def test_a_sketch_that_dies_keeps_what_it_drew(studio):
    picture = studio.draw(small(f"{WASH} brush.circle(0, 0, 30);\nnull.length;\nbackground(0);"))
    assert "null" in picture.error and "(line 5)" in picture.error
    assert centre(picture)[0] > centre(picture)[1] + 60


def test_draw_runs_until_it_stops_itself(studio):
    draw = "function draw() { fill(frameCount * 10); circle(0, 0, 50); if (frameCount == 7) noLoop(); }"
    picture = studio.draw(small("", draw))
    assert (centre(picture), picture.repairs) == ((70, 70, 70), ())


@pytest.mark.parametrize(
    "code",
    [
        "new p5((p) => { brush.instance(p);"
        " p.setup = () => { p.createCanvas(96, 96, p.WEBGL); p.background('red'); }; });",
        "async function setup() { createCanvas(96, 96, WEBGL); await null; background('red'); }",
        "const setup = () => { createCanvas(96, 96, WEBGL); background('red'); };",
        "createCanvas(96, 96); background('red');",
        "function draw() { background('red'); }",
    ],
)
def test_other_ways_to_write_a_sketch(studio, code):
    assert centre(studio.draw(code)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("function setup() { createCanvas(", "syntax error"),
        ("let a = 1;", "no setup"),
        ("function setup() { null.x; createCanvas(9, 9); }", "no picture: TypeError"),
        ("function setup() { createCanvas(0, 0); }", "no area"),
        ("x = " + "[" * 50_000, "syntax error"),
        ("$limner.tick = 0;", "reserved"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_run_is_rejected(fast, code, reason):
    with pytest.raises(Rejected, match=reason):
        fast.draw(code)


PIECES = [
    *["let a = 1;", "const a = b;", "var a;", "a++;", "a = [a];", "let {a, b: [fill]} = c;", "fill(a);", "b(a);"],
    *[
        "function a() {}",
        "class b {}",
        "if (a) b; else ",
        "for (const a of [1]) ",
        "x: ",
        "do {} while (0);",
        "return;",
    ],
    *["{ let b = a; }", "try { a } catch (a) { let b }", "switch (a) { case b: const c = 1 }", "(() => a)();", "'a';"],
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_mix_of_statements_is_drawn_or_rejected_as_the_sketchs_fault(fast, pieces):
    (result,) = fast.draw_all([small(RED + " ".join(pieces) + ";")])
    assert "syntax error" in str(result) if isinstance(result, Rejected) else centre(result) == (255, 0, 0)
