"""Pictures and rows as other tools and public datasets keep them."""

import json

import numpy as np
import pyarrow
import pytest
from PIL import Image, ImageDraw
from pyarrow import parquet

from limner import InputError
from limner_plugin.data import Source, prepare
from support.data import write_jsonl


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "given").mkdir()
    return tmp_path / "given"


@pytest.fixture
def load(tmp_path):
    return lambda source, task=None: prepare(Source(source=source, task=task), host="slime", out=tmp_path / "out")


def pixels(row):
    return np.asarray(Image.open(row.images[0]), int)


def disc(ground, fill, outline=None):
    image = Image.new("RGBA", (64, 64), ground)
    ImageDraw.Draw(image).ellipse((8, 8, 56, 56), fill, outline, 3)
    return image


@pytest.mark.parametrize(("kind", "top"), [(">u2", 65535), ("<u2", 65535), ("<i4", 65535), ("<f4", 1)])
def test_a_deep_grey_picture_loads_as_its_8_bit_twin(folder, load, kind, top):
    ramp = np.tile(np.linspace(0, 1, 64), (64, 1))
    Image.fromarray((ramp * top).astype(kind)).save(folder / "scan.tif")
    assert abs(pixels(load(folder).train_rows[0])[..., 0] - ramp * 255).max() <= 1


@pytest.mark.parametrize(
    ("fill", "outline", "ground"),
    [("white", None, 0), ("#f4f4e8", None, 0), ("white", "black", 255), ("red", "white", 255)],
)
def test_art_on_transparency_gets_a_ground_that_it_shows_on(folder, load, fill, outline, ground):
    disc((0, 0, 0, 0), fill, outline).save(folder / "logo.png")
    assert list(pixels(load(folder).train_rows[0])[0, 0]) == [ground] * 3


def test_each_picture_in_a_folder_gives_a_row_or_is_named(folder, load, caplog):
    names = ["a.avif", "b.jfif", "c.JPE", "d.ico", "e.ppm"]
    for name in names:
        disc("white", "blue").convert("RGB").save(folder / name)
    (folder / "f.heic").write_bytes(b"....ftypheic")
    rows = load(folder).train_rows
    assert len(rows) == len(names) and "f.heic" in caplog.text
    assert all(abs(pixels(row)[24, 24] - (0, 0, 255)).max() < 16 for row in rows)


@pytest.mark.parametrize(
    ("row", "caption"),
    [
        ({"instruction": "Write SVG code for the description below.", "input": "a red kettle"}, "a red kettle"),
        ({"instruction": "Generate an SVG.", "input": "a red kettle"}, "a red kettle"),
        ({"instruction": "Draw the following:", "description": "a red kettle"}, "a red kettle"),
        ({"instruction": "Illustrate this caption.", "caption": "a red kettle"}, "a red kettle"),
        ({"instruction": "Draw a cat.", "input": "in a red hat"}, "a cat in a red hat"),
        ({"instruction": "Draw a cat below a tree.", "input": "at night"}, "a cat below a tree at night"),
        ({"instruction": "Draw a red kettle.", "input": ""}, "a red kettle"),
    ],
)
def test_what_an_instruction_is_about_reaches_the_prompt_and_the_caption(load, row, caption):
    (loaded,) = load([row], "draw").checked_rows
    assert loaded.label["caption"] == caption and "input" not in loaded.label
    assert all(text in loaded.messages[-1][1] for text in row.values())


def test_an_instruction_whose_input_is_missing_is_no_caption(load):
    with pytest.raises(InputError, match=r"row 1: .*`input` is empty"):
        load([{"instruction": "Write SVG code for the description below.", "input": ""}], "draw")


def test_an_input_reaches_the_prompt_of_a_text_task(load):
    (row,) = load([{"instruction": "Translate.", "input": "le chat", "gold_phrase": "the cat"}]).train_rows
    assert row.messages[-1] == ("user", "Translate.\nle chat")


def test_a_conversation_gives_its_question_and_its_last_answer(folder, load):
    disc("white", "red").save(folder / "1.png")
    turns = [{"from": "human", "value": "<image>\nWhat colour is it?"}, {"from": "gpt", "value": "red"}]
    (folder / "rows.json").write_text(json.dumps([{"id": "1", "image": "1.png", "conversations": turns}]))
    (row,) = load(folder / "rows.json").train_rows
    assert row.messages == (("user", "<image>\nWhat colour is it?"),) and len(row.images) == 1
    assert (row.label["task"], row.label["gold_phrase"]) == ("phrase", "red")


def test_a_drawing_in_a_conversation_is_neither_shown_nor_taken_for_a_phrase(load):
    rows = [{"conversations": [{"from": "human", "value": "Draw a cat."}, {"from": "gpt", "value": "<svg/>"}]}]
    (row,) = load(rows, "draw").checked_rows
    assert row.label["caption"] == "a cat" and "<svg/>" not in str(row.messages)
    with pytest.raises(InputError, match="--task draw"):
        load(rows)


@pytest.mark.parametrize("columns", [["caption"], ["prompt", "gold_phrase"]])
def test_a_folder_of_parquet_shards_is_read_with_its_splits(folder, load, columns):
    shards = {"train-00000-of-00002": "a cat", "train-00001-of-00002": "a dog", "test-00000-of-00001": "a fox"}
    (folder / "data").mkdir()
    disc("white", "red").save(folder / "banner.png")
    for name, text in shards.items():
        parquet.write_table(pyarrow.table({column: [text] for column in columns}), folder / f"data/{name}.parquet")
    prepared = load(folder)
    assert [row.label[columns[-1]] for row in prepared.checked_rows] == ["a cat", "a dog", "a fox"]
    assert len(prepared.train_rows) == 2


def test_a_folder_of_other_tables_is_read_without_the_loaders_own_output(folder):
    write_jsonl(folder / "a.jsonl", [{"caption": "a cat"}])
    (folder / "b.csv").write_text("caption\na dog\n")
    for _ in range(2):
        rows = prepare(folder, host="slime", out=folder / "out").checked_rows
        assert sorted(row.label["caption"] for row in rows) == ["a cat", "a dog"]
