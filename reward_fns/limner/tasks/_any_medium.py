"""The base of tasks that can be answered in any medium."""

from pydantic import field_validator

from limner.core import Label, Medium
from limner.media import medium_named
from limner.media.p5.task import SketchTask


class AnyMediumTask(SketchTask):
    medium: str = "p5"
    """The medium of labels that name none."""

    any_medium = True

    @field_validator("medium")
    @classmethod
    def _known(cls, name: str) -> str:
        return medium_named(name).name

    def medium_for(self, label: Label) -> Medium:
        medium = medium_named(label.get("medium") or self.medium)
        return super().medium_for(label) if medium.name == "p5" else medium
