"""`limner report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner.core.errors import blaming
from limner.files.atomic import write_atomically
from limner.runs.log import run_names
from limner.runs.run import Run
from limner_plugin.report.page import Reported, page_of


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="The others are compared with the first.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
) -> None:
    """Write one page that shows or compares runs, with intervals and pictures. It opens offline."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out}: the name must end in .html")
    parts = [Reported(Run.read(folder, name)) for folder, name in run_names(runs).items()]
    for part in parts:
        if not part.results.rows:
            raise InputError(f"{part.run.folder} has no samples yet")
    with blaming(f"cannot write {out}", OSError):
        write_atomically(out, page_of(parts))
    if len({part.rewards for part in parts}) > 1:
        print("warning: these runs were scored with different rewards", file=sys.stderr)
    print(f"Wrote {out}")
