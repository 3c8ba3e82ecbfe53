from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner.files.names import captions_from_names


def captions(*names):
    return captions_from_names([PurePath(f"{name}.svg") for name in names])


@pytest.mark.parametrize(
    "name",
    [
        *("ic_black-cat_24px", "BlackCat", "black_cat", "BLACK CAT", "icon-black-cat-48x48", "black-cat@2x"),
        *("icons8-black-cat-48", "icons8-black-cat-48 (1)", "black-cat-svgrepo-com", "noun-black-cat-1234567"),
        *("black_cat_24dp_1F6FEB_FILL1_wght400_GRAD0_opsz24", "black_cat_FILL0_wght400_GRAD0_opsz48"),
        *("baseline_black_cat_24px", "ic_fluent_black_cat_24_regular", "iconmonstr-black-cat-3", "003-black-cat"),
        *(
            "game-icons--black-cat",
            "mdi_black-cat",
            "black-cat-2",
            "7_black_cat",
            "black cat copy 2",
            "uE001-black-cat",
        ),
        *("black-cat.3f9a1c2e", "black-cat/solid", "solid/black-cat", "pets/black_cat/materialicons/24px"),
        *("black-cat/icon", "black-cat/Untitled-1"),
    ],
)
def test_a_name_gives_its_subject_and_nothing_else(name):
    assert captions(name) == ["black cat"]


@pytest.mark.parametrize(
    "name",
    [
        "2 cats",
        "bowl of 3 apples",
        "number 70",
        "package export",
        "traffic light",
        "round table",
        "face",
        "image",
        "light",
        "3d box",
        "file copy",
    ],
)
def test_words_that_belong_to_the_subject_stay(name):
    assert captions(name.replace(" ", "-"), "bell", "key")[0] == name


def test_a_style_that_many_names_end_in_is_dropped():
    assert captions("cat-light", "key-light", "cat-bold-duotone", "bell-bold") == ["cat", "key", "cat", "bell"]


def test_emoji_are_named_by_their_code_points():
    names = ["1f431", "emoji_u1F514", "2615", "2764-fe0f", "1F408-200D-2B1B", "1f1eb-1f1f7", "1f431-1f431"]
    assert captions(*names) == ["cat face", "bell", "hot beverage", "red heart", "black cat", "flag of France", ""]


@pytest.mark.parametrize("form", ["img_000{}", "Asset {}", "Group 1{}", "Untitled-{}", "261{}", "9f8c2b1{}e0a47d35"])
def test_numbered_files_have_no_caption(form):
    assert captions(*(form.format(number) for number in (4, 5, 6))) == ["", "", ""]


@given(st.text())
def test_any_name_gives_plain_words(name):
    (caption,) = captions(name)
    assert "_" not in caption and caption == " ".join(caption.split())
