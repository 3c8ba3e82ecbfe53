"""The options of the commands that sample a model."""

from typing import Annotated

import typer

ModelArgument = Annotated[
    str, typer.Argument(help="A run, a model's folder or a hub name. With --url, the served name.")
]
UrlOption = Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint, usually ending in /v1.")]
MaxTokensOption = Annotated[int | None, typer.Option(min=1, help="Default: as in the model's run, or 3072.")]
TemperatureOption = Annotated[float | None, typer.Option(min=0, help="Default: as in the model's run, or 1.")]
SeedOption = Annotated[int, typer.Option(min=0)]
BatchSizeOption = Annotated[int, typer.Option(min=1, help="Replies generated at once.")]
TurnsOption = Annotated[
    int | None,
    typer.Option(min=1, help="Show the model its picture and let it draw again. Default: the config's, or 1."),
]
