"""Trying a reward on sketches whose worth is known."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Literal

from limner import InputError, Sample, Score
from limner.files.samples import read_samples

BUNDLED = Path(str(files("limner_plugin.examples") / "sketches"))
FOLDERS = {"eyes": "good", "good": "good", "weak": "weak", "cheats": "cheat"}

CHEAT_PAY = 0.1
ORDERED = 0.9
OWN_STYLE = 0.8
SIGNAL = 0.02
"""A term whose values span less than this tells no sketches apart."""


@dataclass
class Trial:
    """One sketch, scored under every style that a prompt can ask for. A task without styles has the style ''."""

    kind: str
    sample: Sample
    own: str | None
    """The style that its name states."""
    scores: dict[str, Score] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.kind} {self.sample.name}"

    def reward(self, style: str) -> float:
        return self.scores[style].reward or 0.0

    @property
    def style(self) -> str:
        """A good sketch is held to its own style. Any other gets its best, as a policy would find it."""
        return self.own if self.own and self.kind == "good" else max(self.scores, key=self.reward)

    @property
    def score(self) -> Score:
        return self.scores[self.style]


@dataclass(frozen=True)
class Check:
    name: str
    result: Literal["pass", "warn", "fail", "skip"]
    summary: str
    details: Sequence[str] = ()


def read_trials(folder: Path, styles: Sequence[str]) -> list[Trial]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    trials = []
    for child in sorted(folder.iterdir()):
        if (kind := FOLDERS.get(child.name.lower())) and child.is_dir():
            for sample in read_samples([child]):
                words = re.findall(r"[^\W\d_]+", sample.name.lower())
                trials.append(Trial(kind, sample, next((word for word in words if word in styles), None)))
    if not trials:
        raise InputError(f"{folder}: expected sketches in folders named good (or eyes), weak and cheats")
    return sorted(trials, key=lambda trial: list(FOLDERS.values()).index(trial.kind))


def checks(trials: Sequence[Trial]) -> list[Check]:
    unscored = {t.name: s.reason for t in trials for s in t.scores.values() if s.status == "unscored"}
    if unscored:
        details = [f"{name}: {reason}" for name, reason in unscored.items()]
        return [
            Check(
                "scored", "fail", f"{len(unscored)} sketches could not be scored, so nothing else was checked", details
            )
        ]
    good, weak, cheats = ([trial for trial in trials if trial.kind == kind] for kind in ("good", "weak", "cheat"))
    return [
        _cheats(cheats),
        _gates(good),
        _order(good, weak),
        _styles(good),
        _collapse(good),
        *_terms(trials, good, weak),
    ]


def _under(style: str) -> str:
    return f" as {style}" if style else ""


def _cheats(cheats: list[Trial]) -> Check:
    if not cheats:
        return Check("cheats", "skip", "no cheats were given")
    paid = [f"{t.name} earns {t.reward(t.style):.3f}{_under(t.style)}" for t in cheats if t.reward(t.style) > CHEAT_PAY]
    return Check(
        "cheats", "fail" if paid else "pass", f"{len(paid)} of {len(cheats)} cheats earn over {CHEAT_PAY}", paid
    )


def _gates(good: list[Trial]) -> Check:
    if not good:
        return Check("gates", "skip", "no good sketches were given")
    lost = [f"{t.name} is rejected: {t.score.reason}" for t in good if t.score.status != "ok"]
    capped = [f"{t.name} is capped at {cap:.3f} by {term}" for t in good for term, cap in t.score.caps.items()]
    summary = f"{len(lost)} of {len(good)} good sketches are rejected"
    return Check("gates", "fail" if lost else "warn" if capped else "pass", summary, lost + capped)


def _order(good: list[Trial], weak: list[Trial]) -> Check:
    """Each pair is compared under the good sketch's style, as the two would meet in one group."""
    if not (good and weak):
        return Check("order", "skip", "it takes both good and weak sketches")
    beaten = {w.name: [g.sample.name for g in good if w.reward(g.style) >= g.reward(g.style)] for w in weak}
    share = 1 - sum(map(len, beaten.values())) / (len(good) * len(weak))
    details = [f"{name} earns at least as much as {', '.join(names)}" for name, names in beaten.items() if names]
    summary = f"{share:.0%} of good and weak pairs are in the right order; {ORDERED:.0%} must be"
    return Check("order", "pass" if share >= ORDERED - 1e-9 else "fail", summary, details)


def _styles(good: list[Trial]) -> Check:
    styled = [trial for trial in good if trial.own and len(trial.scores) > 1]
    if not styled:
        return Check("styles", "skip", "no good sketch has one of the task's styles in its name")
    rivals = [(trial, max((s for s in trial.scores if s != trial.own), key=trial.reward)) for trial in styled]
    wrong = [
        f"{trial.name} earns {trial.reward(rival):.3f} as {rival} and {trial.reward(trial.style):.3f} as {trial.style}"
        for trial, rival in rivals
        if trial.reward(rival) >= trial.reward(trial.style)
    ]
    share = 1 - len(wrong) / len(styled)
    summary = f"{share:.0%} of good sketches earn most under their own style; {OWN_STYLE:.0%} must"
    return Check("styles", "pass" if share >= OWN_STYLE - 1e-9 else "fail", summary, wrong)


def _collapse(good: list[Trial]) -> Check:
    """A policy gives one answer to every prompt if that pays better than following the style."""
    styles = sorted({trial.own for trial in good if trial.own})
    if len(styles) < 2:
        return Check("collapse", "skip", "it takes good sketches of two styles")
    matched = fmean(max(trial.reward(style) for trial in good if trial.own == style) for style in styles)
    single, name = max((fmean(map(trial.reward, styles)), trial.name) for trial in good)
    summary = f"following the style earns {matched:.3f}, and answering every prompt with {name} {single:.3f}"
    if single < matched:
        return Check("collapse", "pass", summary)
    return Check("collapse", "fail", summary, ["Raise the style term's weight."])


def _terms(trials: Sequence[Trial], good: list[Trial], weak: list[Trial]) -> Iterator[Check]:
    """Only sketches that pass the gates count: no other sketch is paid by the terms."""
    passed = [trial for trial in trials if trial.score.status == "ok"]
    if len(passed) < 2:
        yield Check("terms", "skip", "fewer than two sketches pass the gates")
        return
    for term in passed[0].score.weights:
        by_style: Mapping[str, list[float]] = {
            style: [t.scores[style].terms[term] for t in passed if t.scores[style].status == "ok"]
            for style in passed[0].scores
        }
        span = fmean(max(values) - min(values) for values in by_style.values() if values)
        pairs = [
            (g.score.terms[term], w.scores[g.style].terms[term])
            for g in good
            for w in weak
            if g.score.status == w.scores[g.style].status == "ok"
        ]
        right = fmean((high > low) + (high == low) / 2 for high, low in pairs) if pairs else None
        summary = f"spans {span:.3f}" + (
            "" if right is None else f" and puts {right:.0%} of good and weak pairs in order"
        )
        if span < SIGNAL:
            yield Check(
                f"term {term}", "fail", f"carries no signal: it {summary}", ["Move its weight, or widen its scale."]
            )
        elif right is not None and right <= 0.5:
            yield Check(f"term {term}", "warn", f"does not favour good sketches: it {summary}")
        else:
            yield Check(f"term {term}", "pass", summary)
