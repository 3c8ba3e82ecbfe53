from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from limner import Sample
from limner.runs.steps import Placer


def sample(prompt="", **fields):
    return Sample(completion="", prompt=str(prompt), **fields)


@given(st.integers(1, 5), st.integers(1, 5), st.booleans(), st.randoms(use_true_random=False))
def test_steps_and_groups_are_recovered_in_any_order_of_arrival(size, prompts, repeat, random):
    """Even if every step asks the same prompts."""
    placer = Placer(size, prompts)
    groups = set()
    for step in range(3):
        batch = [(0 if repeat else step, prompt) for prompt in range(prompts)] * size
        random.shuffle(batch)
        for prompt in batch:
            assert not placer.ended(step) or not any(seen[0] == step for seen in groups)
            place = placer.place(sample(prompt))
            assert place.step == step
            groups.add((step, prompt, place.group))
        assert placer.ended(step)
    assert len(groups) == len({group for _, _, group in groups}) == 3 * prompts


def test_a_rollout_larger_than_assumed_keeps_its_groups_whole():
    placer = Placer()
    places = [placer.place(sample(prompt)) for _ in range(8) for prompt in range(32)]
    assert set(Counter(place.group for place in places).values()) == {8}
    assert {place.step for place in places} == {0, 1, 2, 3}


def test_groups_smaller_than_assumed_still_end_their_step():
    placer = Placer(8, 2)
    for prompt in range(16):
        placer.place(sample(prompt))
    assert not placer.ended(0)
    placer.place(sample(16))
    assert placer.ended(0)


def test_the_label_tells_groups_apart_whatever_its_key_order():
    placer = Placer()
    labels = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 2}]
    assert [placer.place(sample(label=label)).group for label in labels] == [0, 0, 1]


def test_what_the_host_gives_is_kept():
    placer = Placer(2, 2)
    assert {placer.place(sample(index, group="g")).group for index in range(5)} == {0}
    places = [placer.place(sample(step=step, group="g")) for step in (7, 7, 7, 8)]
    assert [(place.step, place.group) for place in places] == [(7, 1), (7, 1), (7, 1), (8, 2)]


def test_a_late_sample_joins_its_group_and_a_resume_does_not():
    placer = Placer()
    places = [placer.place(sample(step=step)) for step in (0, 1, 0, 2, 3, 1, 2)]
    assert [(place.group, place.lap) for place in places] == [(0, 0), (1, 0), (0, 0), (2, 0), (3, 0), (4, 1), (5, 1)]
