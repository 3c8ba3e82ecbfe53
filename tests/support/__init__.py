"""Paths and helpers that many tests use."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EYE_ANSWERS = ROOT / "reward_fns/limner/tasks/eye/audit"


def sketches(kind):
    """The sample sketches of one kind: eyes, weak, cheats, faulty or washes."""
    parent = {"faulty": ROOT / "tests/sketches", "washes": ROOT / "benchmarks/sketches"}.get(kind, EYE_ANSWERS)
    return sorted((parent / kind.replace("eyes", "good")).glob("*.js"))


def sketch(name):
    """The code of a sample sketch, such as `eyes/anime-a`."""
    kind, stem = name.split("/")
    return next(path for path in sketches(kind) if path.stem == stem).read_text()


def limner(*arguments, **options):
    """Run the command line in a process of its own."""
    command = [sys.executable, "-m", "limner_plugin.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
