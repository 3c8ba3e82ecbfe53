"""The report as one HTML file, with its pictures inside it and no script."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa
from pyarrow.compute import field

from limner.core.text import counted
from limner.runs.estimates import MIN_SPREAD, PASS, Estimate, count_verdicts
from limner.runs.log import stored_file
from limner.runs.results import Measure, Results, Row
from limner.runs.run import Run
from limner.runs.table import APART, TERM, main_of, request_of
from limner_plugin.report.templates import inline_picture, render

MAX_PROMPTS = 200
"""Later ones get their figures, and no pictures."""
MAX_LISTED = 1000
PICTURES_IN_A_ROW = 8


class Listing(NamedTuple):
    """Samples that were selected or sorted in the viewer."""

    rows: pa.Table
    scope: str
    """Which they are, in words."""
    order: str
    term: str
    """A term to show with each picture, if any."""


class Reported:
    """A run's latest samples, or a listing. A listing makes no curve, and says nothing of which prompts teach."""

    def __init__(self, run: Run, listing: Listing | None = None) -> None:
        rows = main_of(listing.rows) if listing else run.latest_rows()
        self.run, self.listing, self.results, self.rewards = run, listing, Results(rows), run.reward_digests(rows)
        self.steps = run.training if run.is_training and not listing else []
        self.lessons = {} if listing else self.results.lessons()
        self.verdicts = count_verdicts(self.lessons.values())
        share = f"{len(rows):,} of its {counted(len(run.table), 'sample')}"
        if listing:
            self.scope = listing.scope + _left_out(listing.rows, rows)
        elif self.steps:
            self.scope = f"its last training steps, {run.latest_steps()[0].step} to {self.steps[-1].step}: {share}"
        else:
            self.scope = "all its samples" if len(rows) == len(run.table) else share + _left_out(run.table, rows)

    def listed(self) -> list[tuple[str, list[Row]]]:
        """The listing's first samples. In the order of steps, each group has a heading."""
        assert self.listing
        rows = self.listing.rows[:MAX_LISTED].to_pylist()
        if not self.listing.order.startswith("step"):
            return [("", rows)]
        groups = [list(group) for _, group in groupby(rows, lambda row: row["group"])]
        return [(self.place(group[0]), group) for group in groups]

    def place(self, row: Row) -> str:
        return ", ".join([f"Step {row['step']}", *(kind for kind in APART if row[kind])]) + f": {self.request(row)}"

    def request(self, row: Row) -> str:
        record = self.run.record(row["row"])
        return (request_of(record) or ", ".join(map(str, record.sample.label.values())) or record.task)[:300]

    def some_of(self, step: int) -> list[Row]:
        """The first two samples of each of a step's first prompts."""
        groups = Results(self.run.main_rows().filter(field("step") == step)).by_prompt.values()
        return [row for group in groups for row in group[:2]][: 2 * PICTURES_IN_A_ROW]

    def picture(self, row: Row) -> str | None:
        """As a `data:` address."""
        return inline_picture(file) if (file := stored_file(self.run.folder, row["picture"])) else None


def _left_out(rows: pa.Table, counted_rows: pa.Table) -> str:
    others = rows.filter(~field("row").isin(counted_rows["row"]))
    replaced = len(others.filter(field("replaced")))
    kinds = {"evaluation sample": len(others) - replaced, "replaced sample": replaced}
    words = " and ".join(counted(number, kind) for kind, number in kinds.items() if number)
    return f". The figures leave out {words}" if words else ""


class Figure(NamedTuple):
    """One row of the page's table."""

    name: str
    estimates: list[Estimate | None]
    differences: list[Estimate | None]
    """Each run that can be compared with the first, less the first."""

    @property
    def is_unchanged(self) -> bool:
        """As far as the page's three decimals show."""
        shown = {one and round(one.mean, 3) for one in self.estimates}
        limits = (limit for one in self.differences if one for limit in one.interval or (one.mean,))
        return len(self.estimates) > 1 and len(shown) == 1 and not any(round(limit, 3) for limit in limits)


def page_of(parts: Sequence[Reported]) -> str:
    examples = {prompt: (part, rows[0]) for part in parts for prompt, rows in part.results.by_prompt.items()}
    shared_first = sorted(examples, key=lambda prompt: -sum(prompt in part.results.by_prompt for part in parts))
    compared = [part for part in parts[1:] if part.rewards == parts[0].rewards]
    figures = _figures([part.results for part in parts], [part.results for part in compared])
    unchanged = [each for each in figures if each.is_unchanged and each.name not in ("Mean reward", "Rejected")]
    return render(
        "page.html",
        parts=parts,
        names=[part.run.name for part in parts],
        compared=[part.run.name for part in compared],
        strangers=[
            part.run.name for part in parts[1:] if not part.results.by_prompt.keys() & parts[0].results.by_prompt
        ],
        figures=[each for each in figures if each not in unchanged],
        unchanged=unchanged,
        prompts=[(prompt, Reported.request(*examples[prompt])) for prompt in shared_first],
        each=max(1, PICTURES_IN_A_ROW // len(parts)),
        limits={"prompts": MAX_PROMPTS, "listed": MAX_LISTED, "spread": MIN_SPREAD, "reward": PASS},
    )


def _figures(results: Sequence[Results], compared: Sequence[Results]) -> list[Figure]:
    def leads(measure: Measure) -> list[Estimate | None]:
        return [each.lead_over(results[0], measure) for each in compared]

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
