"""The types and protocols that every other folder uses. It imports nothing else of Limner."""

from limner.core.medium import BrowserOptions, Medium, Page, PageCrashed
from limner.core.observer import Observer, Scored
from limner.core.options import Label, Options, Split
from limner.core.picture import Drawing, Picture
from limner.core.rows import Prompt, Rows
from limner.core.sample import Purpose, Sample, Turn
from limner.core.score import Cause, Polygon, Reading, Rejected, Score, Status
from limner.core.task import Task
from limner.core.term import Attempt, Term
from limner.core.text import printable, text_of
from limner.core.tools import Toolbox, Vector, Verdict

__all__ = [
    "Attempt",
    "BrowserOptions",
    "Cause",
    "Drawing",
    "Label",
    "Medium",
    "Observer",
    "Options",
    "Page",
    "PageCrashed",
    "Picture",
    "Polygon",
    "Prompt",
    "Purpose",
    "Reading",
    "Rejected",
    "Rows",
    "Sample",
    "Score",
    "Scored",
    "Split",
    "Status",
    "Task",
    "Term",
    "Toolbox",
    "Turn",
    "Vector",
    "Verdict",
    "printable",
    "text_of",
]
