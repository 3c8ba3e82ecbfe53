"""Curves and base-model lines as CSV: one row for each run and step."""

import csv
import math
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from limner import InputError
from limner.core.errors import blaming
from limner.files.tables import read_csv
from limner_plugin.plot.panels import Curve, Panel, Reference

COLUMNS = ("dataset", "job", "step", "real_reward", "reward_scope", "label", "version")
OTHER_NAMES = {
    "dataset": ("task",),
    "job": ("run", "run_name"),
    "step": ("global_step", "train/global_step", "_step", "steps", "iteration", "iter"),
    "real_reward": ("reward", "mean_reward", "reward_mean", "rewards", "train/reward", "value"),
}
"""What trainers and experiment trackers call the same columns, in order of preference."""
DEFAULT_DATASET = "reward"
MISSING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}

_FORMULA = re.compile(r"'(?=[=+\-@])")
_NOT_A_MEAN = re.compile(r"[_/](min|max|std|scope|step)$")
_VERSION = re.compile(r"(?<![a-z])v\d+(\.\d+)*")


def from_table(path: Path, notes: list[str], default_job: str | None = None) -> list[Panel]:
    """A table with no job column is one run, named `default_job` or after the file."""
    curves: dict[tuple[str, str], Curve] = {}
    panels: dict[str, Panel] = {}
    spellings: dict[tuple[int, str], str] = {}
    lines_to_note: defaultdict[str, list[int]] = defaultdict(list)
    known = [*COLUMNS, *(name for names in OTHER_NAMES.values() for name in names)]
    columns: dict[str, str] = {}
    for number, cells in read_csv(path, [*known, *(name.replace("_", " ") for name in known)]):
        columns = columns or _columns(path, list(cells), notes)
        row = {name: _unquoted(cells[heading]) for name, heading in columns.items()}
        with blaming(f"{path}, line {number}", ValueError):
            step, value = _step(row["step"]), _reward(row["real_reward"], columns["real_reward"])
            dataset, job = row.get("dataset", DEFAULT_DATASET), row.get("job", default_job or path.stem)
            label, scope = row.get("label", ""), row.get("reward_scope", "")
            if not (dataset and job):
                raise ValueError("dataset and job must not be empty")
        spelled = tuple(spellings.setdefault((at, _folded(name)), name) for at, name in enumerate((dataset, job)))
        if spelled != (dataset, job):
            lines_to_note["spells a name differently and is read with the first spelling"].append(number)
            dataset, job = spelled
        in_scope = _VERSION.search(scope.lower())
        version = row.get("version") or (in_scope[0] if in_scope else "")
        panel = panels.setdefault(dataset, Panel(dataset))
        if value is None:
            lines_to_note["has no reward and is left out"].append(number)
        elif scope.lower().endswith("reference"):
            panel.references.append(Reference(job, label, value, version))
        elif step is None:
            lines_to_note["has no step and is left out"].append(number)
        else:
            if (dataset, job) not in curves:
                panel.curves.append(curves.setdefault((dataset, job), Curve(job, job)))
            curve = curves[dataset, job]
            points = curve.evaluation if scope.lower() == "evaluation" else curve.points
            if step in points:
                lines_to_note["repeats a step and replaces the earlier row"].append(number)
            points[step] = value
            curve.label = label or curve.label
            curve.versions |= {version} - {""}
    for cause, numbers in lines_to_note.items():
        listed = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else "")
        notes.append(f"{path}: {'each of lines' if len(numbers) > 1 else 'line'} {listed} {cause}")
    if not panels:
        raise InputError(f"{path}: no rows; expected the columns step and reward")
    return list(panels.values())


def _columns(path: Path, headings: list[str], notes: list[str]) -> dict[str, str]:
    """For each of COLUMNS that the table has, its heading there."""
    plain = {re.sub(r"[\s-]+", "_", heading): heading for heading in headings}
    columns = {}
    for name in COLUMNS:
        if found := [plain[other] for other in (name, *OTHER_NAMES.get(name, ())) if other in plain]:
            columns[name] = found[0]
    if "real_reward" not in columns:
        rewards = [heading for name, heading in plain.items() if "reward" in name and not _NOT_A_MEAN.search(name)]
        if len(rewards) > 1:
            raise InputError(f"{path}: {', '.join(map(repr, rewards))} could each be the reward; name one `reward`")
        if rewards:
            columns["real_reward"] = rewards[0]
            notes.append(f"{path}: the column {rewards[0]!r} is taken for the reward")
    if absent := [name.removeprefix("real_") for name in ("step", "real_reward") if name not in columns]:
        raise InputError(f"{path}: no column {' or '.join(absent)}; it has {', '.join(headings)}")
    return columns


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


def _reward(cell: str, heading: str) -> float | None:
    if cell.lower() in MISSING:
        return None
    return _number(cell.removesuffix("%"), heading) / (100 if cell.endswith("%") else 1)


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
                (curve.job, step, points[step], scope, curve.label, " and ".join(sorted(curve.versions)))
                for curve in panel.curves
                for scope, points in (("run", curve.points), ("evaluation", curve.evaluation))
                for step in sorted(points)
            ]
            rows += ((line.model, "", line.value, "reference", line.label, line.version) for line in panel.references)
            writer.writerows([_quoted(c) if isinstance(c, str) else c for c in (panel.dataset, *row)] for row in rows)
