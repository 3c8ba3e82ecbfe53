"""`limner audit --pairs`."""

import tempfile
from pathlib import Path

import typer

from limner import Config, InputError, Pipeline
from limner.core.errors import blaming
from limner.core.text import counted
from limner.files.atomic import write_atomically
from limner.scoring.pairs.agreement import PairAudit, audit_pairs
from limner_plugin.cli.common import print_json, print_table, progress_bar
from limner_plugin.report.disagreements import figures_of, footnote, page_of_disagreements


def run(source: Path, config: Config, out: Path | None, as_json: bool) -> None:
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out}: the name must end in .html")
    with Pipeline(config) as pipeline, audit_pairs(pipeline, source, progress_bar("Scoring", as_json)) as audit:
        out = out or Path(tempfile.mkdtemp(prefix="limner-audit-"), "disagreements.html")
        (_print_json if as_json else _print)(audit, out)
        with blaming(f"cannot write {out}", OSError):
            write_atomically(out, page_of_disagreements(audit, source.name))
    if audit.unscored:
        raise typer.Exit(1)


def _print_json(audit: PairAudit, page: Path) -> None:
    lost = [
        {"where": pair.where, "caption": pair.caption, "chosen": chosen.score.reward, "rejected": rejected.score.reward}
        for pair, chosen, rejected in audit.disagreements()
    ]
    cosine = audit.cosine
    print_json(
        audit.reward._asdict()
        | {
            "pairs": len(audit.judged),
            "cosine": cosine and cosine._asdict(),
            "terms": {name: one._asdict() for name, one in audit.terms.items()},
            "rejections": audit.rejections,
            "undecided": len(audit.undecided),
            "unscored": len(audit.unscored),
            "disagreements": lost,
            "page": str(page),
        }
    )


def _print(audit: PairAudit, page: Path) -> None:
    print(f"The reward agrees with {audit.reward.agreement:.0%} of {counted(len(audit.judged), 'pair')}.\n")
    rows = [
        [name, f"{one.agreement:.0%}", "{:.0%} to {:.0%}".format(*one.interval), str(one.ties)]
        for name, one in figures_of(audit).items()
    ]
    print_table(["ordered by", "agrees", "95% interval", "ties"], rows)
    print(f"\n{footnote(audit)}")
    if rejections := audit.rejections:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in rejections.most_common())
        print(f"The reward rejects {counted(rejections.total(), 'answer')}: {reasons}. Such an answer loses its pair.")
    for rows_left_out, why in (audit.undecided, "with no preference"), (audit.unscored, "that could not be scored"):
        if rows_left_out:
            print(f"Left out {counted(len(rows_left_out), 'row')} {why}, from {rows_left_out[0]}.")
    print(f"{counted(len(audit.disagreements()), 'disagreement')}, with pictures: {page}")
