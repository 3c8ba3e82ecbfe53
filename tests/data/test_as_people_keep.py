import unicodedata
from pathlib import Path

import pytest

from limner import Config, InputError
from limner_plugin.data import prepare

FOLDER = Path(__file__).with_name("cases")
CASES = sorted(path for path in FOLDER.iterdir() if ".fixed" not in path.name and path.stem != "code-page")


def prepared(source, out):
    return prepare(source, host="slime", out=out, config=Config(task="draw"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_captions_are_read_whole(case, tmp_path):
    rows = prepared(case, tmp_path).checked_rows
    wanted = case.with_name(f"{case.stem}.fixed.txt").read_text().splitlines()
    assert sorted(row.label["caption"].rstrip(". ") for row in rows) == sorted(line.rstrip(". ") for line in wanted)
    assert {(row.label["task"], len(row.images)) for row in rows} == {("draw", 0)}


def test_another_encoding_is_refused_and_not_garbled(tmp_path):
    with pytest.raises(InputError, match=r"code-page\.txt.*UTF-8"):
        prepared(FOLDER / "code-page.txt", tmp_path)


def test_a_caption_falls_in_the_same_split_in_either_normal_form(tmp_path):
    def trained_on(form):
        (tmp_path / "captions.txt").write_text(unicodedata.normalize(form, "".join(f"café {n}\n" for n in range(60))))
        return [row.label["caption"] for row in prepared(tmp_path / "captions.txt", tmp_path / "out").train_rows]

    assert trained_on("NFC") == trained_on("NFD")


def test_an_old_held_out_file_does_not_outlive_its_data(tmp_path):
    assert prepared("draw", tmp_path).eval.exists()
    (tmp_path / "one.txt").write_text("🦊\n")
    assert prepared(tmp_path / "one.txt", tmp_path).eval is None and not (tmp_path / "eval.jsonl").exists()
