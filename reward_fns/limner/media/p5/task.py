"""The base of tasks whose completion is a p5.js sketch."""

from typing import ClassVar

from pydantic import Field

from limner.core import Label, Medium, Task
from limner.media.p5.medium import BY_LIBRARIES
from limner.media.p5.options import Libraries


class SketchTask(Task):
    """Takes the sketch from the reply and renders it."""

    floor: float = Field(default=0.05, ge=0, lt=1)
    gated: float = Field(default=0.02, ge=0, lt=1)

    libraries: ClassVar[Libraries] = "v1"
    """`v1` is p5 1.11.3 with p5.brush 1.1.4; `v2` is p5 2.3.2 with p5.brush 2.2.2."""

    def medium_for(self, label: Label) -> Medium:
        return BY_LIBRARIES[self.libraries]
