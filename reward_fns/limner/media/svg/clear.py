"""SVG that keeps its transparency and its proportions, for comparing with a picture."""

import re
from dataclasses import dataclass
from typing import ClassVar

from PIL import Image

from limner.core import Page, Picture
from limner.media.svg.medium import SIZE, Svg, SvgOptions, decoded

Size = tuple[int, int]


def fitted(size: Size) -> Size:
    """The size at which a drawing of these proportions is rendered."""
    width, height = (max(1, round(SIZE * (length / max(size)))) for length in size)
    return width, height


def centred(size: Size) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of a drawing in the square picture."""
    left, top = ((SIZE - length) // 2 for length in size)
    return left, top, left + size[0], top + size[1]


@dataclass(frozen=True)
class Cutout:
    """A picture's `details`."""

    image: Image.Image
    """RGBA, in the drawing's own proportions."""
    ground: str = "white"
    """The colour behind it in the picture."""

    def in_square(self) -> Image.Image:
        square = Image.new("RGB", (SIZE, SIZE), self.ground)
        square.paste(self.image, centred(self.image.size), self.image)
        return square


@dataclass(frozen=True)
class ClearSvg(Svg):
    """Its pictures come with a `Cutout`, and with no account of their paint."""

    allow_text: bool = True

    on_white: ClassVar[bool] = False

    @property
    def _writing_rule(self) -> str:
        return "Put words in text elements with the font-family sans-serif, serif or monospace"

    async def draw(self, page: Page, source: str, options: SvgOptions) -> Picture:
        cleaned, drawn, facts = await self._run("drawClearSvg", page, source, options)
        image = decoded(drawn["runs"])
        image.putalpha(decoded(drawn["opacity"]).getchannel(0))
        cutout = Cutout(image.crop(centred(cleaned.size)))
        return Picture(cutout.in_square(), "svg", cleaned.repairs, facts=facts, details=cutout)

    def reframed(self, source: str, size: Size) -> str:
        """A cleaned source whose canvas is cropped or widened about its middle, to the proportions of `size`."""
        from lxml import etree

        cleaned, wanted = self._cleaned(source), fitted(size)
        if cleaned.size == wanted:
            return source
        root = etree.fromstring(cleaned.editable)
        left, top, *sides = cleaned.view_box
        units = [side / pixels for side, pixels in zip(sides, cleaned.size, strict=True)]
        is_stretched = "none" in root.get("preserveAspectRatio", "")
        scales = units if is_stretched else [min(units)] * 2
        width, height = (scale * pixels for scale, pixels in zip(scales, wanted, strict=True))
        box = left + (sides[0] - width) / 2, top + (sides[1] - height) / 2, width, height
        root.set("viewBox", " ".join(f"{number:.6g}" for number in box))
        root.set("width", str(wanted[0]))
        root.set("height", str(wanted[1]))
        if style := root.get("style"):
            root.set("style", re.sub(r"(?i)(?<![\w-])(?:width|height)\s*:[^;]*;?", "", style))
        return etree.tostring(root, encoding="unicode") + "\n"

    def without_backdrop(self, source: str) -> str:
        """A cleaned source without its first shape, or without the background of its root if it has one."""
        from lxml import etree

        root = etree.fromstring(source)
        style, backgrounds = re.subn(r"(?i)background[\w-]*\s*:[^;]*;?", "", root.get("style", ""))
        drawn = (each for each in root.iter() if _is_drawn(each.tag, [parent.tag for parent in each.iterancestors()]))
        if backgrounds:
            root.set("style", style)
        elif (first := next(drawn, None)) is not None and (parent := first.getparent()) is not None:
            parent.remove(first)
        return etree.tostring(root, encoding="unicode") + "\n"


def _is_drawn(tag: str, ancestors: list[str]) -> bool:
    """Whether the element could be a backdrop, and is not merely there to be referred to."""
    return tag.endswith(("}rect", "}path", "}polygon")) and all(each.endswith(("}g", "}svg")) for each in ancestors)
