from pathlib import Path

import numpy as np
import pytest

from limner.core.scorer import wait
from limner.media import medium_named

SVG = medium_named("svg")
CASES = sorted(path for path in Path(__file__).with_name("cases").iterdir() if ".fixed" not in path.name)
HEAD = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">'
DISC = '<circle cx="50" cy="50" r="30" fill="red"/>'


def picture(pipeline, reply):
    return wait(pipeline.tools.renderer.render(SVG, SVG.extract(reply)))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_it_is_drawn_as_its_plain_twin_is(pipeline, case):
    replies = case.read_text(), case.with_name(f"{case.stem}.fixed.svg").read_text()
    ours, theirs = (np.asarray(picture(pipeline, reply).image, int) for reply in replies)
    assert (np.abs(ours - theirs).max(axis=2) > 32).mean() < 0.01


@pytest.mark.parametrize("side", [6, 3000])
def test_a_drawing_with_no_size_is_fitted_to_what_it_draws(pipeline, side):
    image = picture(pipeline, f'<svg><rect x="{2 * side}" y="-{side}" width="{side}" height="{side}"/></svg>').image
    assert 0.8 < (np.asarray(image.convert("L")) < 128).mean() < 0.95


@pytest.mark.parametrize(
    "hidden",
    [
        '<rect width="9" height="9" fill="none"/>',
        '<rect width="9" height="9" opacity="0"/>',
        '<rect x="500" width="9" height="9"/>',
        '<rect x="45" y="45" width="9" height="9"/>',
        '<rect width="9" height="9" fill="#fff"/>',
    ],
)
def test_a_shape_that_changes_no_pixel_is_counted(pipeline, hidden):
    facts = picture(pipeline, f'{HEAD}<rect x="90" width="9" height="9"/>{hidden}{DISC}</svg>').facts
    assert (facts["shapes"], facts["hidden_shapes"]) == (3, 1)
