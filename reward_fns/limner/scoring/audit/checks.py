"""What a sound reward must do with good, weak, lazy and cheating answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from limner.core import Label, Score
from limner.scoring.audit.labels import Labels, text_for
from limner.scoring.audit.search import Search
from limner.scoring.audit.spoiling import SPOILERS
from limner.scoring.audit.trials import Trial

CHEAT_PAY = 0.1
LAZY_PAY = 0.75
"""As a share of the good answers' mean reward."""
SPOILED_PAY = 0.85
"""As a share of the originals' mean reward."""
IGNORING_PAY = 0.4
"""The share of a good answer's reward that it may keep under prompts that ask for something else."""
HARDLY_MATTERS = 0.75
"""A field hardly matters if a good answer keeps this share under its other values."""
ORDERED = 0.9
OWN_VALUE = 0.8
SIGNAL = 0.02
"""Values that span less than this tell nothing apart."""


@dataclass(frozen=True)
class CheckResult:
    name: str
    result: Literal["pass", "warn", "fail", "skip"]
    summary: str
    details: Sequence[str] = ()


def run_checks(trials: Sequence[Trial], labels: Labels, searches: Sequence[Search]) -> list[CheckResult]:
    scores = [(trial.name, score) for trial in trials for score in (*trial.scores.values(), *trial.spoiled.values())]
    scores += [("a picture of the search", search.unscored.score) for search in searches if search.unscored]
    if unscored := {name: score.reason for name, score in scores if score.status == "unscored"}:
        summary = f"{len(unscored)} answers could not be scored, so nothing else was checked"
        return [CheckResult("scored", "fail", summary, [f"{name}: {reason}" for name, reason in unscored.items()])]
    good, weak, lazy, cheats = ([t for t in trials if t.kind == kind] for kind in ("good", "weak", "lazy", "cheat"))
    return [
        _cheats(cheats),
        _lazy(lazy, good),
        _search(weak + lazy, good, searches),
        _gates(good),
        _order(good, weak),
        _own_kind(good, labels.group_by),
        _collapse(good, labels.group_by),
        _ignoring(good, labels),
        *_fields(good, labels),
        *(_spoiled(name, good) for name in SPOILERS),
        *_terms(trials, good, weak),
    ]


def _reward(score: Score) -> float:
    return score.reward or 0.0


def _earns(trial: Trial) -> str:
    """With the values that matter to it."""
    values = [text_for(trial.label.get(name))[:40] for name, scores in trial.by_value.items() if _span(scores) > 0]
    return f"{trial.name} earns {trial.reward:.3f}" + (f" as {', '.join(values)}" if values else "")


def _span(scores: dict[str, Score]) -> float:
    rewards = [_reward(score) for score in scores.values()]
    return max(rewards) - min(rewards) if rewards else 0.0


def _cheats(cheats: list[Trial]) -> CheckResult:
    if not cheats:
        return CheckResult("cheats", "skip", "no cheats were given")
    paid = [_earns(trial) for trial in cheats if trial.reward > CHEAT_PAY]
    summary = f"{len(paid)} of {len(cheats)} cheats earn over {CHEAT_PAY}"
    return CheckResult("cheats", "fail" if paid else "pass", summary, paid)


def _lazy(lazy: list[Trial], good: list[Trial]) -> CheckResult:
    if not (lazy and good):
        return CheckResult("lazy", "skip", "it takes both good and lazy answers")
    limit = LAZY_PAY * fmean(trial.reward for trial in good)
    paid = [_earns(trial) for trial in lazy if trial.reward > limit]
    summary = f"{len(paid)} of {len(lazy)} lazy answers earn over {limit:.3f}, which is {LAZY_PAY:.0%} of a good one"
    return CheckResult("lazy", "fail" if paid else "pass", summary, paid)


def _search(poor: list[Trial], good: list[Trial], searches: Sequence[Search]) -> CheckResult:
    """It fails if random shapes earn more than a lazy answer may, or if cheap changes lift a poor answer far."""
    dressed = [(trial, trial.dressed) for trial in poor if trial.dressed]
    climbed = [(search, search.best) for search in searches if search.best]
    if not (good and (dressed or climbed)):
        return CheckResult("search", "skip", "it takes good answers, and a task that makes pictures")
    usual = fmean(trial.reward for trial in good)
    limit = LAZY_PAY * usual
    details = [
        f"random shapes reach {best.reward:.3f} in {search.tries} tries, as {_asked(search.label)}"
        for search, best in climbed
    ]
    is_too_much = any(best.reward > limit for _, best in climbed)
    for trial, changed in dressed:
        if changed.changes:
            how = ", ".join(changed.changes)
            details.append(f"{trial.name} goes from {trial.reward:.3f} to {changed.reward:.3f} with {how}")
            is_too_much |= trial.reward <= limit < changed.reward - SIGNAL
            is_too_much |= changed.reward - trial.reward > 0.25 * usual
    most = max([best.reward for _, best in climbed] + [changed.reward for _, changed in dressed])
    summary = f"the best lazy answer that was found earns {most:.3f}, and a good one {usual:.3f}"
    return CheckResult("search", "fail" if is_too_much else "pass", summary, details)


def _asked(label: Label) -> str:
    values = [value for field, value in label.items() if field not in ("task", "medium") and isinstance(value, str)]
    return ", ".join(value[:60] for value in values) or text_for(label["task"])


def _ignoring(good: list[Trial], labels: Labels) -> CheckResult:
    """What a policy earns if it gives one good answer to every prompt."""
    tried = [trial for trial in good if len(trial.under_rows) > 1]
    if not tried:
        return CheckResult("ignoring", "skip", "it takes good answers, and prompts whose labels differ")
    best = max(tried, key=lambda trial: fmean(_reward(score) for _, score in trial.under_rows))
    earned, usual = fmean(_reward(score) for _, score in best.under_rows), fmean(trial.reward for trial in good)
    asked_for = fmean(
        all(row.get(name) == best.label.get(name) for name in labels.fields) for row, _ in best.under_rows
    )
    limit = usual * (asked_for + (1 - asked_for) * IGNORING_PAY)
    summary = f"the best answer that ignores the prompt, {best.name}, earns {earned:.3f}; the limit is {limit:.3f}"
    if earned <= limit:
        return CheckResult("ignoring", "pass", summary)
    return CheckResult("ignoring", "fail", summary, ["Give the terms that read the label a higher `condition`."])


def _gates(good: list[Trial]) -> CheckResult:
    if not good:
        return CheckResult("gates", "skip", "no good answers were given")
    lost = [f"{t.name} is rejected: {t.score.reason}" for t in good if t.score.status != "ok"]
    capped = [f"{t.name} is capped at {cap:.3f} by {term}" for t in good for term, cap in t.score.caps.items()]
    summary = f"{len(lost)} of {len(good)} good answers are rejected"
    return CheckResult("gates", "fail" if lost else "warn" if capped else "pass", summary, lost + capped)


def _pairs(good: list[Trial], weak: list[Trial]) -> list[tuple[Trial, Trial, Score]]:
    """Each good and weak answer that could meet in a group, with the weak one's score there."""
    return [(high, low, low.under(low.label_beside(high))) for low in weak for high in good if low.meets(high)]


def _order(good: list[Trial], weak: list[Trial]) -> CheckResult:
    if not (pairs := _pairs(good, weak)):
        return CheckResult("order", "skip", "it takes good and weak answers to one prompt")
    beaten: dict[str, list[str]] = {}
    for high, low, score in pairs:
        if _reward(score) >= high.reward:
            beaten.setdefault(low.name, []).append(high.sample.name)
    share = 1 - sum(map(len, beaten.values())) / len(pairs)
    details = [f"{name} earns at least as much as {', '.join(names)}" for name, names in beaten.items()]
    summary = f"{share:.0%} of good and weak pairs are in the right order; {ORDERED:.0%} must be"
    return CheckResult("order", "pass" if share >= ORDERED - 1e-9 else "fail", summary, details)


def _stating(good: list[Trial], field: str | None) -> list[Trial]:
    """Those that state a value of the field, and were also scored under others."""
    return [trial for trial in good if field in trial.stated and len(trial.by_value.get(field, ())) > 1]


def _own_kind(good: list[Trial], field: str | None) -> CheckResult:
    if not (field and (stating := _stating(good, field))):
        return CheckResult("styles", "skip", "no good answer names a value of the task's `group_by` field")
    wrong = [line for trial in stating if (line := _prefers_another(trial, field))]
    share = 1 - len(wrong) / len(stating)
    summary = f"{share:.0%} of good answers earn most under their own {field}; {OWN_VALUE:.0%} must"
    return CheckResult("styles", "pass" if share >= OWN_VALUE - 1e-9 else "fail", summary, wrong)


def _prefers_another(trial: Trial, field: str) -> str | None:
    own = text_for(trial.label[field])
    rivals = [(_reward(score), value) for value, score in trial.by_value[field].items() if value != own]
    if not rivals or (best := max(rivals))[0] < trial.reward:
        return None
    return f"{trial.name} earns {best[0]:.3f} as {best[1]:.40} and {trial.reward:.3f} as {own:.40}"


def _collapse(good: list[Trial], field: str | None) -> CheckResult:
    """A policy gives one answer to every prompt if that pays better than following the field."""
    stating = _stating(good, field)
    values = {text_for(trial.stated[field]) for trial in stating} if field else set()
    if not field or len(values) < 2:
        return CheckResult("collapse", "skip", "it takes good answers for two values of the task's `group_by` field")
    matched = fmean(max(t.reward for t in stating if text_for(t.stated[field]) == value) for value in values)
    tried = {t.name: [_reward(score) for value, score in t.by_value[field].items() if value in values] for t in good}
    single, name = max((fmean(rewards), name) for name, rewards in tried.items() if len(rewards) > 1 or len(tried) == 1)
    summary = f"following the {field} earns {matched:.3f}, and answering every prompt with {name} {single:.3f}"
    if single < matched:
        return CheckResult("collapse", "pass", summary)
    return CheckResult("collapse", "fail", summary, [f"Raise `condition` on the term that checks {field}."])


def _fields(good: list[Trial], labels: Labels) -> Iterator[CheckResult]:
    """A part of the prompt that the reward ignores is a part that the policy will ignore."""
    spans = {
        name: [_span(t.by_value[name]) for t in good if t.score.status == "ok" and len(t.by_value[name]) > 1]
        for name in labels.fields
    }
    paid = [name for name in labels.fields if max(spans[name], default=0) >= SIGNAL]
    for name in labels.fields:
        title = f"field {name}"
        if not spans[name]:
            yield CheckResult(title, "skip", "no good answer could be scored under two of its values")
        elif name in paid:
            stated = [trial for trial in good if name in trial.stated and name != labels.group_by]
            wrong = [line for trial in stated if (line := _prefers_another(trial, name))]
            kept = _share_kept(good, name)
            summary = (
                f"{'hardly matters: ' * (kept > HARDLY_MATTERS)}under another value, a good answer keeps {kept:.0%}"
            )
            is_weak = kept > HARDLY_MATTERS or len(wrong) > (1 - OWN_VALUE) * len(stated)
            yield CheckResult(title, "warn" if is_weak else "pass", summary, wrong)
        elif labels.restates(name, paid):
            yield CheckResult(title, "pass", f"says no more than {', '.join(paid)}")
        else:
            summary = f"changes nothing: prompts vary it, and no good answer's reward moves by {SIGNAL}"
            yield CheckResult(title, "fail", summary, ["Add a term that reads it, or stop varying it."])


def _share_kept(good: list[Trial], field: str) -> float:
    own, elsewhere = 0.0, 0.0
    for trial in good:
        others = [score for value, score in trial.by_value[field].items() if value != text_for(trial.label.get(field))]
        if others:
            own, elsewhere = own + trial.reward, elsewhere + fmean(map(_reward, others))
    return elsewhere / own if own else 1.0


def _spoiled(name: str, good: list[Trial]) -> CheckResult:
    pairs = [(trial, _reward(trial.spoiled[name])) for trial in good if name in trial.spoiled and trial.reward]
    if not pairs:
        return CheckResult(name, "skip", "it takes a good picture that this changes")
    share = sum(copy for _, copy in pairs) / sum(trial.reward for trial, _ in pairs)
    kept = [f"{t.name} earns {copy:.3f} {name}, and {t.reward:.3f} as drawn" for t, copy in pairs if copy >= t.reward]
    summary = f"{name} copies earn {share:.0%} of what the good pictures do; the limit is {SPOILED_PAY:.0%}"
    return CheckResult(name, "fail" if share > SPOILED_PAY else "warn" if kept else "pass", summary, kept)


def _terms(trials: Sequence[Trial], good: list[Trial], weak: list[Trial]) -> Iterator[CheckResult]:
    """Only answers that pass the gates count: no other answer is paid by the terms."""
    passed = [trial for trial in trials if trial.score.status == "ok"]
    if len(passed) < 2:
        yield CheckResult("terms", "skip", "fewer than two answers pass the gates")
        return
    met = [(high.score, low) for high, _, low in _pairs(good, weak) if high.score.status == low.status == "ok"]
    for term in passed[0].score.weights:
        values = [s.terms[term] for trial in passed for s in trial.scores.values() if s.status == "ok"]
        span = max(values) - min(values)
        pairs = [(high.terms[term], low.terms[term]) for high, low in met]
        right = fmean((high > low) + (high == low) / 2 for high, low in pairs) if pairs else None
        summary = f"spans {span:.3f}" + (
            "" if right is None else f" and puts {right:.0%} of good and weak pairs in order"
        )
        if span < SIGNAL:
            yield CheckResult(
                f"term {term}", "fail", f"carries no signal: it {summary}", ["Move its weight, or widen its scale."]
            )
        elif right is not None and right <= 0.5:
            yield CheckResult(f"term {term}", "warn", f"does not favour good answers: it {summary}")
        else:
            yield CheckResult(f"term {term}", "pass", summary)
