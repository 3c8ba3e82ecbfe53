"""What a term reads, and the score that the readings make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

Status = Literal["ok", "rejected", "unscored"]

Cause = Literal["truncated", "no drawing", "cannot run", "over budget", "not allowed", "gate", "other"]

Polygon = Sequence[tuple[float, float]]
"""Points as (x, y), from 0 to 1 across and down the picture."""

_CAUSES: dict[str, Cause] = {
    "truncated": "truncated",
    "no sketch": "no drawing",
    "syntax error": "cannot run",
    "no picture": "cannot run",
    "over budget": "over budget",
}


def cause_in(message: str) -> Cause:
    """The cause that a message starts with. Use it only on text from outside: a browser's page, or an old log."""
    return _CAUSES.get(message.partition(":")[0], "other")


class Rejected(Exception):
    """Raised by `Task.picture` or a term when the completion is at fault: no sketch, cannot run, over budget."""

    cause: Cause = "other"

    def __init__(self, *message: object, cause: Cause = "other") -> None:
        super().__init__(*message)
        self.cause = cause


@dataclass(frozen=True)
class Reading:
    """What a term saw: a value in [0, 1] and why. A gate may also reject the sample or cap its reward."""

    value: float
    note: str = ""
    reject: bool = False
    cap: float | None = None
    outlines: Mapping[str, Sequence[Polygon]] = field(default_factory=dict, hash=False)
    """The parts that the term found, by name. The viewer lays them over the picture."""


class Receipt(BaseModel):
    """What `Scorer.vary` needs to know of a sample. A score has one only if the config turns variety on."""

    id: str
    """The sample's record in the run log."""
    embedding: str = Field(repr=False)
    """Little-endian float16 values in base64."""


class Score(BaseModel):
    """The verdict on one sample. `reward` is None exactly when the status is `unscored`."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    status: Status
    reward: float | None
    terms: dict[str, float] = {}
    weights: dict[str, float] = {}
    """Each weighted term's share of the weighted mean."""
    factors: dict[str, float] = {}
    """What multiplied that mean: a factor for each condition, by its term's name, and `repairs` and `partial`."""
    floor: float | None = None
    """The least that the task pays an `ok` sample."""
    reason: str | None = None
    """Why the sample was rejected or unscored, or why an `ok` sketch stopped part-way."""
    cause: Cause | None = None
    """The kind of rejection, for code to read."""
    repairs: list[str] = []
    notes: dict[str, str] = {}
    """Each term's explanation."""
    caps: dict[str, float] = {}
    gate: str | None = None
    """The term that rejected the sample, if one did."""
    outlines: dict[str, dict[str, list[list[tuple[float, float]]]]] = Field(default={}, repr=False)
    """By term, the parts that it found in the picture."""
    partial: bool = False
    error: str | None = None
    """What stopped a partial drawing."""
    truncated: bool = False
    """The host cut the reply short, or the reply itself shows that it was cut."""
    medium: str | None = None
    engine: str | None = None
    facts: dict[str, float] = {}
    """What the medium measured while it drew."""
    turn_rewards: list[float | None] = []
    """In an episode, each turn's own reward. The other fields, except `reward`, describe the last turn."""
    last_turn: "Score | None" = Field(default=None, repr=False)
    """The last turn's own score, if an earlier turn left the episode unscored. Rescoring needs it."""
    unchanged: bool = False
    """In an episode, the drawing is the same as in the turn before."""
    receipt: Receipt | None = Field(default=None, repr=False)
    before_variety: float | None = None
    """The sample's own reward, if `Scorer.vary` has compared it with its group."""
    timings: dict[str, float] = {}
    """Seconds by stage, waiting included."""
    png: bytes | None = Field(default=None, repr=False)
    """The picture, if the caller asked for pictures."""

    @property
    def counted(self) -> list[str]:
        """The terms that went into the reward, by their weight or as conditions."""
        return [name for name in self.terms if name in self.weights or name in self.factors]

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, data: Any) -> Any:
        """The first release's logs and servers give the cause and the error only inside `reason`."""
        if not isinstance(data, dict) or "cause" in data or not isinstance(reason := data.get("reason"), str):
            return data
        found: dict[str, object] = {}
        if data.get("status") == "rejected":
            cause = "gate" if data.get("gate") else cause_in(reason)
            found = {"cause": cause, "truncated": cause == "truncated"}
        if data.get("partial"):
            found["error"] = reason.partition("stopped part-way: ")[2].removesuffix(")" if data.get("gate") else "")
        return found | data
