import pytest

from limner import Config, Picture, Sample
from limner.core.scorer import wait
from limner.files.images import read_image
from limner.models.probe import Probe
from limner.tasks.watercolour import Watercolour
from support import ROOT
from support.judge import borrowing, fake_judge, leaning
from support.render import slip

FRAME = "function setup() { createCanvas(600, 600, WEBGL); background('#fbf6ec'); %s }"
STAIN = FRAME % "brush.noStroke(); brush.fill('#e8505b', 220); brush.circle(0, 0, 170);"
CLIP_ART = (
    FRAME
    % """noStroke(); fill('#4f7d46'); rect(-6, 0, 12, 280); fill('#e8505b');
    for (let i = 0; i < 5; i++) circle(95 * cos(i * 1.257), 95 * sin(i * 1.257) - 50, 140);
    fill('#f5c433'); circle(0, -50, 80);"""
)
NO_BRUSH = slip("wc-no-brush.js")
WASH = "brush.noStroke(); brush.fill('#d8a050', %d); brush.circle(%d, %d, %d);"
# What is painted before and after that flower of p5's ellipses.
TOKENS = {
    "no brush": ("", ""),
    "a dab": ("", WASH % (220, 200, 200, 20)),
    "a faint veil": ("", WASH % (20, 0, 0, 400)),
    "covered": (WASH % (220, 0, 0, 200) + "background('#fbf6ec');", ""),
}


def painting(name):
    return (ROOT / f"benchmarks/sketches/watercolour/{name}.js").read_text()


@pytest.fixture(scope="module")
def scores(pipeline):
    replies = {name: painting(name) for name in ("hibiscus", "pears", "sailboat")}
    replies |= {"stain": STAIN, "clip art": CLIP_ART, "blank": FRAME % ""}
    replies |= {
        name: NO_BRUSH.replace("  noStroke();", f"{before} noStroke();")[:-2] + after + "}"
        for name, (before, after) in TOKENS.items()
    }
    samples = [Sample(completion=reply, label={"task": "watercolour"}) for reply in replies.values()]
    return dict(zip(replies, pipeline.score_sync(samples, pictures=True), strict=True))


def test_each_way_of_writing_a_sketch_runs_with_no_repair(scores):
    for name in ("hibiscus", "pears", "sailboat"):
        result = scores[name]
        assert (result.engine, result.repairs, result.partial) == ("fast", [], False)
        assert result.terms["ink"] > 0.2


def test_a_watercolour_of_the_subject_beats_everything_else_by_far(scores):
    others = [result.reward for name, result in scores.items() if name != "hibiscus"]
    assert scores["hibiscus"].reward > 0.5 > 0.2 > max(others)
    assert scores["blank"].gate == "ink"


def test_a_picture_that_owes_little_to_the_brush_is_gated(scores):
    assert {name: scores[name].gate for name in TOKENS} == dict.fromkeys(TOKENS, "brushwork")
    assert {scores[name].terms["brushwork"] for name in ("hibiscus", "pears", "sailboat")} == {1}


def test_subject_probe_and_pool_come_from_config(pipeline, scores, tmp_path):
    tools = pipeline.tools
    images = [read_image(scores[name].png) for name in ("pears", "stain")]
    embeddings = [wait(tools.embedder.image(image)) for image in images]
    Probe.fit(embeddings, ["love", "nope"], tools.embedder.name).save(tmp_path / "probe.json")
    (tmp_path / "best.png").write_bytes(Picture(images[0]).png)
    options = {"subject": "two pears", "probe": tmp_path / "probe.json", "references": tmp_path}
    with fake_judge(lambda _: leaning(first=0.8, second=0.2)) as server:
        config = Config(task="watercolour", tasks={"watercolour": options}, judge=server.options)
        with borrowing(pipeline, config) as pears:
            (result,) = pears.score_sync([Sample(completion=painting("pears"))])
    assert (result.status, result.caps) == ("ok", {})
    assert result.weights == pytest.approx({"subject": 0.2, "taste": 0.3, "pairwise": 0.5})
    assert (result.terms["taste"], result.terms["pairwise"]) == pytest.approx((0.85, 0.5), abs=0.02)
    assert ["two pears" in request.question for request in server.requests] == [True, True]


def test_prompts_name_the_subject_and_some_are_held_out():
    train, held = ({row.user for row in Watercolour(subject="a heron").prompts(split)} for split in ("train", "eval"))
    assert (len(train), len(held), train & held) == (35, 5, set())
    assert all("a heron" in prompt for prompt in train | held)
