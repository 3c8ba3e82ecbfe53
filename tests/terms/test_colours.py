import numpy as np
import pytest
from PIL import ImageColor

from limner.terms.colours import colour_names, linear_light

SWATCHES = {
    "red": "#e02020 #8e1616",
    "orange": "#f08a24 #ffab4a",
    "yellow": "#f7d02c #ffff00",
    "green": "#4caf50 #14501e",
    "teal": "#14a0a0 #40e0d0",
    "blue": "#3578d4 #a5d2f5",
    "purple": "#8e4ec6 #800080",
    "pink": "#f6a0be #ff69b4",
    "brown": "#8b5a2b #662113",
    "beige": "#efdcb8",
    "black": "#000000 #303036",
    "grey": "#9aa0a6 #555a60",
    "white": "#ffffff #f2f2f2",
}


@pytest.mark.parametrize("name", SWATCHES)
def test_a_swatch_gets_its_everyday_name(name):
    for code in SWATCHES[name].split():
        shares = colour_names(linear_light(np.array(ImageColor.getrgb(code)) / 255))
        assert max(shares, key=shares.get) == name, code


def test_every_colours_shares_are_at_least_0_and_add_up_to_1():
    cube = np.stack(np.meshgrid(*[np.linspace(0, 1, 17)] * 3), axis=-1).reshape(-1, 3)
    shares = np.array(list(colour_names(linear_light(cube)).values()))
    assert shares.min() >= 0 and shares.sum(axis=0) == pytest.approx(1, abs=0.01)
