"""The base of tasks that can be answered in any medium."""

from functools import cache

from pydantic import field_validator

from limner.config.naming import load_class
from limner.core import Label, Medium, Options
from limner.media import medium_named
from limner.media.base import BaseMedium
from limner.media.p5.task import SketchTask


class OwnMedium(Options):
    use: str
    """`file.py:Class` or `module:Class`, a subclass of `limner.BaseMedium`."""


class AnyMediumTask(SketchTask):
    medium: str | OwnMedium = "p5"
    """The medium of labels that name none."""

    any_medium = True

    @field_validator("medium")
    @classmethod
    def _known(cls, medium: str | OwnMedium) -> str | OwnMedium:
        if isinstance(medium, str):
            return medium_named(medium).name
        _own_medium(medium.use)
        return medium

    def medium_for(self, label: Label) -> Medium:
        name = label.get("medium")
        if isinstance(self.medium, OwnMedium):
            own = _own_medium(self.medium.use)
            if not name or name == own.name:
                return own
        medium = medium_named(name or self.medium)
        return super().medium_for(label) if medium.name == "p5" else medium


@cache
def _own_medium(reference: str) -> Medium:
    return load_class(reference, BaseMedium)()
