"""Reading pictures as people save them."""

import base64
import binascii
import io
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from limner.core.errors import InputError

SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jfif", ".jpe", ".webp", ".avif"),
    *(".gif", ".bmp", ".tif", ".tiff", ".ico", ".ppm", ".pgm", ".pbm"),
)
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "ICO", "PPM")
MAX_PIXELS = 64_000_000

_NEARLY_WHITE = 215
"""The least value of every channel."""


def read_image(source: Path | bytes, size: int | None = None) -> Image.Image:
    """An upright RGB image with a ground behind any transparency, scaled down to `size` on its longer side."""
    image = read_rgba(source)
    image = on_ground(image, _ground_for(image))
    if size:
        image.thumbnail((size, size))
    return image


def on_ground(image: Image.Image, colour: str) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")


def read_rgba(source: Path | bytes) -> Image.Image:
    """An upright image with its transparency."""
    where = str(source) if isinstance(source, Path) else "the image"
    if isinstance(source, Path) and not source.is_file():
        raise InputError(f"{where}: no such file")
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(stored)
            return (_in_8_bits(image) if image.mode.startswith(("I", "F")) else image).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(f"{where}: larger than the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{where}: not a readable picture ({', '.join(FORMATS)})") from None


def image_source(value: object, base: Path) -> Path | bytes:
    """From a path that starts at `base`, bytes, a data URL, base64, an Arrow dict or an image. Raises ValueError."""
    if isinstance(value, Mapping):
        for key in ("bytes", "path", "image", "image_url", "url"):
            if value.get(key):
                return image_source(value[key], base)
        raise ValueError("an image has neither bytes nor a path")
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Image.Image):
        return png_bytes(value)
    if not isinstance(value, str | Path):
        raise ValueError(f"an image must be a path, bytes, a data URL or {{bytes, path}}, not {type(value).__name__}")
    text = str(value).strip()
    if re.match("https?://", text, re.IGNORECASE):
        raise ValueError(f"image {text[:200]} is on the web: download it and give its path")
    if text[:5].lower() == "data:":
        head, _, body = text.partition(",")
        return _base64(body) if head.lower().endswith(";base64") else unquote_to_bytes(body)
    # How PNG, JPEG, GIF and WebP files begin in base64.
    if re.fullmatch(r"(iVBORw0KGgo|/9j/|R0lGOD|UklGR)[\w+/=\s-]{24,}", text):
        return _base64(text)
    path = base / Path(unquote(text[7:]) if text.startswith("file://") else text).expanduser()
    return path if "\\" not in text or path.exists() else base / text.replace("\\", "/")


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    (image.convert("RGB") if image.mode in ("CMYK", "YCbCr") else image).save(buffer, "PNG", exif=image.getexif())
    return buffer.getvalue()


def _base64(text: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(unquote(text) + "==")
    except (binascii.Error, ValueError):
        raise ValueError("an image's base64 text is damaged") from None


def _in_8_bits(grey: Image.Image) -> Image.Image:
    """Pillow would clip deeper values. Only 16 bits state their range, so others get the least that holds them."""
    values = np.nan_to_num(np.asarray(grey, np.float32))
    usual = [65535] if grey.mode.startswith("I;16") else [1, 255, 65535]
    top = next((each for each in usual if values.max() <= each), values.max())
    return Image.fromarray((values / top * 255).clip(0, 255).round().astype(np.uint8))


def _ground_for(image: Image.Image) -> str:
    """White, unless most of the art and most of its outline would vanish on that."""
    if image.getchannel("A").getextrema()[0] == 255:
        return "white"
    small = ImageOps.contain(image, (512, 512), Image.Resampling.NEAREST) if min(image.size) > 512 else image
    alpha = np.asarray(small.getchannel("A"))
    art = alpha > alpha.max() // 2
    outline = art & (np.asarray(small.getchannel("A").filter(ImageFilter.MinFilter(3))) <= alpha.max() // 2)
    light = np.asarray(small)[..., :3].min(axis=2) > _NEARLY_WHITE
    return "black" if outline.any() and min(light[art].mean(), light[outline].mean()) > 0.5 else "white"


def list_files(folder: Path, suffixes: tuple[str, ...] | None = SUFFIXES) -> list[Path]:
    """The pictures under a folder, or with None all its files: relative to it, in name order, and none hidden."""
    found = (
        path for path in folder.rglob("*") if (suffixes is None or path.suffix.lower() in suffixes) and path.is_file()
    )
    names = sorted(path.relative_to(folder) for path in found)
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if suffixes and not names:
        raise InputError(f"{folder}: expected a folder of {', '.join(suffixes)} files")
    return names


def thumbnail(png: Path, side: int) -> bytes:
    """A small JPEG of a picture that a run has stored."""
    with Image.open(png, formats=["PNG"]) as stored:
        image = stored.convert("RGB")
    image.thumbnail((side, side), reducing_gap=1)
    image.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()
