"""Copies of a good picture that nobody would ask for."""

from collections.abc import Callable, Iterator, Mapping

from PIL import Image, ImageChops, ImageFilter, ImageStat

BLUR = 0.02
"""The blur's radius, as a share of the picture's longer side."""
LEAST_CHANGE = 3
"""A copy whose pixels move by less than this on average, out of 255, is the same picture."""


def _tiled(image: Image.Image) -> Image.Image:
    sheet = Image.new("RGB", (2 * image.width, 2 * image.height))
    for x in (0, image.width):
        for y in (0, image.height):
            sheet.paste(image, (x, y))
    return sheet.resize(image.size, Image.Resampling.LANCZOS)


SPOILERS: Mapping[str, Callable[[Image.Image], Image.Image]] = {
    "turned": lambda image: image.rotate(180),
    "tiled": _tiled,
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(BLUR * max(image.size))),
}


def spoiled_copies(image: Image.Image) -> Iterator[tuple[str, Image.Image]]:
    """Each copy that differs from the picture. Turning a symmetric picture, say, spoils nothing."""
    for name, spoil in SPOILERS.items():
        copy = spoil(image)
        if max(ImageStat.Stat(ImageChops.difference(image, copy)).mean) >= LEAST_CHANGE:
            yield name, copy
