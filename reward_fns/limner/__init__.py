"""Rewards for pictures painted with code. The names listed here are the library's public interface."""

from limner.config import Config
from limner.core import Attempt, Page, Picture, Prompt, Reading, Rejected, Rows, Sample, Score, Task, Term
from limner.core.errors import InputError, LimnerError, OutageError, SetupError
from limner.core.scorer import Scorer
from limner.media.base import BaseMedium
from limner.media.p5.task import SketchTask
from limner.pipeline.episode import Episode
from limner.pipeline.pipeline import Pipeline
from limner.runs.log import read_run

__all__ = [
    "Attempt",
    "BaseMedium",
    "Config",
    "Episode",
    "InputError",
    "LimnerError",
    "OutageError",
    "Page",
    "Picture",
    "Pipeline",
    "Prompt",
    "Reading",
    "Rejected",
    "Rows",
    "Sample",
    "Score",
    "Scorer",
    "SetupError",
    "SketchTask",
    "Task",
    "Term",
    "read_run",
]
