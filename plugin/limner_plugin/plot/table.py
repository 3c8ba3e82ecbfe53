"""Curves and base-model lines as CSV: one row for each run and step."""

import csv
import math
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from limner import InputError
from limner.files.tables import read_csv
from limner_plugin.plot.panels import Curve, Panel, Reference

COLUMNS = ("dataset", "job", "step", "real_reward", "reward_scope", "label", "version")
NEEDED = COLUMNS[:4]
MISSING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}

_FORMULA = re.compile(r"'(?=[=+\-@])")
_VERSION = re.compile(r"(?<![a-z])v\d+(\.\d+)*")


def from_table(path: Path, notes: list[str]) -> list[Panel]:
    curves: dict[tuple[str, str], Curve] = {}
    panels: dict[str, Panel] = {}
    spellings: dict[tuple[int, str], str] = {}
    oddities: defaultdict[str, list[int]] = defaultdict(list)
    for number, cells in read_csv(path, [*COLUMNS, *(name.replace("_", " ") for name in COLUMNS)]):
        row = {re.sub(r"[\s-]+", "_", name): _unquoted(cell) for name, cell in cells.items()}
        if absent := [name for name in NEEDED if name not in row]:
            raise InputError(f"{path}: no column {', '.join(absent)}; it has {', '.join(row)}")
        try:
            step, value = _step(row["step"]), _reward(row["real_reward"])
            dataset, job, label, scope = row["dataset"], row["job"], row.get("label", ""), row.get("reward_scope", "")
            if not (dataset and job):
                raise ValueError("dataset and job must not be empty")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        spelled = tuple(spellings.setdefault((at, _folded(name)), name) for at, name in enumerate((dataset, job)))
        if spelled != (dataset, job):
            oddities["spells a name differently and is read with the first spelling"].append(number)
            dataset, job = spelled
        in_scope = _VERSION.search(scope.lower())
        version = row.get("version") or (in_scope[0] if in_scope else "")
        panel = panels.setdefault(dataset, Panel(dataset))
        if value is None:
            oddities["has no reward and is left out"].append(number)
        elif scope.lower().endswith("reference"):
            panel.references.append(Reference(job, label, value, version))
        elif step is None:
            oddities["has no step and is left out"].append(number)
        else:
            if (dataset, job) not in curves:
                panel.curves.append(curves.setdefault((dataset, job), Curve(job, job)))
            curve = curves[dataset, job]
            if step in curve.points:
                oddities["repeats a step and replaces the earlier row"].append(number)
            curve.points[step] = value
            curve.label = label or curve.label
            curve.versions |= {version} - {""}
    for cause, numbers in oddities.items():
        listed = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else "")
        notes.append(f"{path}: {'each of lines' if len(numbers) > 1 else 'line'} {listed} {cause}")
    if not panels:
        raise InputError(f"{path}: no rows; expected the columns {', '.join(NEEDED)}")
    return list(panels.values())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _step(cell: str) -> int | None:
    if cell.lower() in MISSING:
        return None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]000", cell):
        raise ValueError(f"the step {cell!r} is ambiguous; write it with digits only")
    if re.fullmatch(r"[1-9]\d{0,2}([,.'\s]\d{3})+", cell):
        return int(re.sub(r"\D", "", cell))
    value = _number(cell, "step")
    if not value.is_integer():
        raise ValueError(f"the step {cell!r} is not a whole number")
    return int(value)


def _reward(cell: str) -> float | None:
    if cell.lower() in MISSING:
        return None
    return _number(cell.removesuffix("%"), "real_reward") / (100 if cell.endswith("%") else 1)


def _number(cell: str, column: str) -> float:
    """A comma is a decimal comma: no reward runs to thousands."""
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e15:
        raise ValueError(f"the {column} {cell!r} is not a number")
    return value


def _unquoted(cell: str) -> str:
    return cell[1:] if _FORMULA.match(cell) else cell


def _quoted(text: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{text}" if _FORMULA.match(f"'{text.lstrip()}") else text


def save_table(panels: list[Panel], path: Path) -> None:
    """In the layout that `from_table` reads."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for panel in panels:
            rows: list[tuple[object, ...]] = [
                (curve.job, step, curve.points[step], "run", curve.label, " and ".join(sorted(curve.versions)))
                for curve in panel.curves
                for step in curve.steps
            ]
            rows += ((line.model, "", line.value, "reference", line.label, line.version) for line in panel.references)
            writer.writerows([_quoted(c) if isinstance(c, str) else c for c in (panel.dataset, *row)] for row in rows)
