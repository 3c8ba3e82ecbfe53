"""`limner fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from limner import Config
from limner.core.text import counted
from limner.files.images import list_files
from limner.runs.ratings import RATINGS
from limner_plugin.cli.common import ConfigOption, SummaryOption, TrustOption, print_json, progress_bar


def command(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN|DIR|FILE...", help="Rated runs, love/okay/nope folders, or tables of ratings or pairs."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the probe.")] = Path("probe.json"),
    references: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the loved pictures here, for the judge.")
    ] = None,
    config: ConfigOption = None,
    json: SummaryOption = False,
    trust_code: TrustOption = False,
) -> None:
    """Fit the taste probe to your ratings or pairs, and say how far it can be trusted."""
    from limner.scoring.fit import fit_probe

    reward = Config.load(config) if config else None
    fit = fit_probe(sources, out, reward, references, progress_bar("Embedding", json), trust_code)
    validation, copied, pairs = fit.validation, fit.references, fit.held_out
    agreements = {"before": pairs.before, "after": pairs.after, "probe_alone": pairs.probe_alone} if pairs else {}
    if json:
        figures = (asdict(validation) if validation else {}) | {
            name: one and one._asdict() for name, one in agreements.items()
        }
        summary = {"probe": str(out), "counts": fit.probe.counts, "held_out": figures or None}
        print_json(summary | {"warnings": fit.warnings})
        return
    if fit.pairs:
        print(counted(fit.pairs, "pair"))
    if pairs:
        print(f"Agreement with {counted(pairs.pairs, 'held-out pair')}, where chance is 50%:")
    for name, one in zip(
        ("the reward before", "the reward after", "the probe alone"), agreements.values(), strict=False
    ):
        if one:
            print("  {:18}{:5.0%}  (95% interval {:.0%} to {:.0%})".format(name, one.agreement, *one.interval))
    if fit.counts:
        print(f"{counted(fit.counts.total(), 'rating')}: {', '.join(f'{fit.counts[name]} {name}' for name in RATINGS)}")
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
