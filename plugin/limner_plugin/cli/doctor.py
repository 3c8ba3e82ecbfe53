"""`limner doctor`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from limner import Config, InputError
from limner.scoring.doctor import check_machine
from limner_plugin.cli.common import ConfigOption
from limner_plugin.hosts.registry import HOST_NAMES
from limner_plugin.training.checks import DEFAULT_RECIPE, Outcome, check_host
from limner_plugin.training.recipe import common_settings, parse_setting


def command(
    config: ConfigOption = None,
    host: Annotated[
        str | None, typer.Option(help=f"Check a launch on this trainer instead: {', '.join(HOST_NAMES)}.")
    ] = None,
    recipe: Annotated[str | None, typer.Option(help=f"With --host. Default: {DEFAULT_RECIPE}.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="With --host: change the recipe.")
    ] = None,
    run: Annotated[Path | None, typer.Option(help="With --host: the run folder, for its disk.")] = None,
    url: Annotated[str | None, typer.Option(help="With --host: your reward server. Default: $LIMNER_URL.")] = None,
) -> None:
    """Check the browser, the libraries, the embedder and the judge, with a real render; or a launch on a host."""
    if host:
        settings = [*common_settings(config=config), *map(parse_setting, changes or ())]
        outcomes = check_host(host, recipe or DEFAULT_RECIPE, settings, run, url or os.environ.get("LIMNER_URL"))
    elif recipe or changes or run or url:
        raise InputError("--recipe, --set, --run and --url describe a launch, so they need --host")
    else:
        findings = check_machine(Config.load(config))
        outcomes = (Outcome(each.name, "ok" if each.passed else "FAIL", each.detail) for each in findings)
    passed = True
    for outcome in outcomes:
        print(outcome, flush=True)
        passed &= outcome.status != "FAIL"
    if not passed:
        raise typer.Exit(1)
