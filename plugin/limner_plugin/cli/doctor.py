"""`limner doctor`."""

import typer

from limner import Config
from limner.scoring.doctor import check_machine
from limner_plugin.cli.common import ConfigOption


def command(config: ConfigOption = None) -> None:
    """Check the browser, the libraries, the embedder and the judge, with a real render."""
    passed = True
    for finding in check_machine(Config.load(config)):
        print(f"{'ok' if finding.passed else 'FAIL':<5} {finding.name:<13} {finding.detail}", flush=True)
        passed &= finding.passed
    if not passed:
        raise typer.Exit(1)
