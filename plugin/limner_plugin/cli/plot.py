"""`limner plot`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner.core import printable
from limner_plugin.cli.common import GroupSizeOption, GroupsPerStepOption
from limner_plugin.plot.logs import Base
from limner_plugin.plot.panels import Rank, Selection


def command(
    sources: Annotated[list[Path], typer.Argument(metavar="RUN|CSV...", help="Run folders and tables of rewards.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Saved as both .png and .svg.")],
    rank: Annotated[Rank, typer.Option(help="What makes a run one of the top.")] = Selection.rank,
    window: Annotated[int, typer.Option(min=1, help="Steps in a smoothed or final mean.")] = Selection.window,
    top: Annotated[int, typer.Option(min=1, max=28, help="Runs to show for each dataset.")] = Selection.top,
    min_steps: Annotated[int, typer.Option(min=1, help="Shorter runs are dropped.")] = Selection.min_steps,
    dataset: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")] = None,
    base: Annotated[Path | None, typer.Option(metavar="RUN", help="The base model's rollouts, for pass@k.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The least reward that is a pass.")] = None,
    k: Annotated[int, typer.Option("--k", min=1, help="Attempts, for pass@k.")] = 16,
    title: str = "Reward during training",
    ylim: Annotated[tuple[float, float] | None, typer.Option(metavar="LOW HIGH")] = None,
    export: Annotated[Path | None, typer.Option(metavar="CSV", help="Save the rows that were drawn.")] = None,
    group_size: GroupSizeOption = None,
    groups_per_step: GroupsPerStepOption = None,
) -> None:
    """Draw the top runs of each dataset, with their peaks and the base model's pass@1 and pass@k.

    A CSV file needs a step and a reward, as in a trainer's export. --export
    writes all the columns:

    dataset,job,step,real_reward,reward_scope,label,version
    eye,grpo-4b,0,0.11,batch,GRPO 4B,v2
    eye,Qwen3.5-4B,,0.42,reference,pass@16,v2

    `dataset` is the panel and `job` the run. A `reward_scope` of `evaluation`
    gives the dotted line. One that ends in `reference` gives a base model's grey
    line.
    """
    from limner_plugin.plot.output import Output
    from limner_plugin.plot.sources import read_panels

    if (base is None) != (threshold is None):
        raise InputError("--base and --threshold go together: pass@k needs the least reward that counts as a pass")
    if ylim and not -1e15 < ylim[0] < ylim[1] < 1e15:
        raise InputError("--ylim takes the lower limit, then the higher")
    output = Output(out, export)
    output.check_apart_from([*sources, *([base] if base else [])])

    notes: list[str] = []
    found = read_panels(
        sources,
        notes,
        datasets=dataset or (),
        base=Base(base, threshold, k) if base and threshold is not None else None,
        group_size=group_size,
        groups_per_step=groups_per_step,
    )
    selection = Selection(rank, window, top, min_steps)
    panels = selection.apply(found, notes)
    for note in notes:
        print("note:", printable(note), file=sys.stderr)
    output.save(panels, selection, title, ylim)
    print(f"Saved {', '.join(map(str, output.files))}")
