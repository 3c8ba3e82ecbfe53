"""The files that a plot is saved in."""

import logging
from collections.abc import Sequence
from pathlib import Path

from limner import InputError
from limner.files.marked import may_replace
from limner_plugin.plot.figure import save_figure
from limner_plugin.plot.panels import Panel, Selection
from limner_plugin.plot.table import save_table

logger = logging.getLogger("limner")

MAX_PANELS = 30
LOG_PARTS = ("samples", "pictures", "settings", "ratings.jsonl")


class Output:
    """A PNG and an SVG, both named after `out`, and with `export` a table of what they show."""

    def __init__(self, out: Path, export: Path | None = None) -> None:
        if out.is_dir():
            raise InputError(f"{out} is a folder; --out takes a file name such as curves.png")
        stem = out.with_suffix("") if out.suffix.lower() in (".png", ".svg") else out
        both = [out if out.suffix.lower() == end else Path(f"{stem}{end}") for end in (".png", ".svg")]
        self._figures = [file for file in both if file == out or may_replace(file)]
        if not self._figures:
            raise InputError(f"{both[0]} and {both[1]} exist, and Limner did not make them; choose another --out")
        for file in set(both) - set(self._figures):
            logger.warning("%s is kept as it is, since Limner did not make it", file)
        self._named, self._export = [out, *both], export
        self.files = [*self._figures, *([export] if export else [])]

    def check_apart_from(self, sources: Sequence[Path]) -> None:
        """Raise InputError if a source is missing, or saving would change one."""
        for source in sources:
            if not source.exists():
                raise InputError(f"{source}: no such file or folder")
            for target in *self._named, *self.files:
                # A new file beside a run's log is harmless. One among its samples or over its ratings is not.
                in_log = any(target.resolve().is_relative_to((source / part).resolve()) for part in LOG_PARTS)
                if in_log or (target.exists() and target.samefile(source)):
                    raise InputError(f"{target} is part of the input, which is never written to; name another file")

    def save(self, panels: list[Panel], selection: Selection, title: str, limits: tuple[float, float] | None) -> None:
        if not panels:
            raise InputError(f"no run has at least {selection.min_steps} steps; lower --min-steps")
        if len(panels) > MAX_PANELS:
            raise InputError(f"{len(panels)} datasets are over the limit of {MAX_PANELS}; choose some with --dataset")
        try:
            for file in self.files:
                file.parent.mkdir(parents=True, exist_ok=True)
            save_figure(panels, selection, title, limits, self._figures)
            if self._export:
                save_table(panels, self._export)
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
