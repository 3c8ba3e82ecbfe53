"""`limner fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from limner import Config
from limner.files.images import list_files
from limner.runs.ratings import RATINGS
from limner_plugin.cli.common import ConfigOption, SummaryOption, print_json, progress_bar


def command(
    sources: Annotated[
        list[Path], typer.Argument(metavar="RUN|DIR|CSV...", help="Rated runs, love/okay/nope folders, or tables.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the probe.")] = Path("probe.json"),
    references: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the loved pictures here, for the judge.")
    ] = None,
    config: ConfigOption = None,
    json: SummaryOption = False,
) -> None:
    """Fit the taste probe to your ratings, and say how far it can be trusted."""
    from limner.scoring.fit import fit_probe

    fit = fit_probe(sources, out, Config.load(config) if config else None, references, progress_bar("Embedding", json))
    validation, copied = fit.validation, fit.references
    if json:
        figures = asdict(validation) if validation else None
        print_json({"probe": str(out), "counts": fit.probe.counts, "held_out": figures, "warnings": fit.warnings})
        return
    print(f"{fit.counts.total()} ratings: {', '.join(f'{fit.counts[name]} {name}' for name in RATINGS)}")
    if validation:
        low, high = validation.interval
        print(f"Held out, as {validation.groups} distinct pictures with near-duplicates in one fold:")
        print(
            f"  pair accuracy     {validation.pair_accuracy:5.2f}  (90% interval {low:.2f} to {high:.2f}; chance 0.50)"
        )
        print(f"  rank correlation  {validation.rank_correlation:5.2f}  (chance 0.00)")
    for warning in fit.warnings:
        print(f"warning: {warning}")
    print(f"Saved {out}. To train with it, set {fit.config_key} to its path.")
    if references and copied:
        others = len(list_files(references)) - len(copied)
        print(
            f"Copied {len(copied)} loved pictures to {references}" + (f", beside {others} others." if others else ".")
        )
    elif references:
        print(f"warning: no picture is rated love, so none was copied to {references}.")
