"""The report as one HTML file, with its pictures inside it and no script."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import jinja2
import pyarrow as pa
from pyarrow.compute import field

from limner.files.images import thumbnail
from limner.runs.estimates import Estimate
from limner.runs.results import Measure, Results, Row
from limner.runs.run import Run
from limner.runs.table import TERM, request_of

MAX_PROMPTS = 200
PICTURES_IN_A_ROW = 8
THUMBNAIL = 192


class Reported:
    """A run's latest samples, or the `chosen` rows of its table. A choice of samples makes no curve."""

    def __init__(self, run: Run, chosen: pa.Table | None = None) -> None:
        rows = run.latest_rows() if chosen is None else chosen
        self.run, self.results, self.rewards = run, Results(rows), run.reward_digests(rows)
        self.steps = run.training if run.is_training and chosen is None else []
        if chosen is not None:
            self.scope = f"the {len(chosen):,} of its {len(run.table):,} samples that match the viewer's filters"
        elif self.steps:
            self.scope = f"its last training steps, {run.latest_steps()[0].step} to {self.steps[-1].step}"
        else:
            self.scope = "all its training samples" if run.training and run.evaluation else "all its samples"

    def request(self, row: Row) -> str:
        record = self.run.record(row["row"])
        return (request_of(record) or ", ".join(map(str, record.sample.label.values())) or record.task)[:300]

    def some_of(self, step: int) -> list[Row]:
        """The first two samples of each of a step's first prompts."""
        groups = Results(self.run.main_rows().filter(field("step") == step)).by_prompt.values()
        return [row for group in groups for row in group[:2]][: 2 * PICTURES_IN_A_ROW]

    def picture(self, row: Row) -> str | None:
        """As a `data:` address."""
        with suppress(OSError):
            if row["picture"]:
                jpeg = thumbnail(self.run.folder / row["picture"], THUMBNAIL)
                return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        return None


class Figure(NamedTuple):
    """One row of the page's table."""

    name: str
    estimates: list[Estimate | None]
    differences: list[Estimate | None]
    """Each later run, less the first."""


def page_of(parts: Sequence[Reported]) -> str:
    examples = {prompt: (part, rows[0]) for part in parts for prompt, rows in part.results.by_prompt.items()}
    shared_first = sorted(examples, key=lambda prompt: -sum(prompt in part.results.by_prompt for part in parts))
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        parts=parts,
        names=[part.run.name for part in parts],
        figures=_figures([part.results for part in parts]),
        rewards_differ=len({part.rewards for part in parts}) > 1,
        prompts=[(prompt, Reported.request(*examples[prompt])) for prompt in shared_first[:MAX_PROMPTS]],
        prompts_left_out=max(0, len(examples) - MAX_PROMPTS),
        each=max(1, PICTURES_IN_A_ROW // len(parts)),
    )


def _figures(results: Sequence[Results]) -> list[Figure]:
    def leads(measure: Measure) -> list[Estimate | None]:
        return [each.lead_over(results[0], measure) for each in results[1:]]

    def mean(name: str, column: str) -> Figure:
        def measure(row: Row) -> float | None:
            return row.get(column)

        return Figure(name, [each.mean(measure) for each in results], leads(measure))

    def rejected(reason: str | None) -> Figure:
        def measure(row: Row) -> bool:
            return bool(row["rejection"]) and reason in (None, row["rejection"])

        name = f"Rejected: {reason}" if reason else "Rejected"
        return Figure(name, [each.share(measure) for each in results], leads(measure))

    rows = [row for each in results for row in each.rows]
    terms = dict.fromkeys(key for row in rows for key in row if key.startswith(TERM) and row[key] is not None)
    reasons = sorted({row["rejection"] for row in rows if row["rejection"]})
    means = [mean("Mean reward", "reward"), *(mean(key.removeprefix(TERM), key) for key in terms)]
    return means + [rejected(reason) for reason in (None, *reasons)]
