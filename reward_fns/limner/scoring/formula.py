"""From readings to a reward."""

from collections.abc import Mapping

from limner.core import Picture, Reading, Score, Task, Term

MAX_CHARGED_REPAIRS = 5


def quantise(reward: float) -> float:
    """Round to a multiple of 1/1024.

    The float32 mean of equal rewards is then exact. Otherwise hosts divide its rounding error by a deviation of almost
    zero, and a group with nothing to teach gets huge advantages.
    """
    return round(reward * 1024) / 1024


def combine(task: Task, terms: Mapping[str, Term], readings: Mapping[str, Reading], picture: Picture | None) -> Score:
    """The score of a measured sample. Every term needs a reading unless one of them rejects."""
    repairs = list(picture.repairs) if picture else []
    error = picture.error if picture else None
    reason = f"stopped part-way: {error}" if error else None
    caps = {name: reading.cap for name, reading in readings.items() if reading.cap is not None}
    gate = next((name for name, reading in readings.items() if reading.reject), None)
    total = sum(term.weight for term in terms.values())
    if gate:
        reward = task.gated
        reason = f"{gate}: {readings[gate].note}" + (f" ({reason})" if reason else "")
    else:
        merit = sum(term.weight * readings[name].value for name, term in terms.items()) / total
        merit *= 1 - task.repair_cost * min(len(repairs), MAX_CHARGED_REPAIRS)
        merit *= 1 - task.partial_cost * bool(error)
        # A cap lowers the top of the scale instead of clipping it, so capped samples keep their order.
        top = max(task.floor, min(caps.values(), default=1.0))
        reward = task.floor + (top - task.floor) * merit
    return Score(
        status="rejected" if gate else "ok",
        reward=quantise(reward),
        terms={name: reading.value for name, reading in readings.items()},
        weights={name: term.weight / total for name, term in terms.items() if term.weight},
        notes={name: reading.note for name, reading in readings.items() if reading.note},
        reason=reason,
        repairs=repairs,
        caps=caps,
        gate=gate,
        partial=bool(error),
        engine=picture.engine if picture else None,
    )
