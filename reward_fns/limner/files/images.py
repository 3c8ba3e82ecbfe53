"""Reading pictures as people save them."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from limner.core.errors import InputError

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
MAX_PIXELS = 64_000_000

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def read_image(source: Path | bytes, size: int | None = None) -> Image.Image:
    """An upright RGB image with white behind any transparency, scaled down to `size` on its longer side."""
    where = str(source) if isinstance(source, Path) else "the image"
    if isinstance(source, Path) and not source.is_file():
        raise InputError(f"{where}: no such file")
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I;16"):
                image = image.point(lambda value: value / 257).convert("L")
            image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(f"{where}: larger than the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{where}: not a readable picture ({', '.join(FORMATS)})") from None
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if size:
        image.thumbnail((size, size))
    return image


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
