"""Pseudo-likelihood under a masked language model."""

import random
import zlib
from dataclasses import dataclass

from pydantic import Field

from limner.core import Options, Rejected

MAX_LOGITS = 1 << 26
"""Per forward pass. It bounds the memory of models with large vocabularies."""


class MaskedOptions(Options):
    name: str
    """A Hugging Face model or a folder."""
    device: str = "cpu"
    trust_remote_code: bool = False
    spaced: bool = False
    """Put spaces between letters, as ProtBERT's tokenizer expects."""
    max_tokens: int = Field(default=1024, ge=1)
    """Longer sequences are rejected, as are those past the model's own limit."""
    max_positions: int = Field(default=128, ge=1)
    """A longer sequence is scored on this many positions, drawn at random with its own text as the seed."""
    batch_tokens: int = Field(default=8192, ge=1)


@dataclass(frozen=True)
class MeanLikelihood:
    mean: float
    """The mean log-probability of a token when it alone is masked."""
    positions: int
    tokens: int


class MaskedModel:
    """Loading and scoring both block, and only one thread may score at a time."""

    def __init__(self, options: MaskedOptions) -> None:
        from transformers import AutoModelForMaskedLM, AutoTokenizer

        trust = {"trust_remote_code": options.trust_remote_code}
        self._options = options
        self._tokenizer = AutoTokenizer.from_pretrained(options.name, **trust)
        if self._tokenizer.mask_token_id is None:
            raise ValueError(f"{options.name} has no mask token")
        model, loading = AutoModelForMaskedLM.from_pretrained(options.name, output_loading_info=True, **trust)
        if missing := sorted(loading["missing_keys"]):
            raise ValueError(f"{options.name} is not a whole masked language model: it lacks {missing[0]}")
        self._model = model.float().to(options.device).eval()
        # RoBERTa and its kin count two positions that no token can use.
        positions = getattr(model.config, "max_position_embeddings", 1 << 30) - 2
        room = min(self._tokenizer.model_max_length, positions) - self._tokenizer.num_special_tokens_to_add()
        self._limit = min(options.max_tokens, room)

    def score(self, sequence: str) -> MeanLikelihood:
        """Raises `Rejected` for a sequence that the model cannot read."""
        ids, own = self._encode(sequence)
        chance = random.Random(zlib.crc32(sequence.encode()))
        positions = sorted(chance.sample(own, min(len(own), self._options.max_positions)))
        logits = len(ids) * self._model.config.vocab_size
        rows = max(1, min(self._options.batch_tokens // len(ids), MAX_LOGITS // logits))
        total = sum(self._masked(ids, positions[start : start + rows]) for start in range(0, len(positions), rows))
        return MeanLikelihood(total / len(positions), len(positions), len(own))

    def _encode(self, sequence: str) -> tuple[list[int], list[int]]:
        """Token ids, and the positions of those that came from the sequence."""
        too_long = Rejected(f"longer than the limit of {self._limit} tokens")
        if len(sequence) > 32 * self._limit:
            raise too_long
        text = " ".join(sequence) if self._options.spaced else sequence
        encoded = self._tokenizer(text, return_special_tokens_mask=True, verbose=False)
        ids = encoded["input_ids"]
        bare = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        if len(bare) > self._limit:
            raise too_long
        # An unknown token stands for anything at all, so a run of them would be easy to predict.
        if not bare or set(bare) & set(self._tokenizer.all_special_ids):
            raise Rejected("holds symbols that the model does not know")
        return ids, [index for index, special in enumerate(encoded["special_tokens_mask"]) if not special]

    def _masked(self, ids: list[int], positions: list[int]) -> float:
        """The summed log-probability of these positions, each masked in a copy of its own."""
        import torch

        with torch.inference_mode():
            batch = torch.tensor(ids, device=self._options.device).repeat(len(positions), 1)
            rows = list(range(len(positions)))
            truth = batch[rows, positions]
            batch[rows, positions] = self._tokenizer.mask_token_id
            logits = self._model(input_ids=batch, attention_mask=torch.ones_like(batch)).logits[rows, positions]
            return float(logits.log_softmax(-1)[rows, truth].sum())
