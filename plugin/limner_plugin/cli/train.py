"""`limner train`: from a recipe to a running trainer."""

import os
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner_plugin.cli.common import ExamplesOption, TrustOption
from limner_plugin.hosts.registry import HOST_NAMES, host_named
from limner_plugin.training import launch
from limner_plugin.training.plan import make_plan
from limner_plugin.training.recipe import common_settings, host_flags, load_recipe, parse_setting, recipe_names
from limner_plugin.training.smoke import smoke as smoke_test
from limner_plugin.training.smoke import smoke_plans


def command(
    recipe: Annotated[str | None, typer.Argument(help="A recipe's name or file. Leave it out to list them.")] = None,
    flags: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- FLAGS]", help="The host's own flags, which win over the recipe's."),
    ] = None,
    host: Annotated[str | None, typer.Option(help=f"The trainer: {', '.join(HOST_NAMES)}.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Steps in all, or in each stage.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Continue the run in this folder.")] = None,
    run: Annotated[Path | None, typer.Option(help="The run folder. Default: a new one under runs/.")] = None,
    data: Annotated[
        list[str] | None, typer.Option(metavar="TASK|FILE", help="Train on this, in place of the recipe's tasks.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(help="A reward preset or config file, in place of the recipe's.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Attach to this reward server. Default: $LIMNER_URL.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change any setting of the recipe.")
    ] = None,
    skip_check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Launch even if this check of the machine would fail.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the host's command and stop.")] = False,
    smoke: Annotated[
        bool, typer.Option("--smoke", help="Try four steps at full length, a resume and the export, and time them.")
    ] = False,
    examples: ExamplesOption = None,
    warm_start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First learn these rows, from `limner export --format sft`.")
    ] = None,
    warm_start_only: Annotated[
        bool, typer.Option("--warm-start-only", help="Stop after the warm start. It needs TRL, and not the host.")
    ] = False,
    new_reward: Annotated[
        bool, typer.Option("--new-reward", help="With --resume: go on even if the stored reward cannot be computed.")
    ] = False,
    trust_code: TrustOption = False,
) -> None:
    """Prepare the data, check the reward, start its server and launch the trainer."""
    if recipe is None:
        _list_recipes()
        return
    if host is None:
        raise InputError(f"choose a trainer with --host: {', '.join(HOST_NAMES)}")
    settings = [*common_settings(steps, config, data, examples, warm_start), *map(parse_setting, changes or ())]
    settings += host_flags(host_named(host), flags or ())
    url = url or os.environ.get("LIMNER_URL") or None
    if smoke and (resume or dry_run):
        raise InputError("--smoke is a run of its own, so it takes neither --resume nor --dry-run")
    if smoke and not warm_start_only:
        print(smoke_test(recipe, host, settings, run, url, skip_check or ()))
        return
    if smoke:
        _, plan = smoke_plans(recipe, host, settings, run)
    else:
        plan = make_plan(recipe, host, settings, run, resume, url, trust_code)
    if dry_run:
        launch.dry_run(plan)
    elif warm_start_only:
        launch.warm_start_only(plan)
    else:
        launch.train(plan, skip_check or (), new_reward)


def _list_recipes() -> None:
    for name in recipe_names():
        recipe = load_recipe(name)
        print(f"{name}: {recipe.description}")
        for host, options in recipe.sections().items():
            print(f"  --host {host:<8}  {options.hardware}")
