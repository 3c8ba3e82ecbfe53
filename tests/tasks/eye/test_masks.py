import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from limner.tasks.eye.finder.masks import distance_to, erode, fill_holes, label


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([0, 0.002, 0.1, 0.4, 0.6, 0.9, 1]), st.integers(0, 999))
def test_each_operation_gives_what_scipy_does(height, width, share, seed):
    mask = np.random.default_rng(seed).random((height, width)) < share
    assert np.array_equal(label(mask), ndimage.label(mask)[0])
    assert np.array_equal(fill_holes(mask), ndimage.binary_fill_holes(mask))
    assert np.array_equal(erode(mask), ndimage.binary_erosion(mask))
    if mask.any():
        assert np.array_equal(distance_to(mask), ndimage.distance_transform_edt(~mask))
