"""Paths and helpers that many tests use."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def sketches(kind):
    """The sample sketches of one kind: eyes, weak, cheats, faulty or washes."""
    parent = ROOT / ("tests" if kind in ("faulty", "washes") else "plugin/limner_plugin/examples")
    return sorted((parent / "sketches" / kind).glob("*.js"))


def sketch(name):
    """The code of a sample sketch, such as `eyes/anime-a`."""
    kind, stem = name.split("/")
    return next(path for path in sketches(kind) if path.stem == stem).read_text()


def limner(*arguments, **options):
    """Run the command line in a process of its own."""
    command = [sys.executable, "-m", "limner_plugin.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
