import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import InputError
from limner.files.tables import read_csv

ROWS = [{"prompt": "An eye, é", "style": "anime"}, {"prompt": "Two\nlines", "style": ""}]
CLEAN = 'prompt,style\n"An eye, é",anime\n"Two\nlines",\n'


def rows_of(path, data, expect=()):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_csv(path, expect))


@pytest.mark.parametrize("expect", [(), ("prompt",)])
@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        'Prompt ;STYLE\nAn eye, é; anime\n\n;\n"Two\nlines"',
        'prompt\tstyle\t\nAn eye, é\tanime\t\n"Two\nlines"\t\t\n',
        'sep=|\nprompt|style\nAn eye, é|anime\n"Two\nlines"|\n',
        f"My prompts\n\n{CLEAN}prompt,style\n",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_tables_as_people_save_them_read_like_clean_ones(tmp_path, data, expect):
    assert [row for _, row in rows_of(tmp_path / "t.csv", data, expect)] == ROWS


def test_rows_carry_their_first_line(tmp_path):
    assert [number for number, _ in rows_of(tmp_path / "t.csv", 'a,b\n"1\n1",2\n\n3,4\n')] == [2, 5]


def test_a_cell_may_be_larger_than_the_csv_module_allows(tmp_path):
    assert len(rows_of(tmp_path / "t.csv", "a,b\n" + "x" * 200_000 + ",1")[0][1]["a"]) == 200_000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a,b\n1,2\n1,2,3\n", "line 3: 3 cells under 2"),
        ("a,A\n1,2\n", "line 1: the column 'a' is given twice"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3: a double quote is never closed"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        rows_of(tmp_path / "t.csv", data, ("a",))


cells = st.text(alphabet='xy ,;\t|"\né', min_size=1).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("prompt", "label"), *rows])
    read = rows_of(tmp_path_factory.getbasetemp() / "property.csv", text.getvalue(), ("prompt", "label"))
    assert [(row["prompt"], row["label"]) for _, row in read] == rows
