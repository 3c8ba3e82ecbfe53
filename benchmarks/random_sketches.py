"""Seeded random sketches that cover p5's 2D calls, transforms and blend modes, and all of p5.brush 1.1.4."""

import random
import re

CHOICES = {
    "brush": "'pen' 'rotring' '2B' 'HB' '2H' 'cpencil' 'charcoal' 'hatch_brush' 'spray' 'marker' 'marker2'",
    "field": "'curved' 'truncated' 'zigzag' 'waves' 'seabed'",
    "blend": "BLEND ADD DARKEST LIGHTEST EXCLUSION MULTIPLY SCREEN REPLACE REMOVE SUBTRACT",
    "kind": "POINTS LINES TRIANGLES TRIANGLE_STRIP TRIANGLE_FAN QUADS QUAD_STRIP TESS",
    "cap": "ROUND SQUARE PROJECT",
    "join": "MITER BEVEL ROUND",
    "arc": "OPEN CHORD PIE undefined",
    "mode": "CORNER CENTER RADIUS CORNERS",
    "close": "CLOSE undefined",
    "flag": "true false",
    "side": "'in' 'out'",
    "turn": "'none' 'natural' 'random'",
}
RANGES = {
    "x": (-240, 240),
    "size": (20, 220),
    "small": (3, 24),
    "angle": (0, 360),
    "tilt": (-40, 40),
    "unit": (0.05, 0.95),
    "scale": (0.5, 1.6),
    "weight": (0.5, 5),
    "alpha": (20, 255),
}

P5_STATE = [
    "fill(<rgb>);",
    "fill(<rgb>, <alpha>);",
    "noFill(); stroke(<rgb>);",
    "stroke(<rgb>, <alpha>); strokeWeight(<small>);",
    "stroke(<hex>); strokeWeight(<weight>);",
    "noStroke(); fill(lerpColor(color(<hex>), color(<hex>), <unit>));",
    "strokeCap(<cap>); strokeJoin(<join>);",
    "colorMode(HSB); fill(<angle>, 70, 90, <unit>); colorMode(RGB);",
]
P5_SHAPES = [
    "ellipse(<xy>, <size>, <size>);",
    "ellipse(<xy>, <size>, <size>, 48);",
    "circle(<xy>, <size>);",
    "rect(<xy>, <size>, <size>);",
    "rect(<xy>, <size>, <size>, <small>);",
    "square(<xy>, <size>);",
    "triangle(<xy>, <xy>, <xy>);",
    "quad(<xy>, <xy>, <xy>, <xy>);",
    "line(<xy>, <xy>);",
    "for (let i = 0; i < 40; i++) point(random(-260, 260), random(-260, 260));",
    "arc(<xy>, <size>, <size>, <angle>, <angle>, <arc>);",
    "bezier(<xy>, <xy>, <xy>, <xy>);",
    "curve(<xy>, <xy>, <xy>, <xy>);",
    "beginShape(); for (const [x, y] of <ring>) vertex(x, y); endShape(<close>);",
    "beginShape(); for (const [x, y] of <ring>) curveVertex(x, y); endShape(<close>);",
    "beginShape(); vertex(<xy>); bezierVertex(<xy>, <xy>, <xy>); quadraticVertex(<xy>, <xy>); endShape(<close>);",
    "beginShape(<kind>); for (const [x, y] of <ring>) { fill(random(255), 90, 160); vertex(x, y); } endShape();",
    "beginShape(); vertex(-99, -99); vertex(99, -99); vertex(99, 99); vertex(-99, 99); beginContour();"
    " vertex(-40, -40); vertex(-40, 40); vertex(<small>, <small>); endContour(); endShape(CLOSE);",
    "push(); rectMode(<mode>); ellipseMode(<mode>); rect(<xy>, 60, 40); ellipse(<xy>, 70, 50); pop();",
    "erase(<alpha>, <alpha>); circle(<xy>, <size>); noErase();",
    "push(); clip(() => circle(<xy>, 300), { invert: <flag> }); rect(-200, -150, 400, 300); pop();",
    "{ const g = createGraphics(90, 70); g.background(<rgb>, <alpha>); g.fill(<rgb>); g.circle(45, 35, 50);"
    " push(); tint(<rgb>, <alpha>); image(g, <xy>, <size>, <size>); pop(); }",
    "image(get(100, 150, 200, 60), <xy>);",
    "fill(get(<size>, <size>)); circle(<xy>, 80);",
    "loadPixels(); fill(pixels[400000], pixels[400001], pixels[400002]); circle(<xy>, 80);",
]
BRUSH_STATE = [
    "brush.set(<brush>, <hex>, <weight>);",
    "brush.pick(<brush>); brush.stroke(<rgb>); brush.strokeWeight(<weight>);",
    "brush.noStroke(); brush.fill(<hex>, <alpha>);",
    "brush.fill(<rgb>, <alpha>); brush.bleed(<unit> / 2, <side>);",
    "brush.fillTexture(<unit>, <unit>);",
    "brush.noFill(); brush.noHatch(); brush.noErase(); brush.noClip(); brush.noGravity(); brush.noField();",
    "brush.noFill(); brush.hatch(6 + <small>, <angle>, { rand: 0.1, continuous: <flag>, gradient: <unit> });",
    "brush.setHatch(<brush>, <hex>, <weight>);",
    "brush.field(<field>); brush.refreshField(<small>);",
    "brush.addField('mine', (t, f) => f.map((c, i) => c.map((_, j) => 30 * sin(3 * i + j))));"
    " brush.field(brush.listFields().at(-1));",
    "brush.clip([-150, -150, <size>, <size>]);",
    "brush.gravity(<xy>);",
    "brush.erase(<hex>, <alpha>);",
    "brush.push(); brush.rotate(<tilt>); brush.line(<xy>, <xy>); brush.pop();",
    "brush.scale(0.8 + <unit> / 3);",
    "brush.scaleBrushes(<scale>);",
    "brush.seed(<size>);",
    "brush.colorCache(true); brush.fillAnimatedMode(<flag>); brush.preload();",
    "brush.reDraw();",
    "brush.reBlend();",
    "brush.add('nib', { type: 'custom', weight: 4, vibration: 0.1, opacity: 30, spacing: 1, blend: <flag>,"
    " pressure: { type: 'custom', curve: (t) => 1 - t, min_max: [0.6, 1.4] }, rotate: <turn>,"
    " tip: (m) => { m.rotate(45); m.rect(-2, -2, 4, 3); m.ellipse(2, 1, 3, 2); m.triangle(0, 0, 3, 4, -2, 3); } });"
    " brush.set(brush.box().at(-1), <hex>, <weight>);",
]
BRUSH_SHAPES = [
    "brush.line(<xy>, <xy>);",
    "brush.flowLine(<xy>, <size>, <angle>);",
    "brush.spline([[<xy>], [<xy>, 1.5], [<xy>], [<xy>]], <unit>);",
    "brush.circle(<xy>, <size> / 2, <flag>);",
    "brush.arc(<xy>, <size> / 2, <angle>, <angle>);",
    "brush.rect(<xy>, <size>, <size>, CENTER);",
    "brush.polygon(<ring>);",
    "brush.beginShape(<unit>); for (const [x, y] of <ring>) brush.vertex(x, y); brush.endShape(CLOSE);",
    "brush.beginStroke('curve', <xy>); brush.segment(<angle>, <size>, 1); brush.segment(<angle>, 60, 1.5);"
    " brush.endStroke(<angle>, 0.7);",
    "{ const p = new brush.Plot('segments'); p.addSegment(<angle>, 80, 1); p.addSegment(<angle>, 60, 1);"
    " p.endPlot(0, 1); brush.plot(p, <xy>, 1); }",
    "{ const p = new brush.Polygon(<ring>); p.fill(<hex>, <alpha>, 0.1, 0.4, 0.4); p.draw(); brush.hatchArray([p]); }",
    "{ const p = new brush.Position(<xy>); p.moveTo(<size>, <angle>, 2, true); brush.line(0, 0, p.x, p.y); }",
]
WRAPPERS = [
    "push(); translate(<x> / 2, <x> / 2); {} pop();",
    "push(); rotate(<tilt>); {} pop();",
    "push(); scale(<scale>, <scale>); {} pop();",
    "push(); shearX(<tilt>); shearY(<tilt>); {} pop();",
    "push(); applyMatrix(<scale>, 0.2, -0.1, -<scale>, 9, 9); {} resetMatrix(); pop();",
    "blendMode(<blend>); {} blendMode(BLEND);",
]
CANVASES = [
    *["createCanvas(512, 512, WEBGL);"] * 7,
    "createCanvas(600, 400, WEBGL);",
    "createCanvas(333, 333, WEBGL); pixelDensity(2);",
    "createCanvas(512, 512, WEBGL); noSmooth();",
]


def random_sketch(seed, statements=24):
    rng = random.Random(seed)

    def value(found):
        name = found[1]
        if name in CHOICES:
            return rng.choice(CHOICES[name].split())
        if name in RANGES:
            return f"{rng.uniform(*RANGES[name]):.2f}"
        if name == "xy":
            return filled("<x>, <x>")
        if name == "rgb":
            return ", ".join(str(rng.randrange(256)) for _ in range(3))
        if name == "hex":
            return f"'#{rng.randrange(1 << 24):06x}'"
        return filled("ring(<x> / 2, <x> / 2, <size> / 1.5)")

    def filled(template):
        return re.sub(r"<(\w+)>", value, template)

    lines = [rng.choice(CANVASES), "angleMode(DEGREES); brush.instance(window); brush.load(); background(<rgb>);"]
    for _ in range(statements):
        line = rng.choice(rng.choice([P5_STATE, P5_SHAPES, BRUSH_STATE, BRUSH_SHAPES]))
        lines.append(rng.choice(WRAPPERS).replace("{}", line) if rng.random() < 0.25 else line)
    if rng.random() < 0.1:
        lines.append("brush.reBlend(); brush.remove(); brush.line(<xy>, <xy>);")
    ring = "[...Array(12).keys()].map((i) => [x + r * random(0.6, 1) * cos(30 * i), y + r * sin(30 * i)])"
    body = "\n  ".join(map(filled, lines))
    return f"const ring = (x, y, r) => {ring};\nfunction setup() {{\n  {body}\n}}\n"
