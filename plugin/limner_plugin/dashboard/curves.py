"""A run's curves, alarms and reasons for rejection, as the page shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from statistics import fmean

from pyarrow.compute import field

from limner.health.alarms import MIN_SAMPLES
from limner.health.history import Report
from limner.runs.tally import Tally, pooled
from limner_plugin.dashboard.gallery import Json, rejection_tag
from limner_plugin.dashboard.index import RunIndex

POINTS = 1000
"""A run with more steps has its curves averaged over neighbouring steps, down to this many points."""
CATEGORIES = 12
REASONS = 12
TIMES = 3
"""Of an alarm that keeps returning, so many of the latest times are shown."""


def curves(run: RunIndex) -> Json:
    latest = run.latest_steps()
    recent = pooled(latest)
    return {
        **_curves(run.training),
        "evaluation": _curves(run.evaluation),
        "recent": {"steps": [tally.step for tally in latest], "samples": recent.samples, **recent.figures},
        "isEvaluation": bool(run.evaluation) and not run.training,
        "tooFew": recent.samples < MIN_SAMPLES,
        "alarms": _alarms(run.reports),
        "rejections": _rejections(run, recent),
    }


def _curves(tallies: list[Tally]) -> Json:
    """By kind and name, each curve's points. A category's name is `FIELD=VALUE`."""
    size = -(-len(tallies) // POINTS) or 1
    found: Json = {kind: defaultdict(list) for kind in ("metrics", "terms", "spreads", "categories")}
    for start in range(0, len(tallies), size):
        neighbours, values = tallies[start : start + size], defaultdict(list)
        for tally in neighbours:
            for kind, name, value in _values(tally):
                values[kind, name].append(value)
        for (kind, name), each in values.items():
            found[kind][name].append((neighbours[-1].step, round(fmean(each), 7)))
    found["categories"] = dict(sorted(list(found["categories"].items())[:CATEGORIES]))
    return found | {"averaged": size > 1}


def _values(tally: Tally) -> Iterator[tuple[str, str, float]]:
    yield from (("metrics", name, value) for name, value in tally.figures.items())
    yield from (("terms", name, mean.value) for name, mean in tally.terms.items())
    yield from (("spreads", name, mean.value) for name, mean in tally.spreads.items())
    yield from (("categories", "=".join(category), mean.value) for category, mean in tally.by_category.items())


def _alarms(reports: list[Report]) -> list[Json]:
    """One entry for each unbroken stretch of a fault, with its latest message. Those that still hold come first."""
    seen: defaultdict[tuple[str, str], list[Json]] = defaultdict(list)
    for number, report in enumerate(reports):
        for alarm in report.alarms:
            times = seen[alarm.kind, alarm.subject]
            if not times or times[-1]["report"] != number - 1:
                times.append({"first": report.step, "earlierTimes": len(times)})
            times[-1].update(alarm=alarm, last=report.step, report=number, active=report is reports[-1])
    entries = (asdict(entry.pop("alarm")) | entry for times in seen.values() for entry in times[-TIMES:])
    return sorted(entries, key=lambda entry: (-entry["last"], not entry["is_harmful"], entry["kind"] != "rejected"))


def _rejections(run: RunIndex, recent: Tally) -> list[Json]:
    """The commonest reasons, with their share of the samples in the whole run and in the latest steps."""
    rows, found = run.main_rows("rejection", "message"), []
    for reason, count in Counter(rows["rejection"].drop_null().to_pylist()).most_common(REASONS):
        messages = Counter(rows.filter(field("rejection") == reason)["message"].to_pylist())
        found.append(
            {
                "reason": reason,
                "tag": rejection_tag(reason),
                "samples": count,
                "share": count / len(rows),
                "recentShare": recent.rejections[reason] / (recent.samples or 1),
                "example": messages.most_common(1)[0][0],
            }
        )
    return found
