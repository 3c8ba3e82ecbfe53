"""The report of what the Gallery lists, which says in words how those samples were selected."""

from statistics import fmean

from limner.core.text import counted
from limner.runs.table import main_of
from limner_plugin.dashboard.gallery import Query, card, in_order, matching
from limner_plugin.dashboard.index import RunIndex
from limner_plugin.report.page import Listing, Reported


def reported(run: RunIndex, query: Query) -> Reported:
    """With no filter and the usual order, it is what `limner report` writes."""
    if query == Query():
        return Reported(run)
    rows = in_order(matching(run, query), query)
    of_steps = matching(run, Query(step=query.step, until=query.until))
    scope = f"{len(rows):,} of the {counted(len(of_steps), 'sample')} of {_steps(query)}"
    if filters := _filters(run, query):
        scope += f", selected by {filters}"
        rewards = main_of(of_steps)["reward"].drop_null().to_pylist()
        kind = "" if len(rewards) == len(of_steps) else " that the curve counts"
        scope += f". The mean reward of all {len(rewards):,}{kind} is {fmean(rewards):.3f}" if rewards else ""
    order = (query.term or "reward") if query.order == "term" else query.order
    return Reported(run, Listing(rows, scope, order + ", reversed" * query.ascending, query.term))


def _steps(query: Query) -> str:
    if query.step == query.last_step:
        return "the run" if query.step is None else f"step {query.step}"
    return f"steps up to {query.until}" if query.step is None else f"steps {query.step} to {query.until}"


def _filters(run: RunIndex, query: Query) -> str:
    limits = [f"{word} {limit:g}" for word, limit in (("from", query.low), ("up to", query.high)) if limit is not None]
    followed = run.table["id"].index(query.follow).as_py()
    filters = [
        *query.label,
        query.words.strip() and f"the words “{query.words}”",
        followed >= 0 and f"the prompt “{card(run, followed)['brief']}”",
        query.status and f"status {query.status}",
        limits and " ".join([query.term or "reward", *limits]),
    ]
    return "; ".join(str(each) for each in filters if each)
