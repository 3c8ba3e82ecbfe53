"""Images in any of the forms that datasets hold, checked and stored as plain RGB files."""

import hashlib
import io
import warnings
from pathlib import Path

from PIL import ExifTags, Image

from limner.files.images import FORMATS, MAX_PIXELS, image_source, png_bytes, read_image
from limner.tasks._pictures import is_svg

MAX_BYTES = 64 << 20
MAX_ASPECT = 200
"""Qwen's image processors raise an error for a longer, thinner picture."""


class ImageStore:
    """Keeps each image once in `folder`, upright and without transparency, so that every host sees the same pixels."""

    def __init__(self, folder: Path, max_side: int | None = None) -> None:
        self.folder = folder
        self._max_side = max_side
        self._stored: dict[tuple[Path | str, bool], Path] = {}

    def add(self, value: object, base: Path, as_answer: bool = False) -> Path:
        """Store a path (relative to `base`), bytes, data URL, Arrow dict or PIL image. Raises ValueError.

        An answer is for the reward and not for the policy, so it keeps its transparency, and may be an SVG.
        """
        source = image_source(value, base)
        key = (source if isinstance(source, Path) else hashlib.sha256(source).hexdigest()), as_answer
        if key not in self._stored:
            name = f"image {source}" if isinstance(source, Path) else "an image"
            if as_answer and is_svg(source):
                data, suffix = _read(source), ".svg"
            else:
                data, suffix = self._as_file(_read(source), name, as_answer)
                _check_shape(data, name)
            path = self.folder / (hashlib.sha256(data).hexdigest()[:32] + suffix)
            if not (path.exists() and path.stat().st_size == len(data)):
                self.folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            self._stored[key] = path
        return self._stored[key]

    def _as_file(self, data: bytes, name: str, as_answer: bool) -> tuple[bytes, str]:
        """The file to store and its suffix. An upright RGB file that is small enough stays as it is."""
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
        except Image.DecompressionBombError:
            raise ValueError(f"{name} has more than {MAX_PIXELS:,} pixels") from None
        except (OSError, SyntaxError, ValueError):
            raise ValueError(f"{name} is damaged, or is not one of {', '.join(FORMATS)}") from None
        if as_answer and image.has_transparency_data:
            return data, f".{image.format}".lower()
        side = self._max_side or max(image.size)
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        plain = image.mode == "RGB" and not image.has_transparency_data and getattr(image, "n_frames", 1) == 1
        if plain and upright and max(image.size) <= side and image.format in ("PNG", "JPEG"):
            return data, ".png" if image.format == "PNG" else ".jpg"
        flat = read_image(data)
        flat.thumbnail((side, side), Image.Resampling.LANCZOS)
        return png_bytes(flat), ".png"


def _check_shape(data: bytes, name: str) -> None:
    with Image.open(io.BytesIO(data)) as image:
        if max(image.size) > MAX_ASPECT * min(image.size):
            raise ValueError(
                f"{name} is {image.width} x {image.height} pixels, and a model's processor refuses an aspect ratio "
                f"over {MAX_ASPECT} to 1; crop or pad it"
            )


def _read(source: Path | bytes) -> bytes:
    try:
        if isinstance(source, Path) and not source.is_file():
            raise ValueError(f"image {source} does not exist")
        if (source.stat().st_size if isinstance(source, Path) else len(source)) > MAX_BYTES:
            raise ValueError(f"an image is larger than the limit of {MAX_BYTES:,} bytes")
        return source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise ValueError(f"image {str(source)[:200]}: {error.strerror}") from None
