"""A generated sequence, scored by how natural a masked language model finds it."""

from .task import Likelihood, PseudoLikelihood, SequenceTerm, Variety

__all__ = ["Likelihood", "PseudoLikelihood", "SequenceTerm", "Variety"]
