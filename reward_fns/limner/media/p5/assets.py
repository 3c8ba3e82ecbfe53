"""The scripts that run in the browser."""

import base64
import json
import re
from functools import cache
from pathlib import Path

from limner.core.errors import SetupError
from limner.media.p5.options import Libraries, P5Options

JS = Path(__file__).with_name("js")
VENDOR = Path(__file__).with_name("vendor")

POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; form-action 'none'"
BLANK_PAGE = (
    f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}"><body>'
)


def _vendored(name: str) -> bytes:
    try:
        return (VENDOR / name).read_bytes()
    except FileNotFoundError:
        raise SetupError(f"{VENDOR / name} is missing: run `make setup`, or install Limner again") from None


def _ascii(script: str) -> str:
    """The same program with escapes. V8 then keeps it at one byte a character, and it is copied for every sketch."""
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], script)


def _joined(*folders: str) -> str:
    """The folders' files in one private scope. `channel.js` comes first and `main.js` last; the rest only declare."""
    paths = [path for folder in folders for path in (JS / folder).glob("*.js")]
    paths.sort(key=lambda path: (path.name != "channel.js", path.name == "main.js", path))
    return '(() => {"use strict";\n' + "\n".join(path.read_text("utf-8") for path in paths) + "\n})();"


@cache
def page_script() -> str:
    """Defines `window.limner` in a blank page."""
    return "\n;".join([_vendored("acorn.js").decode(), _vendored("astring.js").decode(), _joined("page")])


@cache
def library_assets(libraries: Libraries, fast: bool) -> dict[str, object]:
    """The argument of `limner.load` for one pair of libraries."""
    suffix = "" if libraries == "v1" else "-2"
    scripts = [_ascii(_vendored(f"{name}{suffix}.js").decode()) for name in ("p5", "p5.brush")]
    wasm = base64.b64encode(_vendored("paint.wasm")).decode() if fast else None
    return {"runtime": _joined("frame", "fast"), libraries: scripts, "wasm": wasm}


def standalone_page(code: str, libraries: Libraries = "v1", seed: int = 0, png: bytes | None = None) -> str:
    """A self-contained HTML page that repaints a sketch, with the same repairs and in the same sandboxed frame.

    It shows `png` until the sketch has been painted.
    """
    limits = P5Options()
    job = {"code": code, "libraries": libraries, "seed": seed, "steps": limits.steps, "frames": limits.frames}
    data = {"script": page_script(), "assets": library_assets(libraries, False), "job": job | {"show": True}}
    text = json.dumps(data).replace("<", "\\u003c")
    stored = (
        f'<img id="stored" alt="The picture" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        if png
        else ""
    )
    page = BLANK_PAGE.replace(POLICY, f"{POLICY}; img-src data:") if png else BLANK_PAGE
    return (
        f"{page}<title>Limner sketch</title><style>iframe {{border: 0}} #stored {{position: absolute}}</style>{stored}"
        f'<script type="application/json" id="data">{text}</script>'
        f"<script>{(JS / 'standalone.js').read_text('utf-8')}</script>"
    )
