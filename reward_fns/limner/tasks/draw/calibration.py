"""Every constant of `draw` that depends on the embedder. scripts/draw_calibration/build.py writes the file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from limner.core import Options, Vector
from limner.core.tools import Patches
from limner.files.atomic import write_atomically
from limner.terms.gate import logistic

FILE = Path(__file__).with_suffix(".safetensors")


class Curve(Options):
    """A logistic curve, from 0 to 1."""

    centre: float
    width: float

    def __call__(self, x: float) -> float:
        return logistic((x - self.centre) / self.width)


class Constants(Options):
    """A phrase's lead is its cosine to a picture, less its mean cosine to the nearest drawings in the bank."""

    version: Literal[1] = 1
    neighbours: int
    """How many of the bank's drawings count as the nearest."""
    match: Curve
    """From the caption's lead to `subject`."""
    clarity: Curve
    """From the caption's lead to how much of its polish a picture is paid for."""
    polish: Curve
    """From the output of the probe `polish`."""
    doodle_odds: tuple[float, float]
    """The log-odds of a heap of random shapes at which `craft` begins to fall, and at which it is 0.

    Past that nothing changes, so a search finds no slope to climb.
    """
    present: Curve
    """From the evidence for a thing, to how surely it is there."""
    part_present: Curve
    """The same for a part or a setting, which the embedder sees less clearly."""
    number: Curve
    """From how much better the asked number fits than the number of pieces, to how surely it is right."""
    repeated: Curve
    """From how much better four of a thing fit than one, to how surely it is repeated."""
    reads: Curve
    """From how much better the asked words fit than other words, to how surely they are written."""
    synonym: float
    """Two names whose phrases have this cosine mean one thing."""
    alike: float
    """A piece is one more of a thing if it reads within this cosine of the best piece."""
    twin_alike: float
    """The same for a piece of like size and colours. The embedder says most about one of several copies."""
    clear_margin: float
    """A region surely has a name if that leads the next best name by this."""
    size_weight: float
    """Of a piece's log size, when the best piece is picked. A small one is more often a sun that nobody asked for."""


@dataclass(frozen=True, eq=False)
class Calibration:
    constants: Constants
    bank: Vector
    """The embeddings of people's drawings."""
    polish: Vector
    """A linear probe, with its bias last: 0 for a usual person's drawing, and -1 for a usual damaged copy."""
    doodle: Vector
    """The same for the log-odds that a picture is a heap of random shapes."""
    writing: Vector
    """The same for the log-odds that a patch holds writing."""

    def baseline(self, phrase: Vector) -> float:
        """How well the phrase fits other pictures. Words that suit any drawing, such as "an icon", raise it."""
        return float(np.sort(np.einsum("bw,w->b", self.bank, phrase))[-self.constants.neighbours :].mean())

    def polish_of(self, embedding: Vector) -> float:
        return float(embedding @ self.polish[:-1] + self.polish[-1])

    def doodle_odds_of(self, embedding: Vector, patches: Patches) -> float:
        return float(doodle_inputs(embedding, patches) @ self.doodle[:-1] + self.doodle[-1])

    def writing_chances(self, patches: Patches) -> Vector:
        logits = np.einsum("pw,w->p", writing_inputs(patches), self.writing[:-1]) + self.writing[-1]
        return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)

    @classmethod
    def read(cls, file: Path) -> Self:
        from safetensors import safe_open

        with safe_open(file, "numpy") as opened:
            arrays = {name: opened.get_tensor(name).astype(np.float32) for name in opened.offset_keys()}
            return cls(Constants.model_validate_json(opened.metadata()["constants"]), **arrays)

    def write(self, file: Path) -> None:
        from safetensors.numpy import save

        arrays: dict[str, NDArray[Any]] = {"polish": self.polish, "doodle": self.doodle, "writing": self.writing}
        arrays["bank"] = self.bank.astype(np.float16)
        write_atomically(file, save(arrays, {"constants": self.constants.model_dump_json()}))


@cache
def calibration() -> Calibration:
    return Calibration.read(FILE)


def doodle_inputs(embedding: Vector, patches: Patches) -> Vector:
    """The embedding, and each layer's mean token. The early ones show how a picture is made, whatever it resembles."""
    means = patches.mean(axis=1, dtype=np.float32)
    return np.concatenate([embedding, *(means / np.linalg.norm(means, axis=1, keepdims=True))])


def writing_inputs(patches: Patches) -> Vector:
    """(patches, width): the later layers' tokens side by side."""
    return np.concatenate(list(patches[1:]), axis=1).astype(np.float32)
