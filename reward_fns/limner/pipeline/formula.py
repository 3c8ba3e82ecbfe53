"""From readings to a reward."""

import math
from collections.abc import Mapping, Sequence

from limner.core import Drawing, Reading, Score, Task, Term
from limner.core.errors import InputError

MAX_CHARGED_REPAIRS = 5


def quantise(reward: float) -> float:
    """Round to a multiple of 1/1024.

    The float32 mean of equal rewards is then exact. Otherwise hosts divide its rounding error by a deviation of almost
    zero, and a group with nothing to teach gets huge advantages.
    """
    return round(reward * 1024) / 1024


def combine(task: Task, terms: Mapping[str, Term], readings: Mapping[str, Reading], drawing: Drawing) -> Score:
    """The score of a measured sample. Every term needs a reading unless one of them rejects."""
    reason = partial_reason(drawing)
    caps = {name: reading.cap for name, reading in readings.items() if reading.cap is not None}
    gate = next((name for name, reading in readings.items() if reading.reject), None)
    total = sum(term.weight for term in terms.values())
    factors = {} if gate else _factors(task, terms, readings, drawing)
    if gate:
        reward = task.gated
        reason = f"{gate}: {readings[gate].note}" + (f" ({reason})" if reason else "")
    else:
        mean = sum(term.weight * readings[name].value for name, term in terms.items()) / total
        merit = mean * math.prod(factors.values())
        # A cap lowers the top of the scale instead of clipping it, so capped samples keep their order.
        top = max(task.floor, min(caps.values(), default=1.0))
        reward = task.floor + (top - task.floor) * merit
    return drawing.score(
        status="rejected" if gate else "ok",
        reward=quantise(reward),
        terms={name: reading.value for name, reading in readings.items()},
        weights={name: term.weight / total for name, term in terms.items() if term.weight},
        factors=factors,
        floor=task.floor,
        notes={name: reading.note for name, reading in readings.items() if reading.note},
        outlines={name: reading.outlines for name, reading in readings.items() if reading.outlines},
        reason=reason,
        cause="gate" if gate else None,
        caps=caps,
        gate=gate,
    )


def _factors(
    task: Task, terms: Mapping[str, Term], readings: Mapping[str, Reading], drawing: Drawing
) -> dict[str, float]:
    factors = {name: 1 - term.condition * (1 - readings[name].value) for name, term in terms.items() if term.condition}
    if drawing.picture and drawing.picture.repairs:
        factors["repairs"] = 1 - task.repair_cost * min(len(drawing.picture.repairs), MAX_CHARGED_REPAIRS)
    if drawing.picture and drawing.picture.error:
        factors["partial"] = 1 - task.partial_cost
    return factors


def partial_reason(drawing: Drawing) -> str | None:
    return f"stopped part-way: {drawing.picture.error}" if drawing.picture and drawing.picture.error else None


def stored_reading(score: Score, term: str) -> Reading:
    """The reading that `combine` put into a score."""
    note, outlines = score.notes.get(term, ""), score.outlines.get(term, {})
    return Reading(score.terms[term], note, term == score.gate, score.caps.get(term), outlines)


def own_score(episode: Score) -> Score:
    """The last turn's score as it was before `pay_episode`."""
    if episode.last_turn or not episode.turn_rewards:
        return episode.last_turn or episode
    return episode.model_copy(update={"reward": episode.turn_rewards[-1], "turn_rewards": []})


def pay_episode(earlier: Sequence[Score], last: Score, weights: Sequence[float] | None) -> Score:
    """The last turn's score, with what the whole episode is paid: that turn alone, or a weighted mean of all.

    If the episode ended early, its last turn also takes the weights of the turns that never came.
    """
    rewards = [turn.reward for turn in (*earlier, last)]
    if weights and len(weights) < len(rewards):
        raise InputError(f"an episode has {len(rewards)} turns, and episode.weights has only {len(weights)} numbers")
    paid: dict[str, object] = {"turn_rewards": rewards}
    if unscored := next((turn for turn in (*earlier, last) if turn.reward is None), None):
        paid |= {"status": "unscored", "reward": None, "reason": unscored.reason, "cause": None, "gate": None}
        paid["last_turn"] = None if last.reward is None else last
    elif weights:
        total = sum(weight * (rewards[min(turn, len(earlier))] or 0.0) for turn, weight in enumerate(weights))
        paid["reward"] = quantise(total / sum(weights))
    return last.model_copy(update=paid)
