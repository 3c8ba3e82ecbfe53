"""How often the whole reward agrees with pairs that its probe was not fitted on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limner.config import Config
from limner.core import Drawing, Reading
from limner.core.errors import InputError
from limner.models.probe import Probe
from limner.pipeline.formula import combine, stored_reading
from limner.scoring.pairs.agreement import Agreement, agreement_by, agreement_of, outcome, reward_of
from limner.scoring.pairs.measuring import Judged, Measured
from limner.scoring.pairs.reading import Answer
from limner.terms.taste import Taste

FOLDS = 7
SAME_PICTURE = 0.999
"""The cosine from which a rated picture is one of a held-out pair's."""


class HeldOut(NamedTuple):
    pairs: int
    before: Agreement
    """Of the reward as the config has it."""
    after: Agreement | None
    """Of the reward with the probe. None if it has no place for one."""
    probe_alone: Agreement


def embeddings_of(judged: Sequence[Judged]) -> NDArray[np.float32]:
    """(pairs, 2, width), for the pairs that have two pictures."""
    both = ((each.chosen.embedding, each.rejected.embedding) for each in judged)
    return np.array([pair for pair in both if not any(side is None for side in pair)], np.float32)


def held_out_agreement(
    judged: Sequence[Judged], rated: NDArray[np.float32], ratings: Sequence[str], with_probe: Config | None
) -> HeldOut | None:
    """None if no pair can be held out."""
    tested = list(_with_unseen_probes(judged, rated, ratings))
    if not tested:
        return None
    build = cache(with_probe.build) if with_probe else None

    def taste(side: Measured, probe: Probe) -> float | None:
        return None if side.embedding is None else probe.value(side.embedding)

    def reward(answer: Answer, side: Measured, probe: Probe) -> float | None:
        """From the readings that were taken, with the probe's value for taste."""
        if reward_of(side) is None or not (build and with_probe):
            return None
        label = answer.sample().label
        task, terms = build(label.get("task", with_probe.task))
        terms = dict(task.terms_for(label, terms))
        readings = {name: stored_reading(side.score, name) for name in terms if name in side.score.terms}
        readings |= {name: Reading(taste(side, probe) or 0) for name, term in terms.items() if isinstance(term, Taste)}
        return combine(task, terms, readings, Drawing.stored(side.score, side.thumbnail or Path())).reward

    alone, after = [], []
    for (pair, chosen, rejected), probe in tested:
        alone.append((pair.caption, outcome(taste(chosen, probe), taste(rejected, probe))))
        after.append(
            (pair.caption, outcome(reward(pair.chosen, chosen, probe), reward(pair.rejected, rejected, probe)))
        )
    before = agreement_by(reward_of, [each for each, _ in tested])
    return HeldOut(len(tested), before, agreement_of(after) if with_probe else None, agreement_of(alone))


def _with_unseen_probes(
    judged: Sequence[Judged], rated: NDArray[np.float32], ratings: Sequence[str]
) -> Iterator[tuple[Judged, Probe]]:
    """Each pair with a probe that saw neither of its pictures, nor its caption if there are enough others."""
    numbers = {caption: number for number, caption in enumerate(dict.fromkeys(each.pair.caption for each in judged))}
    folds = [(numbers[each.pair.caption] if len(numbers) >= FOLDS else at) % FOLDS for at, each in enumerate(judged)]
    for fold in set(folds):
        held = [each for each, own in zip(judged, folds, strict=True) if own == fold]
        vectors = [side.embedding for each in held for side in each[1:] if side.embedding is not None]
        seen = {vector.tobytes() for vector in vectors}
        others = embeddings_of([each for each, own in zip(judged, folds, strict=True) if own != fold])
        others = others[[not seen & {vector.tobytes() for vector in pair} for pair in others]]
        kept = [at for at, one in enumerate(rated) if not vectors or (np.array(vectors) @ one).max() < SAME_PICTURE]
        with suppress(InputError):  # Too little is left to fit on.
            probe = Probe.fit(rated[kept], [ratings[at] for at in kept], "held out", others)
            yield from ((each, probe) for each in held)
