"""The faults that a run is watched for, and what to try for each. docs/monitoring.md states the same rules."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from limner.health.dependence import Dependence
from limner.health.falls import MIN_GROUPS, Peak
from limner.runs.appearance import Evidence
from limner.runs.tally import RATES, Category, Mean, Tally

KINDS = (
    "saturated",
    "flat_term",
    "flat_groups",
    "collapse",
    "gate_bias",
    "repaired",
    "truncated",
    "unscored",
    "rejected",
    "first_turn_falls",
    "reward_falls",
    "ignored_field",
)

MIN_SAMPLES = 96
MIN_EPISODES = 32
ONE_PICTURE: Mapping[Evidence, float] = {"embeddings": 0.93, "pixels": 0.9, "code": 0.75}
"""The mean cosine across categories from which the pictures count as one."""

_RISING = {
    "repaired": (
        "of the sketches need repairs",
        math.inf,
        "The policy relies on the repairs. Raise `tasks.NAME.repair_cost`, and correct the commonest mistake in the "
        "system prompt.",
    ),
    "truncated": (
        "of the replies are cut off",
        0.3,
        "Raise `max_response_tokens`, check that thinking is off, and look for replies that repeat themselves.",
    ),
    "unscored": (
        "of the samples are unscored",
        0.05,
        "The fault is on the reward's side. Read the reasons of unscored samples and run `limner doctor`; if the "
        "judge is overloaded, lower `judge.concurrency`.",
    ),
}


@dataclass(frozen=True)
class Alarm:
    kind: str
    """One of KINDS."""
    subject: str
    """The term, the label's field, or the gate and category, that it is about. Empty if it is about the whole run."""
    message: str
    advice: str
    is_harmful: bool = True
    """Training suffers while it holds. Otherwise it is worth knowing, and no more."""
    category: Category | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.advice}"


class Baseline(NamedTuple):
    """The run at its best so far."""

    rates: Mapping[str, Mean] = {}
    """The lowest of each of RATES."""
    variety: Mapping[Evidence, float] = {}
    """The widest distance across categories."""
    first_turn: tuple[Mean, Mean] | None = None
    """The highest reward of episodes' first turns, and what the same episodes gained by their last."""
    best_rates: Mapping[str, float] = {}
    """The same rates over a stretch as short as the recent one, so that none of a decline is in them."""
    reward: Peak = Peak()
    fields: Mapping[str, float] = {}
    """For each field of the labels that the pictures have clearly depended on, its largest share."""


def improved(baseline: Baseline, earlier: Sequence[Tally], recent: Tally, fields: Mapping[str, Dependence]) -> Baseline:
    """The baseline, with whatever was better in the recent steps or in the `earlier` ones just before them."""
    rates, variety, first_turn = dict(baseline.rates), dict(baseline.variety), baseline.first_turn
    for kind in RATES:
        rate = sum((tally.overall.get(kind, Mean()) for tally in earlier), Mean())
        if rate.count >= MIN_SAMPLES and (kind not in rates or rate.value < rates[kind].value):
            rates[kind] = rate
    if (similarity := recent.similarity()) and similarity.samples >= MIN_SAMPLES:
        variety[similarity.evidence] = max(variety.get(similarity.evidence, 0), 1 - similarity.across)
    first, gain = recent.overall["first_turn_reward"], recent.overall["episode_gain"]
    if gain.count >= MIN_EPISODES:
        # A mean over few episodes gives way to one over more, unless that one is clearly lower.
        more_reliable = first_turn and first.count > first_turn[0].count and first.value > first_turn[0].value - 0.02
        if first_turn is None or first.value > first_turn[0].value or more_reliable:
            first_turn = first, gain
    best_rates = {
        kind: min(baseline.best_rates.get(kind, 1), recent.overall[kind].value)
        for kind in RATES
        if recent.overall[kind].count >= MIN_SAMPLES
    }
    shares = {
        name: max(found.share, baseline.fields.get(name, 0)) for name, found in fields.items() if found.errors > 8
    }
    best_rates, shares = {**baseline.best_rates, **best_rates}, {**baseline.fields, **shares}
    return Baseline(rates, variety, first_turn, best_rates, baseline.reward, shares)


def diagnose(
    recent: Tally, longer: Sequence[Tally], baseline: Baseline, fields: Mapping[str, Dependence]
) -> list[Alarm]:
    """`longer` reaches further back than `recent`, for the rules that split the samples by category."""
    found = (
        _rejected(recent, baseline),
        _reward_falls(recent, longer, baseline),
        _ignored_fields(recent, baseline, fields),
        _flat_terms(recent),
        _flat_groups(recent),
        _collapse(recent, baseline),
        _gate_bias(longer),
        _rising(recent, baseline),
        _first_turn_falls(recent, baseline),
    )
    return [alarm for alarms in found for alarm in alarms]


def _rejected(recent: Tally, baseline: Baseline) -> Iterator[Alarm]:
    now, before = recent.overall["rejected"], baseline.rates.get("rejected")
    enough = now.count >= MIN_SAMPLES
    risen = before if before and enough and _above(now, before, 0.25) else None
    if not (risen or (enough and now.value >= 0.5) or (now.count >= 16 and now.value >= 0.75)):
        return
    reasons = ", ".join(f"{reason} ({count / now.count:.0%})" for reason, count in recent.rejections.most_common(3))
    since = f", up from {baseline.best_rates.get('rejected', risen.value):.0%}" if risen else ""
    yield Alarm(
        "rejected",
        "",
        f"{now.value:.0%} of the samples are rejected{since}, and the mean "
        f"reward is {recent.overall['reward_mean'].value:.3f}. The commonest reasons: {reasons}.",
        "Read a few rejected samples. If they hold no drawing or cannot run, check the chat template, the system "
        "prompt and `max_response_tokens`. If they have decayed, lower `learning_rate` and resume from an earlier "
        "checkpoint. If a gate rejects good pictures, loosen it and run `limner audit`.",
    )


def _reward_falls(recent: Tally, longer: Sequence[Tally], baseline: Baseline) -> Iterator[Alarm]:
    now = recent.overall["group_reward"]
    if best := baseline.reward.fallen_from(now, longer):
        steps = f"step {best.last}" if best.first == best.last else f"steps {best.first} to {best.last}"
        yield Alarm(
            "reward_falls",
            "",
            f"The mean reward has fallen from {best.reward.value:.2f}, its best at {steps}, to {now.value:.2f}.",
            f"Lower `learning_rate`, or add a KL penalty, and resume from a checkpoint of {steps}.",
        )


def _ignored_fields(recent: Tally, baseline: Baseline, fields: Mapping[str, Dependence]) -> Iterator[Alarm]:
    """An embedding can miss a small detail, so a field that never showed is reported only if a term has its name."""
    for name, now in sorted(fields.items()):
        advice = (
            f"Raise `condition` on the term that checks {name}, and run `limner audit` to see what ignoring it earns."
        )
        if name in baseline.fields and now.share < baseline.fields[name] / 4 and now.errors < 3:
            message = (
                f"The pictures have stopped depending on the label's {name}: it explained {baseline.fields[name]:.0%} "
                f"of the differences between prompts, and now {max(now.share, 0):.0%}."
            )
            yield Alarm("ignored_field", name, message, advice)
        elif name not in baseline.fields and name in recent.terms and now.errors < 1:
            message = f"The pictures show no sign yet of depending on the label's {name}."
            yield Alarm("ignored_field", name, message, f"That is usual early on. {advice}", is_harmful=False)


def _flat_terms(recent: Tally) -> Iterator[Alarm]:
    for name, spread in recent.spreads.items():
        if name not in recent.weighted or spread.count < MIN_GROUPS:
            continue
        mean = recent.terms[name].value
        seen = f"averages {mean:.2f} and varies by {spread.value:.3f} within a group"
        if mean >= 0.95 and spread.value < 0.03:
            advice = f"Keep it if it checks the prompt. If not, move `terms.{name}.weight` to a term that still varies."
            yield Alarm("saturated", name, f"The term {name} has saturated: it {seen}.", advice, is_harmful=False)
        elif spread.value < 0.005:
            advice = (
                f"It teaches nothing. Widen its scale so that poor samples differ too, or lower `terms.{name}.weight`; "
                "`limner rescore` shows the effect."
            )
            yield Alarm(
                "flat_term",
                name,
                f"The term {name} no longer tells samples apart: it {seen}.",
                advice,
                is_harmful=False,
            )


def _flat_groups(recent: Tally) -> Iterator[Alarm]:
    flat, level = recent.overall["flat_groups"], recent.overall["flat_reward"].value
    if flat.count < MIN_GROUPS or flat.value < 0.5:
        return
    if level <= 0.1:
        advice = "Nearly everything fails. Read why samples are rejected, then ease the prompts or the gate at fault."
    elif level >= 0.9:
        advice = "The policy has mastered these prompts. Move to harder ones, or add a stricter term."
    else:
        advice = "Raise `temperature` or `samples`, and check that the weighted terms still vary."
    message = f"{flat.value:.0%} of the groups give every sample the same reward ({level:.2f} on average)."
    yield Alarm("flat_groups", "", message, advice)


def _collapse(recent: Tally, baseline: Baseline) -> Iterator[Alarm]:
    similarity = recent.similarity()
    if similarity is None or similarity.samples < MIN_SAMPLES / 2:
        return
    distance = 1 - similarity.across
    # ONE_PICTURE suits the default embedder. This test suits any: the distance across categories has halved, and is now
    # little more than the distance within one.
    shrunk = distance < baseline.variety.get(similarity.evidence, 0) / 2 and distance < 1.25 * (1 - similarity.within)
    if similarity.across >= ONE_PICTURE[similarity.evidence] or shrunk:
        field = " or ".join(sorted({category.field for category in recent.drawn}))
        yield Alarm(
            "collapse",
            "",
            f"The policy draws one picture whatever the {field}: by their {similarity.evidence}, samples that differ "
            f"in {field} have a similarity of {similarity.across:.2f}, and the others {similarity.within:.2f}.",
            f"Raise `condition` on the term that checks {field}, or `variety.weight`, and resume from a checkpoint "
            "before the collapse.",
        )


def _gate_bias(longer: Sequence[Tally]) -> Iterator[Alarm]:
    drawn = sum((tally.drawn for tally in longer), Counter[Category]())
    gated = sum((tally.gated for tally in longer), Counter[tuple[str, Category]]())
    for (gate, category), count in sorted(gated.items()):
        here = Mean.of_share(count, drawn[category])
        everywhere = sum(n for (name, _), n in gated.items() if name == gate)
        others = Mean.of_share(everywhere - count, drawn.total() - here.count)
        if min(here.count, others.count) >= 24 and here.value >= 2.5 * others.value and _above(here, others, 0.2):
            field, value = category
            yield Alarm(
                "gate_bias",
                f"{gate}/{value}",
                f"The gate {gate} rejects {here.value:.0%} of the {value} pictures and {others.value:.0%} of the rest.",
                f"Look at the rejected {value} pictures. If they are good, loosen the gate and check it with "
                f"`limner audit`, or the policy will learn to avoid that {field}.",
                category=category,
            )


def _rising(recent: Tally, baseline: Baseline) -> Iterator[Alarm]:
    for kind, (what, too_high, advice) in _RISING.items():
        now, before = recent.overall[kind], baseline.rates.get(kind)
        if now.count < MIN_SAMPLES:
            continue
        if before and _above(now, before, 0.1):
            best = baseline.best_rates.get(kind, before.value)
            yield Alarm(kind, "", f"{now.value:.0%} {what}, up from {best:.0%}.", advice, kind != "repaired")
        elif now.value >= too_high:
            yield Alarm(kind, "", f"{now.value:.0%} {what}.", advice)


def _first_turn_falls(recent: Tally, baseline: Baseline) -> Iterator[Alarm]:
    first, gain = recent.overall["first_turn_reward"], recent.overall["episode_gain"]
    if baseline.first_turn is None or gain.count < MIN_EPISODES:
        return
    first_before, gain_before = baseline.first_turn
    if _above(first_before, first, 0.05) and _above(gain, gain_before, 0.05, errors=3):
        yield Alarm(
            "first_turn_falls",
            "",
            f"The first turn's reward has fallen from {first_before.value:.2f} to {first.value:.2f}, while the gain by "
            f"the last turn has grown from {gain_before.value:.2f} to {gain.value:.2f}.",
            "The gain comes from worse first drawings, not from better revisions. Pay the first turn too, with "
            "`episode.weights` such as [1, 2].",
        )


def _above(high: Mean, low: Mean, margin: float, errors: float = 6) -> bool:
    """Whether one mean exceeds another by a margin and by so many standard errors.

    The default is as high as six because the test is repeated at every step, and the samples of a group are not
    independent.
    """
    error = (high + low).deviation * math.sqrt(1 / high.count + 1 / low.count)
    return high.value - low.value >= max(margin, errors * error)
