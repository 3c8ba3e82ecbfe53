"""The faults that a run is watched for, and what to try for each. docs/health.md states the same rules."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from limner.health.similarity import Evidence
from limner.health.tally import Mean, Tally

KINDS = ("saturated", "flat_term", "flat_groups", "collapse", "gate_bias", "repaired", "truncated", "unscored")

MIN_GROUPS = 12
MIN_SAMPLES = 96
ONE_PICTURE: Mapping[Evidence, float] = {"embeddings": 0.93, "pixels": 0.9, "code": 0.75}
"""The mean cosine across styles from which the pictures count as one."""

_RISING = {
    "repaired": (
        "of the sketches need repairs",
        math.inf,
        "The policy is leaning on the repairs. Raise the task's repair_cost, and correct the commonest mistake in the "
        "system prompt.",
    ),
    "truncated": (
        "of the replies are cut off",
        0.3,
        "Raise the trainer's limit on new tokens, check that thinking is off, and look for replies that repeat "
        "themselves.",
    ),
    "unscored": (
        "of the samples are unscored",
        0.05,
        "The fault is on the reward's side. Read the reasons of unscored samples and run `limner doctor`; if the "
        "judge is overloaded, lower its concurrency.",
    ),
}


@dataclass(frozen=True)
class Alarm:
    kind: str
    """One of KINDS."""
    subject: str
    """The term, or the gate and style, that it is about. Empty if it is about the whole run."""
    message: str
    advice: str

    def __str__(self) -> str:
        return f"{self.message} {self.advice}"


@dataclass(frozen=True)
class Past:
    """The run at its best before the recent steps."""

    rates: Mapping[str, Mean]
    variety: Mapping[Evidence, float]
    """The widest distance across styles so far."""


def diagnose(recent: Tally, longer: Tally, past: Past) -> list[Alarm]:
    """`longer` reaches further back than `recent`, for the rules that split the samples by style."""
    found = (
        _dead_terms(recent),
        _flat_groups(recent),
        _collapse(recent, past),
        _gate_bias(longer),
        _rising(recent, past),
    )
    return [alarm for alarms in found for alarm in alarms]


def _dead_terms(recent: Tally) -> Iterator[Alarm]:
    for name, spread in recent.spreads.items():
        if name not in recent.weighted or spread.count < MIN_GROUPS:
            continue
        mean = recent.terms[name].value
        seen = f"averages {mean:.2f} and varies by {spread.value:.3f} within a group"
        if mean >= 0.95 and spread.value < 0.03:
            advice = "Move its weight to a term that still varies (its caps stay), or make it harder."
            yield Alarm("saturated", name, f"The term {name} has saturated: it {seen}.", advice)
        elif spread.value < 0.005:
            advice = (
                "It teaches nothing. Widen its scale so that poor samples differ too, or move its weight; "
                "`limner rescore` shows the effect."
            )
            yield Alarm("flat_term", name, f"The term {name} no longer tells samples apart: it {seen}.", advice)


def _flat_groups(recent: Tally) -> Iterator[Alarm]:
    flat, level = recent.overall["flat_groups"], recent.overall["flat_reward"].value
    if flat.count < MIN_GROUPS or flat.value < 0.5:
        return
    if level <= 0.1:
        advice = "Nearly everything fails. Read why samples are rejected, then ease the prompts or the gate at fault."
    elif level >= 0.9:
        advice = "The policy has mastered these prompts. Move to harder ones, or add a stricter term."
    else:
        advice = "Raise the sampling temperature or the group size, and check that the weighted terms still vary."
    message = f"{flat.value:.0%} of the groups give every sample the same reward ({level:.2f} on average)."
    yield Alarm("flat_groups", "", message, advice)


def _collapse(recent: Tally, past: Past) -> Iterator[Alarm]:
    likeness = recent.likeness()
    if likeness is None or likeness.samples < MIN_SAMPLES / 2:
        return
    distance = 1 - likeness.across
    # The second rule holds for any embedder: half the variety is gone, and style explains little of the rest.
    shrunk = distance < past.variety.get(likeness.evidence, 0) / 2 and distance < 1.25 * (1 - likeness.within)
    if likeness.across >= ONE_PICTURE[likeness.evidence] or shrunk:
        yield Alarm(
            "collapse",
            "",
            f"The policy paints one picture whatever the style: by their {likeness.evidence}, samples of different "
            f"styles have a likeness of {likeness.across:.2f}, and samples of one style {likeness.within:.2f}.",
            "Raise the style term's weight, rate down the repeated picture and refit the probe, then resume from a "
            "checkpoint before the collapse.",
        )


def _gate_bias(longer: Tally) -> Iterator[Alarm]:
    for (gate, style), count in sorted(longer.gated.items()):
        here = Mean(count, longer.drawn[style])
        everywhere = sum(n for (name, _), n in longer.gated.items() if name == gate)
        others = Mean(everywhere - count, longer.drawn.total() - here.count)
        if min(here.count, others.count) >= 24 and here.value >= 2.5 * others.value and _above(here, others, 0.2):
            yield Alarm(
                "gate_bias",
                f"{gate}/{style}",
                f"The gate {gate} rejects {here.value:.0%} of the {style} pictures and {others.value:.0%} of the rest.",
                f"Look at the rejected {style} pictures. If they are good, loosen the gate and check it with "
                "`limner audit`, or the policy will learn to avoid the style.",
            )


def _rising(recent: Tally, past: Past) -> Iterator[Alarm]:
    for kind, (what, too_high, advice) in _RISING.items():
        now, before = recent.overall[kind], past.rates.get(kind)
        if now.count < MIN_SAMPLES:
            continue
        if before and _above(now, before, 0.1):
            yield Alarm(kind, "", f"{now.value:.0%} {what}, up from {before.value:.0%}.", advice)
        elif now.value >= too_high:
            yield Alarm(kind, "", f"{now.value:.0%} {what}.", advice)


def _above(high: Mean, low: Mean, margin: float) -> bool:
    """Whether one rate exceeds another by a margin and by six standard errors.

    Six, because the test is repeated at every step and the samples of a group are not independent.
    """
    rate = (high.total + low.total) / (high.count + low.count)
    error = math.sqrt(rate * (1 - rate) * (1 / high.count + 1 / low.count))
    return high.value - low.value >= max(margin, 6 * error)
