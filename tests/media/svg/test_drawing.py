"""SVG in a real browser."""

import pytest

from drawings import svg
from limner import Config, Pipeline, Sample
from limner.core.scorer import wait
from limner.media import medium_named

RED, WHITE = (255, 0, 0), (255, 255, 255)


def drawn(pipeline, source):
    return wait(pipeline.draw(Sample(completion=source, label={"task": "draw", "caption": "a box"})))


@pytest.mark.parametrize(
    "source",
    [
        '<svg viewBox="0 0 2 2"><rect width="1" height="1" fill="red"/></svg>',
        '<svg width="8" height="8" viewBox="-9 -9 4000 4000"><path d="M-9-9h2000v2000H-9z" fill="red"/></svg>',
        '<svg width="40mm" height="40mm"><rect width="20mm" height="20mm" fill="red"/></svg>',
        svg('<style>:root { --a: red } rect { fill: var(--a) }</style><rect width="50" height="50"/>'),
    ],
)
def test_every_drawing_is_scaled_to_512_pixels_on_white(pipeline, source):
    image = drawn(pipeline, source).picture.image
    assert image.size == (512, 512)
    assert [image.getpixel(at) for at in ((0, 0), (254, 254), (257, 257), (511, 511))] == [RED, RED, WHITE, WHITE]


def test_filters_are_drawn_and_nothing_is_left_for_the_next_drawing(pipeline):
    blurred = svg(
        '<filter id="b"><feGaussianBlur stdDeviation="4"/></filter><path d="M0 0h50v99H0z" filter="url(#b)"/>'
    )
    first, empty, again = (drawn(pipeline, source).picture for source in (blurred, svg("<g/>"), blurred))
    assert 80 < first.image.getpixel((256, 256))[0] < 180
    assert empty.image.getcolors() == [(512 * 512, WHITE)]
    assert (again.image, again.engine) == (first.image, "svg")


def test_work_that_no_limit_foresees_is_stopped_by_the_time_budget():
    slow = svg("<style>rect { filter: blur(30px) }</style>" + '<rect width="99" height="99"/>' * 5000)
    with Pipeline(Config(render={"workers": 1, "svg_cpu_seconds": 0.5})) as pipeline:
        assert drawn(pipeline, slow).failure.cause == "over budget"
        assert drawn(pipeline, medium_named("svg").example).picture


def test_the_download_shows_a_refused_drawing_only_as_text():
    suffix, text = medium_named("svg").download(svg("</pre><script>alert(1)</script>"), 0)
    assert suffix == ".txt" and text.startswith("not allowed: a script")
