"""What a user requires of every drawing: exact checks on what an SVG paints, and plain sentences for a judge."""

import json
from collections.abc import Iterator
from typing import Any

from PIL import ImageColor
from pydantic import Field, ValidationError, field_validator, model_validator

from limner.core import Label, Options
from limner.core.errors import describe
from limner.media.svg.paint import Paint


class Requirements(Options):
    """Written as these options, as a sentence, or as a list of both."""

    gradients: bool | None = None
    """False forbids them, and true requires one."""
    palette: tuple[str, ...] | None = Field(default=None, min_length=1)
    max_colours: int | None = Field(default=None, ge=1)
    stroke_width: float | None = Field(default=None, gt=0)
    """Of every stroke, in the units of the `viewBox`."""
    max_bytes: int | None = Field(default=None, ge=1)
    view_box: tuple[float, float, float, float] | None = None
    sentences: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_any_form(cls, written: Any) -> Any:
        if isinstance(written, str) and written.lstrip().startswith(("{", "[")):  # A table's cell.
            written = json.loads(written)
        if not isinstance(written, str | list | tuple):
            return {} if written is None else written
        items = [written] if isinstance(written, str) else written
        if not all(isinstance(item, str | dict) for item in items):
            raise ValueError("expected sentences, and checks such as {gradients: false}")
        checks = {key: value for item in items if isinstance(item, dict) for key, value in item.items()}
        sentences = [item.strip() for item in items if isinstance(item, str) and item.strip()]
        return checks | {"sentences": [*sentences, *checks.get("sentences", ())]}

    @field_validator("palette")
    @classmethod
    def _as_codes(cls, palette: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return palette and tuple("#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(colour)) for colour in palette)

    @field_validator("view_box", mode="before")
    @classmethod
    def _as_numbers(cls, box: object) -> object:
        return box.replace(",", " ").split() if isinstance(box, str) else box

    def with_those_of(self, label: Label) -> "Requirements":
        """A row's checks replace the task's, and its sentences add to them. Raises ValueError."""
        if not label.get("requirements"):
            return self
        try:
            own = Requirements.model_validate(label["requirements"])
        except ValidationError as error:
            raise ValueError(f"requirements: {describe(error)}") from None
        sentences = tuple(dict.fromkeys(self.sentences + own.sentences))
        return self.model_copy(update=own.model_dump(exclude_none=True) | {"sentences": sentences})

    def checks(self) -> dict[str, str]:
        """Each exact check in words, by its option's name."""
        words = {
            "gradients": "use a gradient" if self.gradients else "use no gradients",
            "palette": f"use only the colours {', '.join(self.palette or ())}",
            "max_colours": f"use at most {self.max_colours} colour{'s' * (self.max_colours != 1)}",
            "stroke_width": f"give every stroke a width of {self.stroke_width or 0:g}",
            "max_bytes": f"keep the SVG within {self.max_bytes} bytes",
            "view_box": f'use viewBox="{box_text(self.view_box or ())}"',
        }
        return {name: text for name, text in words.items() if getattr(self, name) is not None}

    def broken(self, paint: Paint) -> Iterator[tuple[str, str]]:
        """The name of each exact check that the drawing fails, and what it has instead."""
        if self.gradients not in (None, paint.has_gradients):
            yield "gradients", "it has one" if paint.has_gradients else "it has none"
        if self.palette and (others := sorted(paint.colours - set(self.palette))):
            yield "palette", f"it has {', '.join(others[:4])}"
        if self.max_colours and len(paint.colours) > self.max_colours:
            yield "max_colours", f"it has {len(paint.colours)}"
        if self.stroke_width and (off := [w for w in paint.stroke_widths if abs(w / self.stroke_width - 1) > 0.02]):
            yield "stroke_width", f"one is {off[0]:.3g}"
        if self.max_bytes and paint.size > self.max_bytes:
            yield "max_bytes", f"it has {paint.size}"
        if self.view_box and self.view_box != paint.view_box:
            yield "view_box", f"it has {box_text(paint.view_box)}"


def box_text(box: tuple[float, ...]) -> str:
    return " ".join(f"{number:g}" for number in box)
