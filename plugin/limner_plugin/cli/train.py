"""`limner train`: from a recipe to a running trainer."""

import os
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner_plugin.data.export import HOSTS, host_named
from limner_plugin.training import launch
from limner_plugin.training.plan import make_plan
from limner_plugin.training.recipe import host_flags, load_recipe, parse_setting, recipe_names


def command(
    recipe: Annotated[str | None, typer.Argument(help="A recipe's name or file. Leave it out to list them.")] = None,
    flags: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- FLAGS]", help="The host's own flags, which win over the recipe's."),
    ] = None,
    host: Annotated[str | None, typer.Option(help="openrlhf, slime or trl.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Steps in all, or in each stage.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Continue the run in this folder.")] = None,
    run: Annotated[Path | None, typer.Option(help="The run folder. Default: a new one under runs/.")] = None,
    config: Annotated[
        str | None, typer.Option(help="A reward preset or config file, in place of the recipe's.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Attach to this reward server. Default: $LIMNER_URL.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change any setting of the recipe.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the host's command and stop.")] = False,
) -> None:
    """Prepare the data, check the reward, start its server and launch the trainer."""
    if recipe is None:
        _list_recipes()
        return
    if host is None:
        raise InputError(f"choose a trainer with --host: {', '.join(HOSTS)}")
    settings = [parse_setting(text) for text in changes or ()]
    if config and Path(config).is_file():
        config = str(Path(config).resolve())
    for key, value in {"steps": steps, "config": config}.items():
        if value is not None:
            settings = [(key, value), (f"stages.*.{key}", value), *settings]
    settings += host_flags(host_named(host), flags or ())
    plan = make_plan(recipe, host_named(host), settings, run, resume, url or os.environ.get("LIMNER_URL") or None)
    (launch.dry_run if dry_run else launch.train)(plan)


def _list_recipes() -> None:
    for name in recipe_names():
        recipe = load_recipe(name)
        print(f"{name}: {recipe.description}")
        for host in HOSTS:
            if options := getattr(recipe, host):
                print(f"  --host {host:<8}  {options.hardware}")
