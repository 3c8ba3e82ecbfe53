"""Other people's captions, drawings and votes, read from your own clones of their repositories.

Each kind of caption is split in two by a hash of its text. The reward's design was chosen on the tuning half.
"""

import csv
import glob
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scenes import Pair

csv.field_size_limit(1 << 24)


def captioned(clones: Path, split: str, count: int) -> dict[str, dict[str, str]]:
    """For each kind, up to `count` captions, each with the SVG that was drawn for it."""
    kinds = {"described": _described, "Kaggle-style": _kaggle_style, "icons": icons}
    found = {}
    for kind, read in kinds.items():
        drawings = {" ".join(caption.split()): source for caption, source in read(clones)}
        hashes = {caption: zlib.crc32(caption.encode()) for caption in drawings}
        own = sorted((caption for caption in drawings if hashes[caption] % 2 == (split == "tuning")), key=hashes.get)
        found[kind] = {caption: drawings[caption] for caption in own[:count]}
    return found


def votes(clones: Path) -> Iterator[Pair]:
    """One person's votes on models' SVGs. It reads the odd prompts but the hard ones, which are too long."""
    clone = clones / "pelican-arena"
    prompts = [max(row.values(), key=len) for row in _rows(clone / "prompts.csv")]
    for row in _rows(clone / "comparisons.csv"):
        folder = clone / "batch_outputs" / row["folder_path"]
        number = int(folder.name[:3])
        if number % 2 and "_hard_" not in folder.name and row["winner"] in ("a", "b"):
            names = [glob.escape(row[f"model_{side}"].replace("/", "_")) for side in ("ab", "ba")[row["winner"] == "b"]]
            files = [next(folder.glob(f"*{name}*.svg"), None) for name in names]
            if all(files):
                yield Pair("votes", prompts[number - 1], *(file.read_text("utf-8") for file in files))


def twins(file: Path) -> Iterator[Pair]:
    """From JSON lines with `caption`, `right` and `wrong`."""
    for row in map(json.loads, file.read_text("utf-8").splitlines()):
        yield Pair("twins", row["caption"], row["right"], row["wrong"])


def _described(clones: Path) -> Iterator[tuple[str, str]]:
    """Captions that a vision model wrote for icons, drawn again by OmniSVG. An SVG that repeats is its fallback."""
    folder = clones / "DL-Spring-2026-SVG-Generation-from-Text-Prompts/final_results"
    drawn = {row["id"]: row["svg"] for row in _rows(folder / "submission_replace_th_0.99.csv") if row["id"] < "8"}
    uses = Counter(drawn.values())
    for row in _rows(clones / "SVG-Generation/test.csv"):
        if uses[drawn.get(row["id"])] == 1:
            yield row["prompt"], drawn[row["id"]]


def _kaggle_style(clones: Path) -> Iterator[tuple[str, str]]:
    for row in map(json.loads, (clones / "Qwen_SVG/data/svg_results.jsonl").read_text("utf-8").splitlines()):
        if drawings := re.findall(r"<svg\s.*?</svg>", row["svg_content"], re.S):
            yield row["description"], drawings[-1]


def icons(clones: Path) -> Iterator[tuple[str, str]]:
    for level in "easy", "hard":
        for row in json.loads(
            (clones / f"SVGenius/src/tasks/generation/text_svg/{level}_svg_captions.json").read_bytes()
        ):
            yield row["question"][0], row["answer"]


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as opened:
        return list(csv.DictReader(opened))
