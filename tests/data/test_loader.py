import base64
import csv
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from limner import Config, InputError
from limner_plugin.data import Source, prepare
from support import limner
from support.data import GOLD, ONE_TILE, SMOLLM, SMOLVLM, data_url, png, read_jsonl, write_jsonl

RED, BLUE = (255, 0, 0), (0, 0, 255)


def loaded(source, tmp_path, **options):
    source = Source(source=source) if isinstance(source, list) else source
    return read_jsonl(prepare(source, host="slime", out=tmp_path / "out", **options).train)


def colours(row):
    return [Image.open(path).getpixel((0, 0)) for path in row["images"]]


def test_every_file_format_gives_the_same_rows(tmp_path):
    import pyarrow
    from pyarrow import parquet

    (tmp_path / "red.png").write_bytes(png("red"))
    rows = [{"prompt": "<image>Which, é?", "image": "red.png", **GOLD}, {"prompt": "[Say] red", "image": None, **GOLD}]
    write_jsonl(tmp_path / "rows.jsonl", rows)
    (tmp_path / "rows.JSON").write_text(json.dumps(rows, indent=1), encoding="utf-8-sig")
    untidy = [row | {"task": " Phrase", "prompt": unicodedata.normalize("NFD", row["prompt"])} for row in rows]
    (tmp_path / "wrapped.json").write_text(json.dumps({"rows": untidy}))
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "rows.parquet")
    with (tmp_path / "rows.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [[key.title().replace("_", " ") for key in rows[0]], *(row.values() for row in rows)]
        )

    first, second = expected = loaded([rows[0] | {"image": png("red")}, rows[1]], tmp_path)
    assert first["prompt"] == [{"role": "user", "content": "<image>Which, é?"}]
    assert (colours(first), second["images"], json.loads(second["label"])) == ([RED], [], GOLD)
    for name in ("rows.jsonl", "rows.JSON", "wrapped.json", "rows.parquet", "rows.csv"):
        assert loaded(tmp_path / name, tmp_path) == expected, name


def test_every_form_of_image_gives_the_same_pixels(tmp_path):
    (path := tmp_path / "red.png").write_bytes(png("red"))
    forms = [str(path), path.as_uri(), png("red"), data_url("red"), base64.b64encode(png("red")).decode()]
    forms += [{"bytes": png("red"), "path": "gone.png"}, {"bytes": None, "path": str(path)}, Image.open(path)]
    rows = loaded([{"prompt": "<image>?", "images": [form], **GOLD} for form in forms], tmp_path)
    assert [colours(row) for row in rows] == [[RED]] * len(forms)


def test_images_keep_their_order_between_blocks_and_the_column(tmp_path):
    content = [{"type": "image"}, {"type": "text", "text": " or "}]
    content += [{"type": "image_url", "image_url": {"url": data_url("blue")}}, {"type": "text", "text": "<image>"}]
    record = {"messages": [{"role": "user", "content": content}], "images": [png("red"), png("black")], **GOLD}
    (row,) = loaded([record], tmp_path)
    assert row["prompt"][0]["content"] == "<image> or <image><image>"
    assert colours(row) == [RED, BLUE, (0, 0, 0)]


def test_an_image_and_a_text_row_survive_parquet(tmp_path):
    """Arrow adds null keys to content blocks, and turns images into dicts."""
    import pyarrow
    from pyarrow import parquet

    text = {"type": "text", "text": "Which?"}
    image = {"type": "image", "image": {"bytes": png("red"), "path": None}}
    rows = [{"prompt": [{"role": "user", "content": content}], "label": GOLD} for content in ([image, text], [text])]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "rows.parquet")
    assert parquet.read_table(tmp_path / "rows.parquet").to_pylist()[1]["prompt"][0]["content"][0]["image"] is None
    direct = loaded(tmp_path / "rows.parquet", tmp_path)
    assert [colours(row) for row in direct] == [[RED], []]
    for_trl = prepare(tmp_path / "rows.parquet", host="trl", out=tmp_path / "trl", prompts_per_step=1)
    assert sorted(loaded(for_trl.train, tmp_path), key=str) == sorted(direct, key=str)


def test_pictures_are_stored_upright_opaque_and_no_larger_than_asked(tmp_path):
    turned, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(turned, "JPEG", exif=exif)
    images = [turned.getvalue(), Image.new("RGBA", (8, 8)), Image.new("I;16", (8, 8), 32896), png("red", (400, 100))]
    (row,) = loaded([{"prompt": "<image>" * 4, "images": images, **GOLD}], tmp_path, max_image_side=64)
    assert [Image.open(path).size for path in row["images"]] == [(20, 40), (8, 8), (8, 8), (64, 16)]
    assert colours(row)[1:3] == [(255, 255, 255), (128, 128, 128)]


def test_a_folder_of_pictures_becomes_copy_rows_even_when_the_output_is_inside_it(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.PNG").write_bytes(png("red"))
    (tmp_path / "more/b.png").write_bytes(png("blue"))
    (tmp_path / "more/b.txt").write_text("Copy this sky.\r\n")
    (tmp_path / "._a.png").write_bytes(b"resource fork")
    first, second = rows = loaded(Source(source=tmp_path, task="copy"), tmp_path)
    assert loaded(tmp_path, tmp_path) == rows
    assert [colours(row) for row in rows] == [[RED], [BLUE]]
    assert [json.loads(row["label"]) for row in rows] == [{"task": "copy", "reference": r["images"][0]} for r in rows]
    assert first["prompt"][0] == second["prompt"][0] and "p5.js" in first["prompt"][0]["content"]
    assert second["prompt"][1]["content"] == "<image>Copy this sky."


def test_a_folders_metadata_file_lists_its_rows(tmp_path):
    (tmp_path / "a.png").write_bytes(png("red"))
    (tmp_path / "unlisted.png").write_bytes(png("blue"))
    (tmp_path / "metadata.csv").write_text("file_name,gold_phrase\na.png,red\n")
    (row,) = loaded(Source(source=tmp_path, prompt="Which colour?"), tmp_path)
    assert (row["prompt"][0]["content"], colours(row), json.loads(row["label"])) == (
        "<image>Which colour?",
        [RED],
        GOLD,
    )


def test_rows_with_gold_fields_find_their_task_and_place_their_images(tmp_path):
    record = {"id": "k1", "instruction": "Which room?", "image_refs": [png("red")], "required_keywords": ["kitchen"]}
    (row,) = loaded([record], tmp_path)
    assert row["prompt"] == [{"role": "user", "content": "<image>Which room?"}]
    assert json.loads(row["label"]) == {"task": "keywords", "id": "k1", "required_keywords": ["kitchen"]}


def test_a_tasks_prompts_come_with_held_out_rows_and_a_plain_prompt_gets_its_system_text(tmp_path):
    task = Config().build("eye")[0]
    prepared = prepare("eye", host="slime", out=tmp_path)
    train, held_out = read_jsonl(prepared.train), read_jsonl(prepared.eval)
    assert [row["prompt"][1]["content"] for row in train] == [prompt.user for prompt in task.prompts("train")]
    assert [json.loads(row["label"]) for row in held_out] == [prompt.label for prompt in task.prompts("eval")]
    (own,) = loaded([{"prompt": "A sad eye.", "style": "anime"}], tmp_path)
    assert own["prompt"] == [train[0]["prompt"][0], {"role": "user", "content": "A sad eye."}]


def test_a_row_count_covers_the_data_evenly_and_extends_a_smaller_one(tmp_path):
    records = [{"prompt": str(number), **GOLD} for number in range(5)]
    short, long = ([r["prompt"][0]["content"] for r in loaded(records, tmp_path, rows=rows)] for rows in (7, 15))
    assert long[:7] == short
    assert sorted(long) == sorted("01234" * 3)


def test_trl_can_get_steps_whose_rows_all_have_images_or_all_have_none(tmp_path):
    mixed = Source(source=[{"prompt": "Hi", **GOLD}] * 3 + [{"prompt": "<image>", "image": png("red"), **GOLD}] * 2)
    assert "shuffle_dataset" not in prepare(mixed, host="trl", out=tmp_path).settings
    prepared = prepare(mixed, host="trl", out=tmp_path, rows=20, prompts_per_step=4)
    counts = [len(images) for images in prepared.dataset()["images"]]
    assert sorted(sum(counts[start : start + 4]) for start in range(0, 20, 4)) == [0, 0, 0, 4, 4]
    assert prepared.settings["shuffle_dataset"] is False


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"prompt": "Which?", "image": data_url("red")}, r"1 image\(s\) but 0 <image>.*--place-images"),
        ({"prompt": "<image><image>", "image": data_url("red")}, r"1 image\(s\) but 2 <image>"),
        ({"prompt": "<image>"}, r"0 image\(s\) but 1 <image>"),
        ({"prompt": "<|image_pad|>"}, "the model's own token"),
        ({"prompt": "<image>", "image": "gone.png"}, "gone.png does not exist"),
        ({"prompt": "<image>", "image": "rows.jsonl"}, "is damaged, or is not one of PNG"),
        ({"prompt": "<image>", "image": data_url("red")[:-40]}, "damaged"),
        ({"prompt": "<image>", "image": "https://example.invalid/a.png"}, "download it"),
        ({"prompt": "<image>", "image": 7}, "must be a path"),
        ({"prompt": " "}, "the prompt is empty"),
        ({"prompt": 7}, "must be text or chat messages"),
        ({"prompt": [{"role": "assistant", "content": "Hi"}]}, "must end with the user's"),
        ({"prompt": [{"role": "robot", "content": "Hi"}]}, "unknown role"),
        ({"prompt": [{"type": "video"}]}, "must be text or an image"),
        ({"prompt": "Hi", "system": "<image>", "image": data_url("red")}, "only the user's messages"),
        ({"prompt": "Hi", "label": "{task"}, "not a JSON object"),
        ({"prompt": "Hi", "task": "phrse"}, "unknown task 'phrse'"),
        ({"prompt": "Hi", "gold_phrase": None}, "gold_phrase"),
    ],
)
def test_a_bad_row_is_named_and_earlier_output_is_kept(tmp_path, row, message):
    good = {"prompt": "Fine", **GOLD}
    before = loaded([good], tmp_path)
    with pytest.raises(InputError, match=rf"rows.jsonl, line 2: .*{message}"):
        loaded(write_jsonl(tmp_path / "rows.jsonl", [good, GOLD | row]), tmp_path)
    assert read_jsonl(tmp_path / "out/train.jsonl") == before


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="more than 64,000,000 pixels"):
        loaded(tmp_path, tmp_path)


def test_the_source_is_never_overwritten(tmp_path):
    source = write_jsonl(tmp_path / "train.jsonl", [{"prompt": "Hi", **GOLD}])
    with pytest.raises(InputError, match="would overwrite"):
        prepare(source, host="openrlhf", out=tmp_path)


def test_a_large_image_under_a_small_limit_names_the_row(tmp_path):
    records = [{"prompt": "Hi", **GOLD}, {"prompt": "<image>Which?", "image": png("red", (1024, 1024)), **GOLD}]
    with pytest.raises(InputError, match=r"row 2: the prompt is 11\d\d tokens with its 1 image.*limit of 512"):
        loaded(records, tmp_path, model=SMOLVLM, max_prompt_tokens=512)
    assert len(loaded(records, tmp_path, model=SMOLVLM, processor_options=ONE_TILE, max_prompt_tokens=512)) == 2


def test_a_text_model_refuses_images_and_a_limit_needs_a_model(tmp_path):
    records = [{"prompt": "<image>Which?", "image": png("red"), **GOLD}]
    with pytest.raises(InputError, match=r"row 1: .* takes text only"):
        loaded(records, tmp_path, model=SMOLLM)
    with pytest.raises(InputError, match="--model"):
        loaded(records, tmp_path, max_prompt_tokens=512)


keys = st.sampled_from(["prompt", "images", "label", "system", "role", "content", "type", "text", "image", "bytes"])
leaves = st.none() | st.integers() | st.sampled_from(["", "user", "image", "<image>", "{", "a\0b", data_url("red")])
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3))


@given(st.dictionaries(keys, values, max_size=4))
def test_any_record_loads_with_one_marker_an_image_or_is_refused(tmp_path_factory, record):
    try:
        (row,) = loaded([GOLD | record], tmp_path_factory.getbasetemp())
    except InputError as error:
        assert str(error).startswith("records, row 1: ")
    else:
        assert json.dumps(row["prompt"]).count("<image>") == len(row["images"])


def test_the_command_writes_the_rows_and_prints_the_hosts_flags(tmp_path):
    source = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Which?", "image": data_url("red"), **GOLD}])
    refused = limner("data", source, "--host", "openrlhf", "--out", tmp_path / "out")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1) and "line 1" in refused.stderr
    done = limner("data", source, "--host", "openrlhf", "--out", tmp_path / "out", "--place-images")
    assert "--data.max_images_per_prompt 1" in done.stdout
    assert "<|image_pad|><|vision_end|>Which?" in read_jsonl(tmp_path / "out/train.jsonl")[0]["prompt"]
