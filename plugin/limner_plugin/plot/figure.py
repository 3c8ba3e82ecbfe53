"""The figure: one panel for each dataset, with its legend beneath."""

import math
from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from limner.core import printable
from limner.files.marked import MARK
from limner_plugin.plot.panels import Panel, Rank, Selection

OKABE_ITO = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^v"
DASHES = ((6, 3), (1.5, 2), (6, 2, 1.5, 2), (12, 3))
COLUMNS = 3
DPI = 180


def save_figure(
    panels: list[Panel], selection: Selection, title: str, limits: tuple[float, float] | None, files: list[Path]
) -> None:
    with matplotlib.rc_context(
        {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "svg.hashsalt": "limner"}
    ):
        figure = draw(panels, selection, title, limits)
        for file in files:
            metadata = {"Software": MARK} if file.suffix.lower() == ".png" else {"Creator": MARK, "Date": None}
            figure.savefig(file, dpi=DPI, metadata=metadata)


def draw(panels: list[Panel], selection: Selection, title: str, limits: tuple[float, float] | None) -> Figure:
    columns = min(COLUMNS, len(panels))
    rows = math.ceil(len(panels) / columns)
    legend = 0.1 + 0.36 * max(_legend_entries(panel) for panel in panels)
    figure = Figure(figsize=(max(8, 5 * columns), 0.8 + rows * (3.9 + legend)), layout="constrained")
    figure.suptitle(_shown(title, 70), fontsize=14, fontweight="bold")
    body = figure.add_subfigure(figure.add_gridspec()[0])
    body.suptitle(f"{selection.rule()}. A diamond marks the first peak.", fontsize=8.5, color="#555555")
    grid = body.add_gridspec(2 * rows, columns, height_ratios=[3.2, legend] * rows)
    first = None
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        axes = body.add_subplot(grid[2 * row, column], sharey=first)
        first = first or axes
        entries = _panel(axes, panel, selection)
        axes.set_ylabel("" if column else "Reward")
        below = body.add_subplot(grid[2 * row + 1, column])
        below.set_axis_off()
        lines, texts = zip(*entries, strict=True)
        below.legend(lines, texts, loc="upper left", frameon=False, fontsize=8.5, handlelength=3, borderaxespad=0)
    assert first
    values = [value for panel in panels for curve in panel.curves for value in curve.values]
    values += [value for panel in panels for curve in panel.curves for value in curve.evaluation.values()]
    values += [line.value for panel in panels for line in panel.references]
    low, high = min(0, *values), max(values)
    margin = 0.06 * (high - low) or 0.1
    first.set_ylim(limits or (low - margin * (low < 0), high + margin))
    return figure


def _legend_entries(panel: Panel) -> int:
    return len(panel.references) + sum(1 + bool(curve.evaluation) for curve in panel.curves)


def _panel(axes: Axes, panel: Panel, selection: Selection) -> list[tuple[Line2D, str]]:
    entries = []
    for index, curve in enumerate(panel.curves):
        colour_cycle, at = divmod(index, len(OKABE_ITO))
        colour, marker = OKABE_ITO[at], MARKERS[colour_cycle % len(MARKERS)]
        size = 3 if len(curve.points) <= 100 else 1.5
        depth = 2 + 1 / (index + 1)
        (line,) = axes.plot(curve.steps, curve.values, color=colour, marker=marker, ms=size, lw=1.2, zorder=depth)
        axes.plot(*curve.peak, marker="D", ms=8, color=colour, mec="white", zorder=4)
        figures = f"peak {curve.peak[1]:.3f}, final {curve.values[-1]:.3f}"
        if selection.rank is not Rank.peak:
            name = "smoothed peak" if selection.rank is Rank.smoothed else f"last {selection.window}"
            figures = f"{name} {curve.ranking_value(selection.rank, selection.window):.3f}, {figures}"
        entries.append((line, f"{index + 1}. {_shown(curve.label)}\n{figures}"))
        if curve.evaluation:
            steps, values = zip(*sorted(curve.evaluation.items()), strict=True)
            (line,) = axes.plot(steps, values, color=colour, marker=marker, mfc="white", ms=5, ls=":", lw=1.2, zorder=3)
            entries.append((line, f"{_shown(curve.label, 44)}, evaluation\nfinal {values[-1]:.3f}"))
    for reference, dashes in zip(panel.references, cycle(DASHES)):
        line = axes.axhline(reference.value, color="#777777", dashes=dashes, lw=1.2, zorder=1)
        name = reference.label if reference.model in reference.label else f"{reference.model} {reference.label}"
        version = f" ({_shown(reference.version, 40)})" if reference.version else ""
        entries.append((line, f"{_shown(name)}\n{reference.value:.3f}{version}"))
    axes.set_title(_shown(panel.dataset, 45))
    axes.set_xlabel("Step")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return entries


def _shown(text: str, width: int = 56) -> str:
    """One printable line. A long name loses its middle, since names of runs tend to differ at the end."""
    text = printable(text).strip()
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"
