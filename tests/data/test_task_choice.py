"""Caption files, other trainers' rows, and rows that fit no task."""

import json

import pytest

from limner import Config, InputError
from limner_plugin.data import Source, prepare
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader
from support.data import GOLD, data_url, png, read_jsonl

CAPTIONS = ["a red fox", "a café, at night", "two owls"]


@pytest.fixture
def read(tmp_path):
    def rows(source, config=None, **options):
        return Loader(config or Config(), ImageStore(tmp_path / "images")).all_rows(Source(source=source, **options))

    return rows


@pytest.mark.parametrize(
    ("name", "text", "task"),
    [
        ("a.txt", "\n".join(CAPTIONS), None),
        ("a.TXT", '\ufeffCaptions:\r\n\r\n# Animals\r\n1. a red fox\r\n- a café, at night \r\n"two owls"\r\n', None),
        ("a.csv", "My list\n\nID;Caption\n1;a red fox\n;\n2;a café, at night\n3;two owls\n", None),
        ("a.jsonl", "\n".join(json.dumps({"Caption": caption}) for caption in CAPTIONS), None),
        ("a.json", json.dumps({"captions": CAPTIONS}), None),
        ("a.csv", 'text\na red fox\n"a café, at night"\ntwo owls\n', "draw"),
        ("a.tsv", "prompt\tid\nDraw a red fox.\t1\nDraw a café, at night.\t2\nDraw two owls.\t3\n", "draw"),
    ],
)
def test_every_caption_file_gives_the_same_rows(tmp_path, read, name, text, task):
    (tmp_path / name).write_bytes(text.encode())
    rows = read(tmp_path / name, task=task)
    assert [(row.label["task"], row.label["caption"], row.label["medium"]) for row in rows] == [
        ("draw", caption, "svg") for caption in CAPTIONS
    ]
    assert [row.messages[1] for row in rows] == [("user", f"Draw {caption}.") for caption in CAPTIONS]


def test_each_row_gets_the_system_prompt_of_its_medium(read):
    records = [{"caption": "a fox"}, {"caption": "a fox", "medium": "SVG"}, {"image": data_url("red"), "medium": "svg"}]
    rows = read(records, medium="p5")
    assert [(row.label["task"], "<svg" in row.messages[0][1]) for row in rows] == [
        ("draw", False),
        ("draw", True),
        ("copy", True),
    ]
    assert {row.label["medium"] for row in read("draw", medium="p5")} == {"p5"}
    with pytest.raises(InputError, match="drawn only in p5"):
        read("eye", medium="svg")


def test_the_picture_beside_a_caption_is_not_shown_to_the_policy(read):
    (row,) = read([{"caption": "a fox", "image": data_url("red")}], task="draw", prompt="Draw {caption} as a sticker.")
    assert (row.images, row.messages[1][1]) == ((), "Draw a fox as a sticker.")
    with pytest.raises(InputError, match="--prompt must hold"):
        read([{"caption": "a fox"}], prompt="Draw it.")


def test_captions_are_held_out_by_their_words_or_by_a_split_column(tmp_path):
    def held(records):
        prepared = prepare(Source(source=records), host="slime", out=tmp_path)
        train, rest = (
            [json.loads(row["label"])["caption"] for row in read_jsonl(p)] for p in (prepared.train, prepared.eval)
        )
        assert not set(train) & set(rest)
        assert len(train + rest) == len(records)
        return set(rest)

    records = [{"caption": f"bird number {number}"} for number in range(100)]
    assert 4 < len(held(records)) < 20
    assert held(records * 2) == held(records[::-1])
    assert held([*records, {"caption": "a fox", "split": "Test"}]) == {"a fox"}


@pytest.mark.parametrize(
    "record", [{"prompt": "a red fox", "id": 1}, {"text": "a cat with green eyes", "style": "flat"}]
)
def test_a_row_that_fits_no_task_is_refused_with_its_columns_and_the_flag(read, record):
    with pytest.raises(InputError, match=f"row 1: .*columns {', '.join(record)}.*--task draw"):
        read([record])
    assert read([record], Config(task="draw"))[0].label["task"] == "draw"


def test_rows_about_eyes_and_rows_under_a_named_task_need_no_flag(read):
    rows = read([{"prompt": "A tired one.", "style": "woodcut"}, {"prompt": "Paint an eye."}])
    rows += read([{"prompt": "Anything."}], Config(task="eye"))
    assert [row.label["task"] for row in rows] == ["eye"] * 3


@pytest.mark.parametrize(
    ("record", "label"),
    [
        ({"reward_model": {"style": "rule", "ground_truth": "42"}}, {"task": "phrase", "gold_phrase": "42"}),
        ({"reward_model": {"ground_truth": 0}}, {"task": "phrase", "gold_phrase": "0"}),
        (
            {"reward_model": {"ground_truth": {"target": ["a", "b"]}}},
            {"task": "keywords", "any_of_keywords": ["a", "b"]},
        ),
        ({"reward_model": {"ground_truth": json.dumps(GOLD)}}, GOLD),
        ({"answer": "teal"}, {"task": "phrase", "gold_phrase": "teal"}),
        ({"answer": "6 x 7 = 42\n#### 42"}, {"task": "phrase", "gold_phrase": "42"}),
    ],
)
def test_rows_of_verl_and_easyr1_are_questions_with_an_answer(read, record, label):
    (row,) = read([{"problem": "<image>What is it?", "images": [data_url("teal")]} | record])
    assert (row.label, row.messages, len(row.images)) == (label, (("user", "<image>What is it?"),), 1)


def test_a_picture_too_thin_for_a_processor_is_refused_by_row(read):
    records = [{"prompt": "<image>Which?", "image": png("red", (width, 6))} | GOLD for width in (1200, 1500)]
    with pytest.raises(InputError, match=r"row 2: .*1500 x 6"):
        read(records)
