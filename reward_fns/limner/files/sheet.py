"""A contact sheet of scored pictures."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from limner.core import Score

SIDE, GAP, LINE = 168, 8, 17

Row = tuple[str, Sequence[tuple[Score, str]]]
"""A heading, and each score with its caption."""


def save_sheet(rows: Sequence[Row], path: Path) -> None:
    height = 3 * LINE + SIDE + 2 * GAP
    sheet = Image.new(
        "RGB", (max(len(cells) for _, cells in rows) * (SIDE + GAP) + GAP, len(rows) * height + GAP), "white"
    )
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for row, (heading, cells) in enumerate(rows):
        top = GAP + row * height + LINE
        draw.text((GAP, top - LINE), heading, "black", font)
        for column, (score, caption) in enumerate(cells):
            left = GAP + column * (SIDE + GAP)
            draw.rectangle((left - 1, top - 1, left + SIDE, top + SIDE), "#f2f2f2", "#cccccc")
            if score.png:
                sheet.paste(
                    Image.open(io.BytesIO(score.png)).resize((SIDE, SIDE), Image.Resampling.LANCZOS), (left, top)
                )
            else:
                draw.text((left + SIDE / 2, top + SIDE / 2), "no picture", "#666666", font, anchor="mm")
            draw.text((left, top + SIDE + 2), textwrap.fill(caption, 26, max_lines=2), "#444444", font)
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)
