"""The picture to copy: a scene, an image file or an SVG file."""

import asyncio
import hashlib
import re
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor
from platformdirs import user_cache_path

from limner.browser.spare import spare_browser
from limner.core import BrowserOptions, Label, Medium, Picture, Rejected
from limner.core.errors import InputError
from limner.core.once import Once, cached_property
from limner.core.scorer import wait
from limner.files.atomic import write_atomically
from limner.files.images import on_ground, read_image, read_rgba
from limner.files.text import read_text
from limner.media.svg.clear import ClearSvg, Cutout, Size, fitted
from limner.media.svg.medium import SIZE
from limner.tasks._pictures import UnusablePicture, is_svg, locate

from .scenes import scene

Source = int | Path | bytes
"""A scene's number, a file, or a data URL's bytes."""
Render = Callable[[Medium, str], Awaitable[Picture]]

GROUNDS = ("white", "black", "grey", "magenta", "lime")
"""Transparent art is shown on the first of these that it does not use."""
LIKE_THE_GROUND = 64
"""Art vanishes on a ground if no channel differs from it by this much."""
MAY_VANISH = 0.01
"""The share of the art that may."""

_SCENE = re.compile(r"scene:([0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class Reference:
    image: Image.Image
    """RGBA, and no larger than a rendered drawing."""
    size: Size
    """Of a rendered drawing with the same proportions."""
    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)
    """For work on it that a group's samples all ask for at once."""

    @cached_property
    def is_transparent(self) -> bool:
        """Editors leave stray pixels that are nearly opaque, and those do not count."""
        return bool(np.mean(np.asarray(self.image.getchannel("A")) < 240) > 0.001)

    @cached_property
    def ground(self) -> str:
        if not self.is_transparent:
            return "white"
        pixels = np.asarray(self.image, np.int16)
        art = pixels[pixels[..., 3] > pixels[..., 3].max() // 2][:, :3]
        art = art[:: 1 + len(art) // 10_000]
        distances = {ground: np.abs(art - ImageColor.getrgb(ground)).max(axis=1) for ground in GROUNDS}
        return min(GROUNDS, key=lambda ground: max(np.mean(distances[ground] < LIKE_THE_GROUND), MAY_VANISH))

    @cached_property
    def picture(self) -> Picture:
        """For a copy in SVG, which must tell the art from what is transparent."""
        return Picture(on_ground(self.image, self.ground))

    @cached_property
    def painting(self) -> Picture:
        """For a medium that paints the ground too, where white is the most natural."""
        return Picture(read_image(Picture(self.image).png)) if self.is_transparent else self.picture

    @cached_property
    def square(self) -> Picture:
        """As an exact copy in SVG is rendered."""
        return Picture(Cutout(self.image.resize(self.size), self.ground).in_square())


def cached_file(picture: Picture) -> Path:
    """The picture as a PNG in the user's cache folder."""
    path = user_cache_path("limner") / "references" / f"{hashlib.sha256(picture.png).hexdigest()[:32]}.png"
    if not path.exists():
        write_atomically(path, picture.png)
    return path


def reference_source(label: Label, folder: Path | None) -> Source:
    reference = label.get("reference")
    try:
        return int(number[1]) if (number := _SCENE.fullmatch(str(reference))) else locate(reference, folder)
    except ValueError as error:
        raise ValueError(f"reference: {error}") from None


def svg_source(source: Path | bytes) -> str:
    """The drawing in an SVG file, without what editors leave in one. Raises `Rejected`."""
    medium = ClearSvg()
    text = read_text(source, 16 << 20) if isinstance(source, Path) else source.decode(errors="replace")
    return medium.clean_source(medium.extract(text)).strip()


async def load(source: Source, render: Render) -> Reference:
    """A group's samples get one and the same object, so it is decoded and measured once."""
    slot = _slot(source)
    if slot.reference is None:
        slot.reference = await slot.loading(None, lambda: _read(source, render))
    return slot.reference


def load_now(source: Source, options: BrowserOptions) -> Reference:
    """The same for code that has no scorer. Only an SVG file starts a browser."""
    slot = _slot(source)
    if slot.reference is None and not is_svg(source):
        slot.reference = _decoded(source)
    return slot.reference or wait(load(source, spare_browser(options).render))


@dataclass
class _Slot:
    reference: Reference | None = None
    loading: Once = field(default_factory=Once)


def _slot(source: Source) -> _Slot:
    return _slots(source, source.stat().st_mtime_ns if isinstance(source, Path) else 0)


@lru_cache(maxsize=64)
def _slots(_source: Source, _modified: int) -> _Slot:
    return _Slot()


async def _read(source: Source, render: Render) -> Reference:
    if isinstance(source, int) or not is_svg(source):
        return await asyncio.to_thread(_decoded, source)
    try:
        cutout = (await render(ClearSvg(), await asyncio.to_thread(svg_source, source))).details
    except Rejected as rejection:  # The reply is not at fault.
        raise UnusablePicture(source, str(rejection)) from None
    except InputError as error:
        raise _damaged(source, error) from None
    assert isinstance(cutout, Cutout)
    return _checked(cutout.image, source)


def _decoded(source: Source) -> Reference:
    if isinstance(source, int):
        return Reference(scene(source).convert("RGBA"), (SIZE, SIZE))
    try:
        image = read_rgba(source)
    except InputError as error:
        raise _damaged(source, error) from None
    return _checked(image, source)


def _damaged(source: Path | bytes, error: InputError) -> UnusablePicture:
    """A reader's message begins with the file."""
    return UnusablePicture(source, str(error).rpartition(": ")[2])


def _checked(image: Image.Image, source: Path | bytes) -> Reference:
    size = fitted(image.size)
    image = image.resize(size, Image.Resampling.HAMMING) if max(image.size) > SIZE else image
    if image.getchannel("A").getbbox() is None:
        raise UnusablePicture(source, "nothing shows in it")
    return Reference(image, size)
