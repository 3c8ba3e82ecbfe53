"""`limner plot`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner.runs.log import run_names
from limner.runs.steps import GROUP_SIZE, GROUPS_PER_STEP, Placer
from limner_plugin.cli.common import GroupSizeOption, GroupsPerStepOption
from limner_plugin.plot.logs import from_base, from_run
from limner_plugin.plot.panels import Panel, Rank, Selection
from limner_plugin.plot.table import from_table, save_table

MAX_PANELS = 30
LOGGED = ("samples", "pictures", "settings", "ratings.jsonl")


def command(
    sources: Annotated[list[Path], typer.Argument(metavar="RUN|CSV...", help="Run folders and tables of rewards.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Saved as both .png and .svg.")],
    rank: Annotated[Rank, typer.Option(help="What makes a run one of the top.")] = Selection.rank,
    window: Annotated[int, typer.Option(min=1, help="Steps in a smoothed or final mean.")] = Selection.window,
    top: Annotated[int, typer.Option(min=1, max=28, help="Runs to show for each dataset.")] = Selection.top,
    min_steps: Annotated[int, typer.Option(min=1, help="Shorter runs are dropped.")] = Selection.min_steps,
    dataset: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")] = None,
    base: Annotated[Path | None, typer.Option(metavar="RUN", help="The base model's rollouts, for pass@k.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The least reward that is a pass.")] = None,
    k: Annotated[int, typer.Option("--k", min=1, help="Attempts, for pass@k.")] = 16,
    title: str = "Reward during training",
    ylim: Annotated[tuple[float, float] | None, typer.Option(metavar="LOW HIGH")] = None,
    export: Annotated[Path | None, typer.Option(metavar="CSV", help="Save the rows that were drawn.")] = None,
    group_size: GroupSizeOption = GROUP_SIZE,
    groups_per_step: GroupsPerStepOption = GROUPS_PER_STEP,
) -> None:
    """Draw the top runs of each dataset, with their peaks and the base model's pass@1 and pass@k."""
    from limner_plugin.plot.figure import save_figure

    if (base is None) != (threshold is None):
        raise InputError("--base and --threshold go together: pass@k needs the least reward that counts as a pass")
    if ylim and not -1e15 < ylim[0] < ylim[1] < 1e15:
        raise InputError("--ylim takes the lower limit, then the higher")
    if out.is_dir():
        raise InputError(f"{out} is a folder; --out takes a file name such as curves.png")
    stem = out.with_suffix("") if out.suffix.lower() in (".png", ".svg") else out
    png, svg = (out if out.suffix.lower() == suffix else Path(f"{stem}{suffix}") for suffix in (".png", ".svg"))
    targets = [png, svg, *([export] if export else [])]
    _protect([*sources, *([base] if base else [])], [out, *targets])

    notes: list[str] = []
    found = [panel for path in dict.fromkeys(sources) if not path.is_dir() for panel in from_table(path, notes)]
    for folder, job in run_names(filter(Path.is_dir, sources)).items():
        found += from_run(folder, job, Placer(group_size, groups_per_step), notes)
    if base and threshold is not None:
        found += from_base(base, threshold, k, notes)
    selection = Selection(rank, window, top, min_steps)
    panels = selection.apply(_joined(found, dataset, notes), notes)
    for note in notes:
        print("note:", "".join(c if c.isprintable() else " " for c in note), file=sys.stderr)
    if not panels:
        raise InputError(f"no run has at least {min_steps} steps; lower --min-steps")
    if len(panels) > MAX_PANELS:
        raise InputError(f"{len(panels)} datasets are more than the limit of {MAX_PANELS}; choose some with --dataset")
    try:
        for target in targets:
            target.parent.mkdir(parents=True, exist_ok=True)
        save_figure(panels, selection, title, ylim, png, svg)
        if export:
            save_table(panels, export)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    print(f"Saved {', '.join(map(str, targets))}")


def _protect(sources: list[Path], targets: list[Path]) -> None:
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such file or folder")
        for target in targets:
            # A new file beside a run's log is harmless. One among its samples or over its ratings is not.
            logged = any(target.resolve().is_relative_to((source / part).resolve()) for part in LOGGED)
            if logged or (target.exists() and target.samefile(source)):
                raise InputError(f"{target} is part of the input, which is never written to; name another file")


def _joined(found: list[Panel], wanted: list[str] | None, notes: list[str]) -> list[Panel]:
    """One panel for each dataset. A job that is in several inputs is one run, and the later input wins a step."""
    panels: dict[str, Panel] = {}
    for part in found:
        panel = panels.setdefault(part.dataset, Panel(part.dataset))
        panel.references = list(dict.fromkeys(panel.references + part.references))
        known = {curve.job: curve for curve in panel.curves}
        for curve in part.curves:
            if curve.job in known:
                notes.append(f"{part.dataset}: {curve.job} is in several inputs, which are joined into one run")
                known[curve.job].points |= curve.points
                known[curve.job].versions |= curve.versions
            else:
                panel.curves.append(curve)
    if unknown := [name for name in wanted or () if name not in panels]:
        raise InputError(f"no dataset {unknown[0]!r}; there are {', '.join(map(repr, panels))}")
    return [panel for name, panel in panels.items() if not wanted or name in wanted]
