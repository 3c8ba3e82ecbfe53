"""Options of the commands that look at runs and rewards."""

from typing import Annotated

import typer

GroupSizeOption = Annotated[int, typer.Option(min=1, help="Samples for each prompt, if the host gave no steps.")]
GroupsPerStepOption = Annotated[int, typer.Option(min=1, help="Prompts in each step, if the host gave no steps.")]
SummaryOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
