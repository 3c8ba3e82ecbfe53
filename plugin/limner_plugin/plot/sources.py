"""Panels from any mix of run folders and tables."""

from collections.abc import Sequence
from pathlib import Path

from limner import InputError
from limner.runs.log import run_names
from limner.runs.run import Run
from limner_plugin.plot.logs import Base, from_base, from_run
from limner_plugin.plot.panels import Panel
from limner_plugin.plot.table import from_table


def read_panels(
    sources: Sequence[Path],
    notes: list[str],
    *,
    datasets: Sequence[str] = (),
    base: Base | None = None,
    group_size: int | None = None,
    groups_per_step: int | None = None,
) -> list[Panel]:
    """One panel for each dataset, or for those named. `notes` gets a line for all that is left out or joined."""
    found = []
    for path, name in run_names(path for path in sources if not path.is_dir()).items():
        found += from_table(path, notes, name.removesuffix(path.suffix))
    for folder, name in run_names(filter(Path.is_dir, sources)).items():
        found += from_run(Run.read(folder, name, group_size, groups_per_step), notes)
    if base:
        found += from_base(base, notes)
    panels = _joined(found, notes)
    if unknown := [name for name in datasets if name not in panels]:
        raise InputError(f"no dataset {unknown[0]!r}; there are {', '.join(map(repr, panels))}")
    for curve in (curve for panel in panels.values() for curve in panel.curves if not curve.points):
        curve.points, curve.evaluation = curve.evaluation, {}  # A run with only evaluations is ranked by them.
    return [panel for name, panel in panels.items() if not datasets or name in datasets]


def _joined(found: list[Panel], notes: list[str]) -> dict[str, Panel]:
    """A job that is in several inputs is one run. Where they share a step, the later input counts."""
    panels: dict[str, Panel] = {}
    for part in found:
        panel = panels.setdefault(part.dataset, Panel(part.dataset))
        panel.references = list(dict.fromkeys(panel.references + part.references))
        known = {curve.job: curve for curve in panel.curves}
        for curve in part.curves:
            if curve.job in known:
                notes.append(f"{part.dataset}: {curve.job} is in several inputs, which are joined into one run")
                known[curve.job].points |= curve.points
                known[curve.job].evaluation |= curve.evaluation
                known[curve.job].versions |= curve.versions
            else:
                panel.curves.append(curve)
    return panels
