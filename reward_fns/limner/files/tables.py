"""The one CSV reader: tables as spreadsheets and people save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal

from limner.core.errors import InputError
from limner.files.text import read_text

SEPARATORS = ",;\t|"
HEAD = 30
"""The header is looked for among this many rows."""


def read_csv(path: Path, expect: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's first line number and its trimmed cells by lower-case column name.

    The header gives the separator. Titles above the header, blank rows and repeats of the header are skipped, and a
    short row is filled with empty cells. `expect` lists the column names that are known, to make the header certain.
    """
    text = _unfenced(read_text(path))
    lines = text.split("\n", HEAD)[:HEAD]
    start = header_line(lines, expect)
    if start is None:
        filled = [number for number, line in enumerate(lines) if line.strip() and not line.lower().startswith("sep=")]
        start = next((number for number in filled if set(lines[number]) & set(SEPARATORS)), filled[0] if filled else 0)
    try:
        separator = csv.Sniffer().sniff(lines[start], SEPARATORS).delimiter
    except csv.Error:
        separator = "\t" if path.suffix.lower() == ".tsv" else ","
    # A cell may hold a whole sketch or a data URL. The limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    rows = _rows("\n" * start + text.split("\n", start)[-1], separator)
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


def header_line(lines: Sequence[str], expect: Collection[str]) -> int | None:
    """The position of the first line that has the most of these column names, if any has one."""
    known = [
        len({cell.strip(' "\ufeff').lower() for cell in re.split(f"[{SEPARATORS}]", line)} & set(expect))
        for line in lines
    ]
    return known.index(max(known)) if any(known) else None


def _quoting(text: str, separator: str) -> Literal[0, 3]:
    """Between tabs, a quote is often plain text, as in `a 12" pizza`. It is so if the file makes no sense otherwise."""
    try:
        deque(csv.reader(io.StringIO(text), delimiter=separator, strict=True) if separator == "\t" else (), maxlen=0)
    except csv.Error:
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


def _unfenced(text: str) -> str:
    """Blank out the code fence of a table copied from a chat, keeping the line numbers."""
    text = text.rstrip("\x1a")
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not blank, without their trailing empty cells."""
    # A quote that is never closed would swallow the rest of the file. It shows by swallowing this extra line too.
    lines = text.count("\n") + 1
    reader = csv.reader(
        io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True, quoting=_quoting(text, separator)
    )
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
