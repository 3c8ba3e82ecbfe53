import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from limner import InputError
from limner.files.images import read_image
from limner.files.text import read_jsonl, read_text, read_yaml

NESTED_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "input"

    def save(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(saved, encoding, end):
    assert read_text(saved(f"café{end}€{end}".encode(encoding))) == "café\n€\n"


def test_another_encoding_is_refused_and_not_garbled(saved):
    with pytest.raises(InputError, match="line 2: not UTF-8 text; save it as UTF-8"):
        read_text(saved("a fox\na café".encode("cp1252")))


def test_binary_oversized_and_missing_files_are_refused(saved, tmp_path):
    for path, cause in [(saved(b"a\0b"), "not a text file"), (tmp_path / "absent", "No such"), (tmp_path, "directory")]:
        with pytest.raises(InputError, match=cause):
            read_text(path)
    with pytest.raises(InputError, match="limit of 2 bytes"):
        read_text(saved("abc"), 2)


def test_json_lines_keep_their_numbers_past_blank_rows(saved):
    rows = read_jsonl(saved('{" Name ": "a\u2028b"}\r\n\r\n\ufeff{"name": 2}\r\n{"name"'))
    assert [next(rows), next(rows)] == [(1, {"name": "a\u2028b"}), (3, {"name": 2})]
    with pytest.raises(InputError, match="line 4: not valid JSON"):
        next(rows)


def test_yaml_pasted_with_no_break_spaces_reads_the_same(saved):
    assert read_yaml(saved("a:\n\xa0\xa0b:\xa01")) == {"a": {"b": 1}}


def test_yaml_anchors_and_merges_work(saved):
    assert read_yaml(saved("a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}"))["b"] == {"x": 1, "y": 2}


@pytest.mark.parametrize(
    "text",
    ["a: !!python/name:len", "a: 2024-13-45", "a: !!bool x", "a: &a [*a]", "a: " + "[" * 600, NESTED_ALIASES],
    ids=["python", "date", "tag", "cycle", "deep", "aliases"],
)
def test_yaml_that_is_not_plain_finite_data_is_refused(saved, text):
    with pytest.raises(InputError, match="input"):
        read_yaml(saved(text))


@given(st.binary() | st.text("ab:-[]{},&*!?<1\"' \n"))
def test_any_file_is_read_or_refused_by_name(saved, data):
    for read in (read_yaml, read_image, lambda path: list(read_jsonl(path))):
        try:
            read(saved(data))
        except InputError as error:
            assert "input" in str(error)


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (encoded(Image.new("RGBA", (2, 2), (0, 0, 0, 0))), (255, 255, 255)),
        (encoded(Image.new("I;16", (2, 2), 257 * 100)), (100, 100, 100)),
        (encoded(Image.new("CMYK", (2, 2), (0, 255, 255, 0)), "TIFF"), (255, 0, 0)),
        (encoded(Image.new("RGB", (2, 2), "blue"), "GIF"), (0, 0, 255)),
    ],
    ids=["transparent", "16-bit", "cmyk", "palette"],
)
def test_pictures_keep_their_colour(data, colour):
    assert read_image(data).getpixel((0, 0)) == colour


def test_a_photo_is_turned_upright_and_a_huge_one_is_refused():
    sideways = Image.Exif()
    sideways[0x0112] = 6
    assert read_image(encoded(Image.new("RGB", (80, 40)), "JPEG", exif=sideways), 20).size == (10, 20)
    with pytest.raises(InputError, match="limit"):
        read_image(encoded(Image.new("1", (8100, 8100))))
