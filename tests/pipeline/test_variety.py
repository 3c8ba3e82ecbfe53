import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from limner import Score
from limner.config.sections import VarietyOptions
from limner.core.score import Receipt
from limner.pipeline.variety import GOOD_SHARE, varied
from limner.runs.log import encoded_vector


def group(rows):
    """Each row is a reward in 1,024ths and the number of its look."""
    looks = np.eye(4, dtype=np.float32)
    return [
        Score(status="ok", reward=reward / 1024, receipt=Receipt(id=str(n), embedding=encoded_vector(looks[look])))
        for n, (reward, look) in enumerate(rows)
    ]


def test_a_good_sample_that_repeats_its_neighbours_falls_behind_one_that_does_not():
    first, _, _, novel, bad = varied(
        group([(900, 0), (900, 0), (900, 0), (880, 1), (300, 2)]), VarietyOptions(weight=1)
    )
    assert bad.reward == 300 / 1024 < first.reward < novel.reward == 880 / 1024 < first.before_variety


@given(st.lists(st.tuples(st.integers(0, 1024), st.integers(0, 3)), min_size=2, max_size=8), st.floats(0, 1))
def test_nothing_gains_and_no_bad_sample_overtakes_a_good_one(rows, weight):
    paid = [score.reward * 1024 for score in varied(group(rows), VarietyOptions(weight=weight))]
    line = GOOD_SHARE * max(reward for reward, _ in rows)
    assert all(after <= before and after % 1 == 0 for after, (before, _) in zip(paid, rows, strict=True))
    good = [after for after, (before, _) in zip(paid, rows, strict=True) if before > line + 1]
    assert all(after > before for after in good for before, _ in rows if before < line)
