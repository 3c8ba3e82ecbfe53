from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from limner import Sample
from limner.runs.steps import Place, StepAssigner


def sample(prompt="", **fields):
    return Sample(completion="", prompt=str(prompt), **fields)


@given(st.integers(1, 5), st.integers(1, 5), st.booleans(), st.randoms(use_true_random=False))
def test_steps_and_groups_are_recovered_in_any_order_of_arrival(size, prompts, repeat, random):
    """Even if every step asks the same prompts."""
    assigner = StepAssigner(size, prompts)
    groups = set()
    for step in range(3):
        batch = [(0 if repeat else step, prompt) for prompt in range(prompts)] * size
        random.shuffle(batch)
        for prompt in batch:
            assert not assigner.ended(step) or not any(seen[0] == step for seen in groups)
            place = assigner.place(sample(prompt))
            assert place.step == step
            groups.add((step, prompt, place.group))
        assert assigner.ended(step)
    assert len(groups) == len({group for _, _, group in groups}) == 3 * prompts


def test_a_rollout_larger_than_assumed_keeps_its_groups_whole():
    assigner = StepAssigner()
    places = [assigner.place(sample(prompt)) for _ in range(8) for prompt in range(32)]
    assert set(Counter(place.group for place in places).values()) == {8}
    assert {place.step for place in places} == {0, 1, 2, 3}


def test_groups_smaller_than_assumed_still_end_their_step():
    assigner = StepAssigner(8, 2)
    for prompt in range(16):
        assigner.place(sample(prompt))
    assert not assigner.ended(0)
    assigner.place(sample(16))
    assert assigner.ended(0)


def test_the_label_tells_groups_apart_whatever_its_key_order():
    assigner = StepAssigner()
    labels = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 2}]
    assert [assigner.place(sample(label=label)).group for label in labels] == [0, 0, 1]


def test_what_the_host_gives_is_kept():
    assigner = StepAssigner(2, 2)
    assert {assigner.place(sample(index, group="g")).group for index in range(5)} == {0}
    places = [assigner.place(sample(step=step, group="g")) for step in (7, 7, 7, 8)]
    assert [(place.step, place.group) for place in places] == [(7, 1), (7, 1), (7, 1), (8, 2)]


def test_a_late_sample_joins_its_group_however_late_and_a_resume_does_not():
    assigner = StepAssigner()
    first = [assigner.place(sample(step=step, launch="a")) for step in range(-2, 100)]
    assert len({place.group for place in first}) == 102
    assert [assigner.place(sample(step=step, launch="a")) for step in range(-2, 100)] == first
    assert not any(map(assigner.is_replaced, first))
    assert assigner.place(sample(step=98, launch="b")) == Place(98, 102, 1)
    assert [place.step for place in first if assigner.is_replaced(place)] == [98, 99]


def test_derived_steps_go_on_counting_after_a_launch_that_names_no_checkpoint():
    assigner = StepAssigner(1, 2)
    places = [assigner.place(sample(launch=launch)) for launch in "aaabbb"]
    assert [place.step for place in places] == [0, 0, 1, 2, 2, 3]
    assert not any(map(assigner.is_replaced, places))


def test_a_groups_name_may_come_again_in_a_later_epoch():
    assigner = StepAssigner(1, 1)
    assert [assigner.place(sample(group=str(index % 20))).step for index in range(40)] == list(range(40))
