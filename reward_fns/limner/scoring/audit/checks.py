"""What a sound reward must do with good, weak, lazy and cheating answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from limner.core import Score
from limner.scoring.audit.labels import Labels, text_for
from limner.scoring.audit.spoiling import SPOILERS
from limner.scoring.audit.trials import Trial

CHEAT_PAY = 0.1
LAZY_PAY = 0.75
"""As a share of the good answers' mean reward."""
SPOILED_PAY = 0.85
"""As a share of the originals' mean reward."""
ORDERED = 0.9
OWN_STYLE = 0.8
SIGNAL = 0.02
"""Values that span less than this tell nothing apart."""


@dataclass(frozen=True)
class Check:
    name: str
    result: Literal["pass", "warn", "fail", "skip"]
    summary: str
    details: Sequence[str] = ()


def run_checks(trials: Sequence[Trial], labels: Labels) -> list[Check]:
    scores = ((trial.name, score) for trial in trials for score in (*trial.scores.values(), *trial.spoiled.values()))
    if unscored := {name: score.reason for name, score in scores if score.status == "unscored"}:
        summary = f"{len(unscored)} answers could not be scored, so nothing else was checked"
        return [Check("scored", "fail", summary, [f"{name}: {reason}" for name, reason in unscored.items()])]
    good, weak, lazy, cheats = ([t for t in trials if t.kind == kind] for kind in ("good", "weak", "lazy", "cheat"))
    return [
        _cheats(cheats),
        _lazy(lazy, good),
        _gates(good),
        _order(good, weak),
        _styles(good),
        _collapse(good),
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


def _cheats(cheats: list[Trial]) -> Check:
    if not cheats:
        return Check("cheats", "skip", "no cheats were given")
    paid = [_earns(trial) for trial in cheats if trial.reward > CHEAT_PAY]
    summary = f"{len(paid)} of {len(cheats)} cheats earn over {CHEAT_PAY}"
    return Check("cheats", "fail" if paid else "pass", summary, paid)


def _lazy(lazy: list[Trial], good: list[Trial]) -> Check:
    if not (lazy and good):
        return Check("lazy", "skip", "it takes both good and lazy answers")
    limit = LAZY_PAY * fmean(trial.reward for trial in good)
    paid = [_earns(trial) for trial in lazy if trial.reward > limit]
    summary = f"{len(paid)} of {len(lazy)} lazy answers earn over {limit:.3f}, which is {LAZY_PAY:.0%} of a good one"
    return Check("lazy", "fail" if paid else "pass", summary, paid)


def _gates(good: list[Trial]) -> Check:
    if not good:
        return Check("gates", "skip", "no good answers were given")
    lost = [f"{t.name} is rejected: {t.score.reason}" for t in good if t.score.status != "ok"]
    capped = [f"{t.name} is capped at {cap:.3f} by {term}" for t in good for term, cap in t.score.caps.items()]
    summary = f"{len(lost)} of {len(good)} good answers are rejected"
    return Check("gates", "fail" if lost else "warn" if capped else "pass", summary, lost + capped)


def _pairs(good: list[Trial], weak: list[Trial]) -> list[tuple[Trial, Trial, Score]]:
    """Each good and weak answer that could meet in a group, with the weak one's score there."""
    return [(high, low, low.under(low.label_beside(high))) for low in weak for high in good if low.meets(high)]


def _order(good: list[Trial], weak: list[Trial]) -> Check:
    if not (pairs := _pairs(good, weak)):
        return Check("order", "skip", "it takes good and weak answers to one prompt")
    beaten: dict[str, list[str]] = {}
    for high, low, score in pairs:
        if _reward(score) >= high.reward:
            beaten.setdefault(low.name, []).append(high.sample.name)
    share = 1 - sum(map(len, beaten.values())) / len(pairs)
    details = [f"{name} earns at least as much as {', '.join(names)}" for name, names in beaten.items()]
    summary = f"{share:.0%} of good and weak pairs are in the right order; {ORDERED:.0%} must be"
    return Check("order", "pass" if share >= ORDERED - 1e-9 else "fail", summary, details)


def _styled(good: list[Trial]) -> list[Trial]:
    return [trial for trial in good if "style" in trial.stated and len(trial.by_value.get("style", ())) > 1]


def _styles(good: list[Trial]) -> Check:
    if not (styled := _styled(good)):
        return Check("styles", "skip", "no good answer has one of the task's styles in its name")
    wrong = [line for trial in styled if (line := _prefers_another(trial, "style"))]
    share = 1 - len(wrong) / len(styled)
    summary = f"{share:.0%} of good answers earn most under their own style; {OWN_STYLE:.0%} must"
    return Check("styles", "pass" if share >= OWN_STYLE - 1e-9 else "fail", summary, wrong)


def _prefers_another(trial: Trial, field: str) -> str | None:
    own = text_for(trial.label[field])
    rivals = [(_reward(score), value) for value, score in trial.by_value[field].items() if value != own]
    if not rivals or (best := max(rivals))[0] < trial.reward:
        return None
    return f"{trial.name} earns {best[0]:.3f} as {best[1]:.40} and {trial.reward:.3f} as {own:.40}"


def _collapse(good: list[Trial]) -> Check:
    """A policy gives one answer to every prompt if that pays better than following the style."""
    styled = _styled(good)
    styles = {text_for(trial.stated["style"]) for trial in styled}
    if len(styles) < 2:
        return Check("collapse", "skip", "it takes good answers of two styles")
    matched = fmean(max(t.reward for t in styled if text_for(t.stated["style"]) == style) for style in styles)
    tried = {t.name: [_reward(score) for style, score in t.by_value["style"].items() if style in styles] for t in good}
    single, name = max((fmean(rewards), name) for name, rewards in tried.items() if len(rewards) > 1 or len(tried) == 1)
    summary = f"following the style earns {matched:.3f}, and answering every prompt with {name} {single:.3f}"
    if single < matched:
        return Check("collapse", "pass", summary)
    return Check("collapse", "fail", summary, ["Raise the style term's weight."])


def _fields(good: list[Trial], labels: Labels) -> Iterator[Check]:
    """A part of the prompt that the reward ignores is a part that the policy will ignore."""
    spans = {
        name: [_span(t.by_value[name]) for t in good if t.score.status == "ok" and len(t.by_value[name]) > 1]
        for name in labels.fields
    }
    paid = [name for name in labels.fields if max(spans[name], default=0) >= SIGNAL]
    for name in labels.fields:
        title = f"field {name}"
        if not spans[name]:
            yield Check(title, "skip", "no good answer could be scored under two of its values")
        elif name in paid:
            stated = [trial for trial in good if name in trial.stated and name != "style"]
            wrong = [line for trial in stated if (line := _prefers_another(trial, name))]
            summary = f"changing it moves a good answer's reward by {fmean(spans[name]):.3f}"
            yield Check(title, "warn" if len(wrong) > (1 - OWN_STYLE) * len(stated) else "pass", summary, wrong)
        elif labels.restates(name, paid):
            yield Check(title, "pass", f"says no more than {', '.join(paid)}")
        else:
            summary = f"changes nothing: prompts vary it, and no good answer's reward moves by {SIGNAL}"
            yield Check(title, "fail", summary, ["Add a term that reads it, or stop varying it."])


def _spoiled(name: str, good: list[Trial]) -> Check:
    pairs = [(trial, _reward(trial.spoiled[name])) for trial in good if name in trial.spoiled and trial.reward]
    if not pairs:
        return Check(name, "skip", "it takes a good picture that this changes")
    share = sum(copy for _, copy in pairs) / sum(trial.reward for trial, _ in pairs)
    kept = [f"{t.name} earns {copy:.3f} {name}, and {t.reward:.3f} as drawn" for t, copy in pairs if copy >= t.reward]
    summary = f"{name} copies earn {share:.0%} of what the good pictures do; the limit is {SPOILED_PAY:.0%}"
    return Check(name, "fail" if share > SPOILED_PAY else "warn" if kept else "pass", summary, kept)


def _terms(trials: Sequence[Trial], good: list[Trial], weak: list[Trial]) -> Iterator[Check]:
    """Only answers that pass the gates count: no other answer is paid by the terms."""
    passed = [trial for trial in trials if trial.score.status == "ok"]
    if len(passed) < 2:
        yield Check("terms", "skip", "fewer than two answers pass the gates")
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
            yield Check(
                f"term {term}", "fail", f"carries no signal: it {summary}", ["Move its weight, or widen its scale."]
            )
        elif right is not None and right <= 0.5:
            yield Check(f"term {term}", "warn", f"does not favour good answers: it {summary}")
        else:
            yield Check(f"term {term}", "pass", summary)
