"""The result of drawing a sample."""

import asyncio
import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from PIL import Image

from limner.core.errors import describe
from limner.core.once import cached_property
from limner.core.score import Rejected, Score


@dataclass(frozen=True, eq=False)
class Picture:
    """An RGB image, and how it came to be."""

    image: Image.Image
    engine: str | None = None
    repairs: tuple[str, ...] = ()
    error: str | None = None
    """Set when the sketch died part-way: the image is what it drew until then."""
    facts: Mapping[str, float] = field(default_factory=dict)
    """What the medium measured while it drew, for terms to read."""
    details: object = None
    """What else the medium found out, in a type of its own. A run log does not store it."""

    @property
    def size(self) -> tuple[int, int] | None:
        """Width and height, unless the picture was stored and its file is gone."""
        return self.image.size

    @cached_property
    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.image.save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()

    async def encoded(self) -> bytes:
        """`png`, made off the event loop."""
        return self.png if "png" in vars(self) else await asyncio.to_thread(lambda: self.png)

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as a PNG, so a process that only passes it on and logs it never touches its pixels."""
        return _StoredPicture, (self.png, self.engine, self.repairs, self.error, self.facts, self.details)


class _StoredPicture(Picture):
    """A picture that is decoded only if a term looks at its pixels. New weights and a new probe do not."""

    _file: Path | bytes

    def __init__(
        self,
        file: Path | bytes,
        engine: str | None,
        repairs: tuple[str, ...],
        error: str | None,
        facts: Mapping[str, float],
        details: object = None,
    ) -> None:
        vars(self).update(_file=file, engine=engine, repairs=repairs, error=error, facts=facts, details=details)
        if isinstance(file, bytes):
            vars(self)["png"] = file

    @cached_property
    def png(self) -> bytes:
        return self._file.read_bytes() if isinstance(self._file, Path) else self._file

    @cached_property
    def image(self) -> Image.Image:
        with self._open() as stored:
            return stored.convert("RGB")

    @cached_property
    def size(self) -> tuple[int, int] | None:
        with suppress(OSError), self._open() as stored:
            return stored.size
        return None

    def _open(self) -> Image.Image:
        return Image.open(self._file if isinstance(self._file, Path) else io.BytesIO(self._file))


@dataclass(frozen=True)
class Drawing:
    """All that drawing a sample found out. Every score made from it keeps these facts."""

    picture: Picture | None = None
    """None for a text task, and if drawing failed."""
    failure: Exception | None = None
    """`Rejected` if the completion was at fault. Any other exception is our fault."""
    task: str | None = None
    medium: str | None = None
    truncated: bool = False
    seconds: float = 0

    @classmethod
    def stored(cls, score: Score, png: Path | bytes | None, task: str | None = None) -> Self:
        """The drawing that an earlier score was made from."""
        error = (score.error or "an error") if score.partial else None
        picture = _StoredPicture(png, score.engine, tuple(score.repairs), error, score.facts) if png else None
        return cls(picture, task=task, medium=score.medium, truncated=score.truncated)

    def score(self, **verdict: Any) -> Score:
        """A score with these fields and the drawing's facts."""
        facts: dict[str, Any] = {"cause": None, "medium": self.medium, "truncated": self.truncated}
        if picture := self.picture:
            facts |= {"repairs": picture.repairs, "engine": picture.engine, "facts": picture.facts}
            facts |= {"partial": bool(picture.error), "error": picture.error}
        return Score(**facts | verdict)

    def failed(self, error: Exception) -> Score:
        """The score when drawing or measuring raised: rejected for `Rejected`, and otherwise unscored."""
        if isinstance(error, Rejected):
            return self.score(status="rejected", reward=0.0, reason=str(error), cause=error.cause)
        reason = ": ".join([*getattr(error, "__notes__", []), describe(error)])
        return self.score(status="unscored", reward=None, reason=reason)
