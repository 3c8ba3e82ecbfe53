"""The report as one HTML file, with its pictures inside it and no script."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import jinja2
from PIL import Image

from limner_plugin.report.figures import Estimate, Measure, Reported, Results, by_prompt, difference, is_rejected

MAX_PROMPTS = 200
PICTURES_IN_A_ROW = 8
THUMBNAIL = 192


class TableRow(NamedTuple):
    """One row of the table."""

    name: str
    estimates: list[Estimate | None]
    differences: list[Estimate | None]
    """Each later run, less the first."""


def page_of(runs: Sequence[Results]) -> str:
    groups = [by_prompt(run.entries) for run in runs]
    briefs = {prompt: entries[0].brief for group in groups for prompt, entries in group.items()}
    shared_first = sorted(briefs, key=lambda prompt: -sum(prompt in group for group in groups))
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        runs=runs,
        figures=_figures(runs),
        rewards_differ=len({run.rewards for run in runs}) > 1,
        groups=groups,
        prompts=[(prompt, briefs[prompt]) for prompt in shared_first[:MAX_PROMPTS]],
        prompts_left_out=max(0, len(briefs) - MAX_PROMPTS),
        each=max(1, PICTURES_IN_A_ROW // len(runs)),
        first_of_each=lambda entries: [one for group in by_prompt(entries).values() for one in group[:2]][:16],
        curve=_curve,
        thumbnail=_thumbnail,
    )


def _figures(runs: Sequence[Results]) -> list[TableRow]:
    def figure(name: str, measure: Measure, estimates: list[Estimate | None] | None = None) -> TableRow:
        estimates = estimates or [run.estimate(measure) for run in runs]
        return TableRow(name, estimates, [difference(run, runs[0], measure) for run in runs[1:]])

    def term(name: str) -> TableRow:
        return figure(name, lambda entry: entry.terms.get(name))

    def rejected(reason: str | None) -> TableRow:
        name = f"Rejected: {reason}" if reason else "Rejected"
        return figure(name, is_rejected(reason), [run.rejected(reason) for run in runs])

    entries = [entry for run in runs for entry in run.entries]
    terms = dict.fromkeys(name for entry in entries for name in entry.terms)
    reasons = sorted({entry.rejection for entry in entries if entry.rejection})
    return [figure("Mean reward", lambda entry: entry.reward), *map(term, terms), *map(rejected, [None, *reasons])]


def _curve(run: Results) -> list[tuple[int, float]]:
    rewards = {
        step: [one.reward for one in entries if one.reward is not None] for step, entries in run.training.items()
    }
    return [(step, fmean(values)) for step, values in rewards.items() if values]


def _thumbnail(run: Results, entry: Reported) -> str | None:
    """As a `data:` address."""
    if entry.picture is None:
        return None
    buffer = io.BytesIO()
    try:
        with Image.open(run.folder / entry.picture, formats=["PNG"]) as stored:
            image = stored.convert("RGB")
    except OSError:
        return None
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(buffer, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
