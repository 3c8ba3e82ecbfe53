"""Rewards for pictures painted with code. The names listed here are the library's public interface."""

from limner.config import Config
from limner.core import Attempt, Picture, Prompt, Reading, Rejected, Sample, Score, Task, Term
from limner.errors import InputError, LimnerError, OutageError, SetupError
from limner.pipeline import Pipeline
from limner.runs.log import read_run
from limner.scorer import Scorer
from limner.tasks._sketch import SketchTask

__all__ = [
    "Attempt",
    "Config",
    "InputError",
    "LimnerError",
    "OutageError",
    "Picture",
    "Pipeline",
    "Prompt",
    "Reading",
    "Rejected",
    "Sample",
    "Score",
    "Scorer",
    "SetupError",
    "SketchTask",
    "Task",
    "Term",
    "read_run",
]
