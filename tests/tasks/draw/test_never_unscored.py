"""An unscored sample escapes its penalty, so every SVG must be scored or rejected."""

from random import Random

import pytest

from artists import file_of
from limner import Config, Sample
from limner.config.presets import presets, read_config
from support.judge import borrowing, fake_judge, leaning

NUMBERS = ["0", "1", "12", "40", "-7", "1e-40", "1e30", "1e999", "50%", "2em", "3vw", "calc(5% + 2px)", "NaN", "", "x"]
COLOURS = ["red", "#12", "none", "var(--c)", "currentColor", "url(#a)", "url(#b) blue", "context-fill", "inherit"]
COLOURS += ["color(display-p3 2 -1 none / .5)", "oklch(.5 .2 1e30)", "rgb(1e9 0 0 / 1e-9)", "Canvas", "url('#\\\"')"]
TRANSFORMS = ["matrix(1 0 0 1 5)", "rotate(angle)", "scale(0)", "scale(1e38)", "skewX(90)", "rotate(30 9 9)", "x("]
REFERENCES = ["url(#a)", "url(#b)", "url(#)", "none", "blur(2px)", "invert(1)"]
VALUES = {
    **dict.fromkeys(["x", "y", "cx", "r", "rx", "x2", "width", "height", "stroke-width", "opacity", "offset"], NUMBERS),
    **dict.fromkeys(["stroke-dasharray", "fill-opacity", "from", "to"], NUMBERS),
    **dict.fromkeys(["fill", "stroke", "color", "stop-color", "background", "--c"], COLOURS),
    **dict.fromkeys(["filter", "mask", "clip-path", "marker-end"], REFERENCES),
    "transform": TRANSFORMS,
    "viewBox": ["0 0 24 24", "0 0 0 0", "0 0 1e-29 1e29", "1e29 0 1 1", "0 0 1e-320 1e-320", "0 0 9"],
    "preserveAspectRatio": ["none", "xMinYMin slice"],
    "d": ["M0 0", "M2 2L20 9 5 20z", "M1e38 0L-1e38 9 0 1e38", "A", "M0 0a9 9 0 1 1 9 9"],
    "points": ["1", "2,2 20,9 5,20", "x"],
    "display": ["none", "contents", "block"],
    "visibility": ["hidden", "visible"],
    "vector-effect": ["non-scaling-stroke"],
    "id": ["a", "b", ""],
    "href": ["#a", "#b", "#"],
    "attributeName": ["r", "x", "transform", "opacity", "d", "display", ""],
    "values": ["0;9;0", ";", "-1e999;1e999", "a;b", "1}{"],
    "repeatCount": ["indefinite"],
    "animation": ["k 1s infinite", "k 1s forwards"],
}
SHAPES = ['rect width="12" height="9"', 'circle cx="12" cy="12" r="8"', 'path d="M2 2L20 9 5 20z"', 'use href="#a"']
SHAPES += ['line x2="20" y2="9" stroke="red"', "polygon", "ellipse", "stop", "animate", "animateMotion", "set"]
GROUPS = ["g", "g", "svg", "symbol", "defs", "a", "switch", "mask", "clipPath", "pattern", "marker", "linearGradient"]
ROOTS = ['transform="matrix(1 0 0 1 5)"', 'transform="rotate(angle)"', 'display="none"']
REQUIREMENTS = {"gradients": False, "palette": ["red"], "max_colours": 1, "stroke_width": 2, "view_box": "0 0 24 24"}


def random_svg(random):
    def settings(form):
        names = random.sample(list(VALUES), random.randrange(5))
        return " ".join(
            form.format(name, random.choice(VALUES[name])) for name in names if form[2] == ":" or name != "--c"
        )

    def attributes():
        return f"{settings('{}=`{}`')} style=`{settings('{}:{};')}`".replace('"', "&quot;").replace("`", '"')

    def element(depth):
        if depth > 2 or random.random() < 0.6:
            name, _, own = random.choice(SHAPES).partition(" ")
            return f"<{name} {attributes()} {own}/>"
        name = random.choice(GROUPS)
        children = "".join(element(depth + 1) for _ in range(random.randrange(4)))
        return f'<{name} id="{random.choice("ab")}" {attributes()}>{children}</{name}>'

    rule = f"{random.choice(['*', 'svg', 'g > *', 'use', ':root'])}{{{settings('{}:{};')}}}"
    sheet = f"<style>@media all{{{rule}}} @keyframes k{{from{{{settings('{}:{};')}}}}}</style>"
    box = random.choice(['viewBox="0 0 24 24"'] * 3 + [""])
    return f"<svg {attributes()} {box}>{sheet}{''.join(element(0) for _ in range(5))}</svg>"


@pytest.fixture(scope="module")
def icons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("icons")
    for name in "bell", "key", "cat", "fish":
        (folder / f"{name}.svg").write_text(file_of("tabler", name))
    return str(folder)


def scores_of(pipeline, config, sources):
    with borrowing(pipeline, Config.model_validate(config)) as scorer:
        scores = scorer.score_sync([Sample(completion=source, label={"caption": "a red cat"}) for source in sources])
    assert not [(each.reason, source) for each, source in zip(scores, sources, strict=True) if each.reward is None]
    return scores


@pytest.mark.parametrize("preset", [name for name in presets() if read_config(name)["task"] == "draw"])
def test_under_each_preset_with_examples_and_requirements(pipeline, icons, preset):
    random, cat = Random(preset), file_of("tabler", "cat")
    sources = [cat.replace("<svg", f"<svg {root}") for root in ROOTS] + [random_svg(random) for _ in range(8)]
    config = read_config(preset)
    config["tasks"] = {
        "draw": config.get("tasks", {}).get("draw", {}) | {"examples": icons, "requirements": REQUIREMENTS}
    }
    with fake_judge(lambda asked: leaning(**{"1" if "0: " in asked.question else "yes": 1.0})) as judge:
        scores = scores_of(pipeline, config | {"judge": judge.options}, sources)
    assert scores[0].status == scores[1].status == "ok"


def test_long_chains_of_references(pipeline):
    gradients = "".join(f'<linearGradient id="g{n}" href="#g{n + 1}"/>' for n in range(4000))
    patterns = "".join(f'<pattern id="g{n}"><rect style="fill:\\75rl(#g{n + 1})"/></pattern>' for n in range(2900))
    sources = [
        f'<svg viewBox="0 0 9 9">{chain}<circle r="5" fill="url(#g0)"/></svg>' for chain in (gradients, patterns)
    ]
    scores_of(pipeline, {"task": "draw", "tasks": {"draw": {"requirements": REQUIREMENTS}}}, sources)


def test_many_more_under_the_terms_that_read_the_paint(pipeline, icons):
    """Without the embedder, a drawing takes a tenth of the time."""
    options = {"examples": icons, "requirements": REQUIREMENTS}
    terms = dict.fromkeys(Config(tasks={"draw": options}).build("draw")[1])
    terms |= {name: {"weight": 1} for name in ("style", "requirements", "clean")}
    random = Random(0)
    sources = [random_svg(random) for _ in range(100)]
    scores = scores_of(pipeline, {"task": "draw", "tasks": {"draw": options | {"terms": terms}}}, sources)
    assert sum(score.status == "ok" for score in scores) > len(scores) / 2
