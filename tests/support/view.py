"""Simulated runs, with or without a fault, and a viewer to look at them through."""

import importlib
import io
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import typer
from PIL import Image
from typer.testing import CliRunner

from limner import Sample, Score
from limner.core import Turn
from limner.pipeline.formula import quantise
from limner.runs.log import RunWriter
from support import sketch

PATIENCE_MS = 120_000
STYLES = ("glitch", "anime", "nouveau", "collage", "psych", "woodcut", "graphic")
WEIGHTS = {"taste": 0.6, "style": 0.4}
CODE = {style: [sketch(f"eyes/{style}-a"), sketch(f"eyes/{style}-b")] for style in STYLES}


def unit(vector):
    return (vector / np.linalg.norm(vector, axis=-1, keepdims=True)).astype(np.float32)


def png(seed, size=32):
    pixels = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(pixels).resize((size, size), Image.Resampling.NEAREST).save(buffer, "PNG")
    return buffer.getvalue()


@dataclass
class Draw:
    """One sample in the making. A fault is a function that changes it."""

    random: np.random.Generator
    step: int
    style: str
    looks_like: str
    terms: dict
    noise: float = 0.5
    rates: dict = field(default_factory=dict)


def simulate(fault=None, *, since=10, steps=20, seed=0, numbered=True):
    """Samples, scores and embeddings of a policy that learns, 8 x 8 a step. From step `since` on it has the fault."""
    random = np.random.default_rng(seed)
    eye, *kinds = unit(random.normal(size=(1 + len(STYLES), 64)))
    for step in range(steps):
        skill = step / steps
        rows = []
        for group in range(8):
            style = STYLES[random.integers(len(STYLES))]
            # A group's samples share a prompt, so they tend to fail together.
            luck = random.uniform(0.4, 1.6)
            for _ in range(8):
                terms = {name: float(np.clip(random.normal(0.3 + 0.4 * skill, 0.12), 0, 1)) for name in WEIGHTS}
                rates = {
                    "gated": 0.2 - 0.15 * skill,
                    "repaired": 0.5 - 0.3 * skill,
                    "truncated": 0.06,
                    "unscored": 0.005,
                }
                draw = Draw(random, step, style, style, {"ink": 1.0, **terms})
                draw.rates = {name: rate * luck for name, rate in rates.items()}
                if fault and step >= since:
                    fault(draw)
                sample = Sample(
                    prompt=f"Paint eye {step}.{group}",
                    completion=CODE[draw.looks_like][random.integers(2) if draw.noise > 0.2 else 0],
                    label={"task": "eye", "style": style},
                    step=step if numbered else None,
                    group=str(group) if numbered else None,
                )
                kind = kinds[STYLES.index(draw.looks_like)]
                rows.append(
                    (sample, _score(draw), unit(1.3 * eye + 0.6 * kind + draw.noise * unit(random.normal(size=64))))
                )
        yield from (rows[index] for index in random.permutation(len(rows)))


def _score(draw):
    happens = {name: draw.random.random() < rate for name, rate in draw.rates.items()}
    if happens["unscored"]:
        return Score(status="unscored", reward=None, reason="anatomy: the judge is down")
    if happens["truncated"]:
        return Score(status="rejected", reward=0, reason="truncated: the reply ends in the middle of its code")
    drawn = {"engine": "fast", "weights": WEIGHTS, "repairs": ["unknown brush"] * happens["repaired"]}
    if happens["gated"]:
        return Score(
            status="rejected", reward=quantise(0.02), terms={"ink": 0.0}, gate="ink", reason="ink: blank", **drawn
        )
    reward = 0.05 + 0.95 * sum(weight * draw.terms[name] for name, weight in WEIGHTS.items())
    return Score(status="ok", reward=quantise(reward), terms=draw.terms, **drawn)


def launched(rows, name):
    """The same rows from one launch of a trainer."""
    return [(sample.model_copy(update={"launch": name}), *rest) for sample, *rest in rows]


def episode(rewards, **fields):
    """The sample and score of an episode that pays its last turn. A turn that earns 0 did not run."""

    def score(reward):
        status = {None: "unscored", 0: "rejected"}.get(reward, "ok")
        return Score(status=status, reward=reward, cause="cannot run" if reward == 0 else None, medium="p5")

    sample = Sample(completion="", earlier=[Turn(completion="", score=score(r)) for r in rewards[:-1]], **fields)
    whole = {"turn_rewards": rewards, "unchanged": rewards[-1] == rewards[-2]}
    return sample, score(rewards[-1]).model_copy(update=whole)


def store(folder, rows):
    """Log simulated rows, with a different small picture for each one that was painted."""
    writer = RunWriter(folder)
    for index, (sample, score, embedding) in enumerate(rows):
        picture = png(index) if score.engine else None
        writer.write(
            "eye",
            sample,
            score,
            picture,
            *((embedding, "toy") if score.status == "ok" and embedding is not None else ()),
        )
    return folder


@contextmanager
def viewer(*arguments):
    """`limner view` in a process of its own, and its address."""
    command = [sys.executable, "-m", "limner_plugin.cli", "view", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.kill()


def point_at(page, line, index):
    """Move the mouse to a point of a line in the first chart. Lines are counted as in the legend."""
    x, y = page.locator(".chart:visible").first.evaluate(
        """(chart, [line, index]) => {
          const path = [...chart.querySelectorAll("path[stroke-width='1.5']")].reverse()[line];
          const [x, y] = path.getAttribute("d").slice(1, -2).split("L").at(index).split(" ").map(Number);
          const point = new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
          return [point.x, point.y];
        }""",
        [line, index],
    )
    page.mouse.move(x, y)
    return x, y


def invoke(name, *arguments):
    """Run a command in this process, which spares a start-up. Its errors are raised."""
    app = typer.Typer()
    app.command()(importlib.import_module(f"limner_plugin.cli.{name}").command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
