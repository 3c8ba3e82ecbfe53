"""Geometry and colour, from masks that are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from limner.tasks.eye.finder.colour import iris_colours
from limner.tasks.eye.finder.shape import Shape
from limner.tasks.eye.terms.pose import pose_shares

SIDE = 112


def ellipse(x, y, across, down):
    rows, columns = (np.indices((SIDE, SIDE)) + 0.5) * 512 / SIDE - 256
    return (((columns - x) / across) ** 2 + ((rows - y) / down) ** 2 < 1).astype(np.float32)


def eye(x=0, y=0, lid=-256, radius=78):
    """The system prompt's eye, with its iris at (x, y) and its upper lid lowered to `lid`."""
    opening = ellipse(0, 0, 190, 90) * (np.arange(SIDE)[:, None] * 512 / SIDE - 256 > lid)
    iris, pupil = (ellipse(x, y, size, size) * opening for size in (radius, radius * 32 / 78))
    return Shape({"opening": opening, "iris": iris, "pupil": pupil, "lashes": 0 * opening})


@pytest.mark.parametrize(
    ("pose", "shape"),
    [("ahead", eye()), ("left", eye(x=-50)), ("right", eye(x=50)), ("up", eye(y=-36)), ("narrowed", eye(lid=-15))],
)
def test_a_clear_pose_takes_most_of_the_point(pose, shape):
    assert pose_shares(shape)[pose] > 0.7


@pytest.mark.parametrize("y", [0, 10])
def test_white_all_round_a_small_iris_is_no_raised_gaze(y):
    assert pose_shares(eye(y=y, radius=25))["ahead"] > 0.7
    assert pose_shares(eye(y=-40, radius=25))["up"] > 0.7
    assert pose_shares(eye(y=45, radius=25))["down"] > 0.7


def test_an_eye_that_strikes_every_pose_at_once_has_one_point_to_share():
    shares = pose_shares(eye(x=-70, y=-40, lid=-25))
    assert sum(shares.values()) == pytest.approx(1) and max(shares.values()) < 0.7


@pytest.mark.parametrize(
    ("name", "tones"),
    {
        "blue": ["blue", "steelblue", "skyblue", "navy"],
        "green": ["green", "olivedrab", "seagreen", "lightgreen"],
        "amber": ["orange", "goldenrod", "#ffbf00", "#c8801c"],
        "brown": ["saddlebrown", "sienna", "#4a2c14", "#8a6a4a"],
        "violet": ["violet", "purple", "mediumpurple", "indigo"],
        "grey": ["grey", "darkgrey", "dimgrey", "#7c848c"],
    }.items(),
)
def test_the_iris_is_named_by_its_own_pixels_whatever_the_ground(name, tones):
    for tone in tones:
        image = Image.new("RGB", (512, 512), "orange" if name == "blue" else "blue")
        for colour, across, down in (("white", 190, 90), (tone, 78, 78), ("black", 32, 32)):
            ImageDraw.Draw(image).ellipse((256 - across, 256 - down, 256 + across, 256 + down), colour)
        assert iris_colours(image, eye())[name] > 0.65, tone


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.sampled_from([1, 2, 7, 28, 112]), st.floats(0, 1), st.booleans())
def test_any_masks_give_finite_figures(seed, cells, fill, stripes):
    random = np.random.default_rng(seed)

    def plane():
        coarse = random.random((cells, 1 if stripes else cells)) < fill
        return np.kron(coarse, np.ones((SIDE // cells, SIDE // coarse.shape[1]))).astype(np.float32)

    shape = Shape({part: plane() for part in ("opening", "iris", "pupil", "lashes")})
    assert np.isfinite(shape.regions()).all()
    assert sum(iris_colours(Image.new("RGB", (64, 40), "black"), shape).values()) < 0.01
    assert all(0 <= n <= 1 for outlines in shape.outlines.values() for points in outlines for p in points for n in p)
    if shape.is_whole:
        assert np.isfinite([shape.rival, shape.tilt, shape.elongation, *pose_shares(shape).values()]).all()
