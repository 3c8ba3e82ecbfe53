"""Odd canvases, through the whole reward."""

from limner import Sample
from support.render import slip


def test_a_thin_or_tiny_canvas_is_gated_and_never_unscored(pipeline):
    thin = slip("thin-canvas.js")
    sized = "createCanvas({0}, {1}, WEBGL); scale({0} / 512, {1} / 512);"
    sizes = [(10, 2048), (2048, 1), (1, 1), (3, 2)]
    codes = [thin, *(thin.replace("createCanvas(2048, 10, WEBGL); scale(4, 10/512);", sized.format(*s)) for s in sizes)]
    samples = [Sample(completion=code, label={"task": task}) for code in codes for task in ("eye", "watercolour")]
    for score in pipeline.score_sync(samples):
        assert score.status == "rejected" and score.reward <= 0.1, score
