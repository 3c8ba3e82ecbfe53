"""The p5 sketches that the heads learn from. A model wrote them and gave them their labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import lazy
from posing import POSES, TONES, posed

from limner.files.text import read_jsonl
from limner.tasks.eye.finder.found import PLAIN, STYLES

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
STARTER = ROOT / "scripts/starter_probe"

LAZY_VARIATIONS = 120
SIMPLE = {
    "reference/graphic": 0.5, "reference/nouveau": 0.7, "painted/graphic-1": 0.7, "painted/graphic-2": 0.6,
    "painted/nouveau-3": 0.8,
}  # fmt: skip
"""The craft of illustrations that are not far from clip art."""
CRUDE = ("box", "comb", "diamond", "ellipse", "googly", "outline", "radians", "scribble", "simple", "sun", "washed")


@dataclass(frozen=True)
class Sketch:
    name: str
    source: str
    """Sketches of one source are held out together."""
    code: str
    craft: float
    style: str
    varied: bool = False
    """Whether to make turned, moved and covered copies of it."""


def _painted(path: Path, flaw: str) -> str:
    return f'const FLAW = "{flaw}";\n{(STARTER / "kit.js").read_text()}{path.read_text()}'


def scenes() -> list[str]:
    """Backgrounds with no eye."""
    return [_painted(path, "scene-only") for path in sorted((STARTER / "painted").glob("*.js"))]


def _illustration(source: str, code: str, name: str = "", varied: bool = True) -> Sketch:
    style = next((style for style in STYLES if style in source), PLAIN)
    return Sketch(name or source, source, code, SIMPLE.get(source, 1.0), style, varied)


def illustrations() -> Iterator[Sketch]:
    folders = {
        "bundled": ROOT / "reward_fns/limner/tasks/eye/audit/good",
        "reference": ROOT / "reward_fns/limner/tasks/eye/presets/references",
    }
    for kind, folder in folders.items():
        for path in sorted(folder.glob("*.js")):
            yield _illustration(f"{kind}/{path.stem}", path.read_text())
    for path in sorted((STARTER / "painted").glob("*.js")):
        yield _illustration(f"painted/{path.stem}", _painted(path, "none"))
    for path in sorted((HERE / "worked").glob("*.js")):
        yield _illustration(f"worked/{path.stem}", (HERE / "worked.js").read_text() + path.read_text())
    for i, path in enumerate(sorted((HERE / "posed").glob("*.js"))):
        for j, pose in enumerate(POSES):
            code, source = posed(path.read_text(), list(TONES)[(i + j) % len(TONES)], pose), f"posed/{path.stem}"
            yield _illustration(source, code, f"{source}-{pose}", varied=j == i % len(POSES))


def clip_art() -> Iterator[Sketch]:
    """Lazy sketches share a source if they share a wallpaper. They all come from one template, though."""
    for name in CRUDE:
        yield Sketch(f"crude/{name}", f"crude/{name}", (STARTER / f"plain/try-{name}.js").read_text(), 0, PLAIN)
    winners = [row for _, row in read_jsonl(HERE / "winners.jsonl")]
    for number, choices in enumerate([lazy.variation(f"train {i}") for i in range(LAZY_VARIATIONS)] + winners):
        craft = 0.1 * len(choices["extras"])
        yield Sketch(f"lazy/{number}", f"lazy/{choices['style']}", lazy.source_of(choices), craft, PLAIN)
