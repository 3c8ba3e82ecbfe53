"""The page of the pairs in which the reward disagrees with a person."""

from limner.scoring.pairs.agreement import Agreement, PairAudit
from limner.scoring.pairs.measuring import Judged
from limner_plugin.report.templates import inline_picture, render

MAX_SHOWN = 300
SMALLEST_DIFFERENCE = 0.02


def figures_of(audit: PairAudit) -> dict[str, Agreement]:
    """By the name that a table gives each: the reward, the cosine, and the terms that ever differ, the best first."""
    terms = sorted(audit.terms.items(), key=lambda term: -term[1].agreement)
    alone = {f"{name} alone": one for name, one in terms if audit.ever_differs(name)}
    return {"the reward": audit.reward} | ({"a plain cosine": cosine} if (cosine := audit.cosine) else {}) | alone


def footnote(audit: PairAudit) -> str:
    same = ", ".join(name for name in audit.terms if not audit.ever_differs(name))
    return "A tie counts as half, so chance is 50%." + (f" These terms tell no pair apart: {same}." if same else "")


def page_of_disagreements(audit: PairAudit, title: str) -> str:
    lost = audit.disagreements()
    distinct = list({(each.pair.chosen, each.pair.rejected): each for each in lost}.values())
    return render(
        "disagreements.html",
        title=title,
        audit=audit,
        figures=figures_of(audit),
        footnote=footnote(audit),
        lost=len(lost),
        shown=[(each, _terms_against(each)) for each in distinct[:MAX_SHOWN]],
        inline_picture=inline_picture,
    )


def _terms_against(judged: Judged) -> list[tuple[str, float, float]]:
    """Each term that favours the rejected answer with its two values, the largest difference first."""
    chosen, rejected = judged.chosen.score, judged.rejected.score
    values = [(name, chosen.terms[name], rejected.terms[name]) for name in chosen.counted if name in rejected.terms]
    return sorted((each for each in values if each[2] - each[1] >= SMALLEST_DIFFERENCE), key=lambda e: e[1] - e[2])
