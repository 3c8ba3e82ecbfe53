"""People's emoji and icons, installed from npm on first use, and scenes composed from them.

Twemoji (CC BY 4.0), OpenMoji (CC BY-SA 4.0), Firefox OS Emoji (CC BY 4.0), Game Icons (CC BY 3.0) and Tabler (MIT).
"""

import colorsys
import fcntl
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from PIL import ImageColor

from drawings import TONES, svg

VERSIONS = {"twemoji": "1.2.5", "openmoji": "1.2.29", "fxemoji": "1.2.2", "game-icons": "1.2.4", "tabler": "1.2.46"}
FOLDER = Path(sys.prefix, "artists")

SKY_AND_LAWN = '<rect width="100" height="100" fill="#bfe3f7"/><rect y="76" width="100" height="24" fill="#7cbb5c"/>'
CLUTTER = {
    "sky and lawn": SKY_AND_LAWN
    + '<circle cx="90" cy="9" r="6" fill="#fbd34a"/>'
    + '<path d="M4 13a4 4 0 0 1 4-5a5 5 0 0 1 10 0a4 4 0 0 1 2 5z" fill="#fff"/>',
    "gradient": '<linearGradient id="sky" x2="0" y2="1"><stop stop-color="#fde3c0"/>'
    '<stop offset="1" stop-color="#c9b6ea"/>'
    '</linearGradient><rect width="100" height="100" fill="url(#sky)"/>',
    "frame": '<rect x="3" y="3" width="94" height="94" fill="none" stroke="#6b4a22" stroke-width="3"/>',
    "hatching": f'<path d="{"".join(f"M{x} 0l100 100" for x in range(-100, 100, 5))}"'
    ' stroke="#999" stroke-width=".5"/>',
    "dots": "".join(
        f'<circle cx="{x}" cy="{y}" r="1.1" fill="#9ab"/>' for x in range(4, 100, 7) for y in range(4, 100, 7)
    ),
}


@cache
def icon_set(artist):
    FOLDER.mkdir(exist_ok=True)
    file = FOLDER / f"node_modules/@iconify-json/{artist}/icons.json"
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not file.exists():
            package = f"@iconify-json/{artist}@{VERSIONS[artist]}"
            subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", FOLDER, package], check=True)
    return json.loads(file.read_text())


def find(artist, name):
    """The artist's name for a subject, or None if they did not draw it."""
    spellings = (name.replace(" ", "-"), name.replace(" ", ""), f"{name}-face", f"{name}face", f"{name}-head")
    return next((spelling for spelling in spellings if spelling in icon_set(artist)["icons"]), None)


def file_of(artist, name):
    """The icon as its artist ships it."""
    body, width, height = _icon(artist, name)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">{body}</svg>'


def placed(artist, name, x=50, y=50, size=76, colour=None):
    """Shapes for a canvas of 100 units, centred on (x, y)."""
    body, width, height = _icon(artist, name)
    scale = size / max(width, height)
    body = _recoloured(body, colour) if colour else body
    return f'<g transform="translate({x - scale * width / 2} {y - scale * height / 2}) scale({scale})">{body}</g>'


def drawing(artist, name, behind=""):
    return svg(behind + placed(artist, name))


def _icon(artist, name):
    icons = icon_set(artist)
    icon = icons["icons"][find(artist, name)]
    return icon["body"], *(icon.get(side, icons.get(side, 16)) for side in ("width", "height"))


def _recoloured(body, colour):
    """Every colour but the darkest and the lightest takes the hue, and keeps some of its lightness."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in ImageColor.getrgb(TONES[colour][0])))

    def changed(found):
        own = colorsys.rgb_to_hls(*(part / 255 for part in ImageColor.getrgb(found[0])))[1]
        parts = colorsys.hls_to_rgb(hue, lightness + 0.3 * (own - 0.55), saturation)
        return found[0] if not 0.17 < own < 0.96 else "#" + "".join(f"{round(255 * part):02x}" for part in parts)

    return re.sub(r'(?<=")#(?:[0-9a-fA-F]{3}){1,2}(?=")', changed, body).replace("currentColor", TONES[colour][0])
