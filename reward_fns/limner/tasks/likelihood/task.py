"""The task's prompts, and the terms that score it."""

import asyncio
import importlib.util
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field, StringConstraints

from limner.core import Attempt, Label, Reading, Rejected, Task, Term, Toolbox
from limner.core.errors import SetupError
from limner.replies import answer_of

from .masked import MaskedModel, MaskedOptions
from .sequences import find_sequence

Models = dict[
    Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")],
    Annotated[MaskedOptions, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)],
]

WINDOW = 8
VARIED = 0.8


def _asked(label: Label) -> str | None:
    return str(label.get("modality", "")).strip().lower() or None


class SequenceTerm(Term):
    models: Models
    detect: bool

    def sequence(self, attempt: Attempt) -> tuple[str, str]:
        sample = attempt.sample
        return find_sequence(answer_of(sample.completion), _asked(sample.label), self.models, self.detect)


class Variety(SequenceTerm):
    """The share of distinct 8-letter windows. Repetition is the easiest thing to predict, so it must not pay."""

    stage: ClassVar[int] = 0

    min_length: int = Field(default=12, ge=1)
    minimum: float = Field(default=0.25, ge=0, le=1)

    async def start(self, tools: Toolbox) -> None:
        if "smiles" in self.models and not importlib.util.find_spec("rdkit"):
            raise SetupError("SMILES is validated with RDKit: pip install rdkit")

    async def measure(self, attempt: Attempt) -> Reading:
        _, text = self.sequence(attempt)
        if len(text) < self.min_length:
            raise Rejected(f"too short: {len(text)} characters, and the minimum is {self.min_length}")
        windows = range(max(1, len(text) - WINDOW + 1))
        share = len({text[start : start + WINDOW] for start in windows}) / len(windows)
        note = f"{share:.0%} of its {WINDOW}-letter windows are distinct"
        return Reading(share, note, reject=share < self.minimum, cap=share**2 if share < VARIED else None)


class PseudoLikelihood(SequenceTerm):
    """1 / (1 - mean log-probability): in (0, 1], in the same order, and never flat."""

    async def start(self, tools: Toolbox) -> None:
        for modality in self.models:
            await self._model(modality, tools)

    async def measure(self, attempt: Attempt) -> Reading:
        modality, text = self.sequence(attempt)
        model, thread = await self._model(modality, attempt.tools)
        result = await asyncio.get_running_loop().run_in_executor(thread, model.score, text)
        note = f"{modality}: mean log-probability {result.mean:.3f} over {result.positions} of {result.tokens} tokens"
        return Reading(1 / (1 - result.mean), note)

    async def _model(self, modality: str, tools: Toolbox) -> tuple[MaskedModel, ThreadPoolExecutor]:
        async def load() -> tuple[MaskedModel, ThreadPoolExecutor]:
            # A thread of its own, or a queue of sequences would occupy every thread that the other tasks use.
            return await asyncio.to_thread(MaskedModel, self.models[modality]), ThreadPoolExecutor(1, "limner-masked")

        return await tools.shared(self.models[modality], load)


class Likelihood(Task):
    models: Models = Field(min_length=1)
    """A masked language model for each modality. dna, rna, protein and smiles are validated; other names are text."""
    detect: bool = False
    """Tell the modality from the letters when neither the label nor a tag gives it."""
    floor: float = Field(default=0.05, ge=0, lt=1)

    scores_text = True

    def terms(self) -> dict[str, Term]:
        return {
            "variety": Variety(models=self.models, detect=self.detect),
            "likelihood": PseudoLikelihood(weight=1, models=self.models, detect=self.detect),
        }

    def check(self, label: Label) -> None:
        if (asked := _asked(label)) and asked not in self.models:
            raise ValueError(f"modality: there is no model for {asked}, only for {', '.join(self.models)}")
