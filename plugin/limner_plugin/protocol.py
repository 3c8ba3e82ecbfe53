"""What the reward server and its client say to each other."""

from typing import Literal

from pydantic import BaseModel

from limner import InputError, LimnerError, OutageError, Sample, Score, SetupError
from limner.core import Options
from limner_plugin.monitored import Overview

ERRORS: dict[str, type[LimnerError]] = {"input": InputError, "setup": SetupError, "outage": OutageError}
"""The exception for each `kind` of failure that trying again will not cure."""


class Question(Options):
    version: Literal[1] = 1
    samples: list[Sample]
    group: list[Score] = []
    """For `Scorer.vary`. The answer ends with these scores, as they are paid."""
    pictures: bool = False
    end_step: bool = False


class Answer(BaseModel):
    version: Literal[1] = 1
    scores: list[Score]
    overview: Overview


class Failure(BaseModel):
    error: str
    kind: str | None = None
