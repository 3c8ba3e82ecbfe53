"""The one CSV reader: tables as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from limner.core.errors import InputError
from limner.files.text import read_text

SEPARATORS = ",;\t|"
HEAD = 30
"""The header is looked for among this many rows."""


def read_csv(path: Path, expect: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's first line number and its trimmed cells by lower-case column name.

    The separator is detected. Titles above the header, blank rows and repeats of the header are skipped, and a short
    row is filled with empty cells. `expect` lists column names that the caller knows, which makes the header certain.
    """
    text = _unfenced(read_text(path))
    separators = SEPARATORS
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        separators, text = declared[1], text[declared.end() - 1 :]
    # A cell may hold a whole sketch or a data URL. The limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    layouts = {separator: _header(text, separator, expect) for separator in separators}
    separator = max(separators, key=lambda candidate: layouts[candidate][0])
    rows = islice(_rows(text, separator), layouts[separator][1], None)
    try:
        number, header = next(rows, (0, []))
        names = [cell.lower() for cell in header]
        if twice := sorted({name for name in names if name and names.count(name) > 1}):
            raise InputError(f"{path}, line {number}: the column {twice[0]!r} is given twice")
        for number, cells in rows:
            if [cell.lower() for cell in cells] == names:
                continue
            if len(cells) > len(names):
                raise InputError(
                    f"{path}, line {number}: {len(cells)} cells under {len(names)} column names; "
                    f"put text that holds {separator!r} in double quotes"
                )
            cells += [""] * (len(names) - len(cells))
            yield number, {name: cell for name, cell in zip(names, cells, strict=True) if name}
    except csv.Error as error:
        raise InputError(f"{path}, {error}") from None


def _unfenced(text: str) -> str:
    """Blank out the code fence of a table copied from a chat, keeping the line numbers."""
    text = text.rstrip("\x1a")
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not blank, without their trailing empty cells."""
    # A quote that is never closed would swallow the rest of the file. It shows by swallowing this extra line too.
    lines = text.count("\n") + 1
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        if number <= lines < reader.line_num:
            raise csv.Error(f"line {number}: a double quote is never closed")
        cells = [cell.strip().lstrip("\ufeff") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells
        number = reader.line_num + 1


def _header(text: str, separator: str, expect: Collection[str]) -> tuple[tuple[int, int, int], int]:
    """How well the separator fits, and the position of the header among the rows."""
    head: list[list[str]] = []
    try:
        for _, cells in islice(_rows(text, separator), HEAD):
            head.append(cells)
    except csv.Error:
        pass  # Reported when the rows are read, if this separator is the one.
    if not head:
        return (0, 0, 0), 0
    known = [len({cell.lower() for cell in cells} & set(expect)) for cells in head]
    filled = [sum(map(bool, cells)) for cells in head]
    if any(known):
        at = known.index(max(known))
    else:
        # Titles are narrower than the table. One row with a stray separator does not make the table wider.
        widths = sorted(filled)
        at = next(index for index, width in enumerate(filled) if width >= widths[len(widths) // 2])
    return (known[at], -at if filled[at] > 1 or known[at] else -HEAD, filled[at]), at
