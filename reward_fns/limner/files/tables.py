"""The one CSV reader: tables as spreadsheets and people save them."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from limner.core.errors import InputError
from limner.files.text import MAX_BYTES, text_lines

SEPARATORS = ",;\t|"
HEAD = 30
"""The header is looked for among this many rows."""


def read_csv(path: Path, expect: Collection[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's first line number and its trimmed cells by lower-case column name.

    The header gives the separator. Titles above the header, blank rows and repeats of the header are skipped, and a
    short row is filled with empty cells. `expect` lists the column names that are known, to make the header certain.
    """
    lines = [line.rstrip("\n") for line in islice(_unfenced(path), HEAD)] or [""]
    start = header_line(lines, expect)
    if start is None:
        filled = [number for number, line in enumerate(lines) if line.strip() and not line.lower().startswith("sep=")]
        start = next((number for number in filled if set(lines[number]) & set(SEPARATORS)), filled[0] if filled else 0)
    try:
        separator = csv.Sniffer().sniff(lines[start], SEPARATORS).delimiter
    except csv.Error:
        separator = "\t" if path.suffix.lower() == ".tsv" else ","
    # A cell may hold a whole sketch or a data URL. The limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    quoting = _quoting(islice(_unfenced(path), start, None), separator)
    rows = _rows(chain(["\n"] * start, islice(_unfenced(path), start, None)), separator, quoting)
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


def _quoting(lines: Iterable[str], separator: str) -> Literal[0, 3]:
    """Between tabs, a quote is often plain text, as in `a 12" pizza`. It is so if the file makes no sense otherwise."""
    try:
        deque(csv.reader(lines, delimiter=separator, strict=True) if separator == "\t" else (), maxlen=0)
    except csv.Error:
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


def _unfenced(path: Path) -> Iterator[str]:
    """The lines, with the code fence of a table that was copied from a chat made blank."""
    has_begun = is_fenced = False
    for line in text_lines(path):
        line = line.rstrip("\x1a")
        if not has_begun and line.strip():
            has_begun, is_fenced = True, bool(re.fullmatch(r"\s*```\w*\n", line))
        yield "\n" if is_fenced and re.fullmatch(r"\s*```\w*\s*", line) else line


def _rows(lines: Iterable[str], separator: str, quoting: Literal[0, 3]) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not blank, without their trailing empty cells."""
    # A quote that is never closed would swallow the rest of the file. It shows by swallowing this extra line too.
    reader = csv.reader(chain(lines, ["\0"]), delimiter=separator, skipinitialspace=True, quoting=quoting)
    number = 1
    for row in reader:
        if row == ["\0"] and number == reader.line_num:
            return
        if row and row[-1].endswith("\0"):
            raise csv.Error(f"line {number}: a double quote is never closed")
        cells = [cell.strip().lstrip("\ufeff") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells
        number = reader.line_num + 1
