"""SVG with its transparency, and a second drawing from a term."""

import numpy as np
import pytest

from limner import Attempt, Rejected, Sample
from limner.core.scorer import wait
from limner.media import medium_named
from limner.media.svg.clear import ClearSvg

WIDE = '<svg viewBox="0 0 40 10"><rect width="10" height="10" fill="#fff"/><path d="M20 0h9v9z" opacity=".5"/></svg>'


def cutout(pipeline, source):
    return wait(pipeline.tools.renderer.render(ClearSvg(), source)).details.image


def test_a_cutout_has_the_drawings_proportions_and_opacity(pipeline):
    image = cutout(pipeline, WIDE)
    assert image.size == (512, 128)
    assert [image.getpixel(at) for at in ((9, 9), (200, 9), (360, 9))] == [(255,) * 4, (0,) * 4, (0, 0, 0, 128)]


@pytest.mark.parametrize(
    "root",
    [
        'viewBox="0 -15 40 40" width="99" height="99"',
        'viewBox="0 2.5 40 5"',
        'viewBox="0 -15 40 40" style="width: 50px; height: 50px" preserveAspectRatio="none"',
    ],
)
def test_reframing_changes_the_canvas_and_not_the_shapes(pipeline, root):
    medium = ClearSvg()
    source = medium.reframed(medium.clean_source(WIDE.replace('viewBox="0 0 40 10"', root)), (1000, 250))
    assert np.array_equal(cutout(pipeline, source), cutout(pipeline, WIDE))


def test_a_term_renders_a_second_drawing(pipeline):
    attempt = Attempt(Sample(completion=""), None, pipeline.tools, medium=medium_named("svg"))
    assert wait(attempt.render(f'<?xml version="1.0"?>{WIDE}')).image.getpixel((360, 201)) == (127, 127, 127)
    with pytest.raises(Rejected):
        wait(attempt.render('<svg><image href="a.png"/></svg>'))


def test_a_cleaned_file_has_no_new_spaces_in_its_words(pipeline):
    source = '<svg viewBox="0 0 60 20"><text y="15"><tspan>Ac</tspan><tspan fill="red">me</tspan></text></svg>'
    assert np.array_equal(cutout(pipeline, ClearSvg().clean_source(source)), cutout(pipeline, source))
