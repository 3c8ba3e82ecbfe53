"""A stage's steps so far: from the files of a host that applies the rules itself, or else from the run log."""

import json
from pathlib import Path
from typing import Any

from limner.files.atomic import write_atomically
from limner.runs.run import Run
from limner_plugin.curriculum.rules import Step

METRICS = "metrics.jsonl"
PROBES = "probes.jsonl"


def append(path: Path, **fields: Any) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps({"version": 1, **fields}) + "\n")


def _lines(path: Path, until: int) -> list[dict[str, Any]]:
    whole = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
    return [line for line in map(json.loads, filter(None, whole)) if line["step"] <= until]


def rewind(folder: Path, step: int) -> None:
    """Forget what came after a checkpoint, since those steps are about to be taken again."""
    for path in (folder / METRICS, folder / PROBES):
        if path.exists():
            write_atomically(path, "".join(json.dumps(line) + "\n" for line in _lines(path, step)))


def from_metrics(folder: Path, until: int) -> tuple[list[Step], list[float]]:
    """The steps and probe rewards up to a step."""
    lines = [line for line in _lines(folder / METRICS, until) if line["reward_mean"] is not None]
    steps = [Step(line["reward_mean"], line["group_reward_std_mean"]) for line in lines]
    return steps, [line["reward_mean"] for line in _lines(folder / PROBES, until)]


def from_run_log(folder: Path, size: int) -> list[Step]:
    """The steps that have a reward. The last is left out if it lacks some of its `size` samples."""
    tallies = Run.read(folder).training
    whole = tallies[:-1] if tallies and tallies[-1].samples < size else tallies
    figures = [tally.figures for tally in whole]
    return [Step(each["reward_mean"], each.get("group_spread", 0)) for each in figures if "reward_mean" in each]
