"""A run's curves three ways: straight from the lines of its log, from the viewer, and from `limner plot`."""

import json
from collections import defaultdict
from statistics import fmean

import pytest

from limner_plugin.dashboard.curves import curves
from limner_plugin.dashboard.index import RunIndex
from limner_plugin.plot.sources import read_panels


def lines_of(folder):
    lines = [json.loads(line) for file in folder.glob("samples/*.jsonl") for line in file.read_bytes().splitlines()]
    return sorted(lines, key=lambda line: line["time"])


def viewer_curves(folder, **sizes):
    return curves(RunIndex.read(folder, "run", **sizes))


def _means(lines, step_of):
    """By (kind of curve, name, step). It shares no code with the product."""
    values = defaultdict(list)
    for line in lines:
        step, sample, score = step_of(line), line["sample"], line["score"]
        for status in "rejected", "unscored":
            values["metrics", status, step].append(score["status"] == status)
        if score["reward"] is not None:
            values["metrics", "reward_mean", step].append(score["reward"])
            if style := sample["label"].get("style"):
                values["categories", f"style={style}", step].append(score["reward"])
            for term, value in score["terms"].items():
                values["terms", term, step].append(value)
    return {key: fmean(found) for key, found in values.items()}


def assert_curves_match_log(folder, step_of=lambda line: line["sample"]["step"], kept=lambda line: True):
    """For a run of one task. `kept` tells the lines that no resume has replaced. Gives the training rewards by step."""
    shown = viewer_curves(folder)
    ((plotted,),) = (panel.curves for panel in read_panels([folder], []))
    for purpose, found, points in ("eval", shown["evaluation"], plotted.evaluation), ("train", shown, plotted.points):
        lines = [line for line in lines_of(folder) if kept(line) and line["sample"].get("purpose", "train") == purpose]
        expected = _means(lines, step_of)
        drawn = {
            (kind, name, step): value
            for kind in ("metrics", "terms", "categories")
            for name, curve in found[kind].items()
            for step, value in curve
            if kind != "metrics" or name in ("reward_mean", "rejected", "unscored")
        }
        assert drawn == pytest.approx(expected, abs=1e-6)
        rewards = {step: value for (_, name, step), value in expected.items() if name == "reward_mean"}
        assert points == pytest.approx(rewards)
    assert rewards
    return rewards
