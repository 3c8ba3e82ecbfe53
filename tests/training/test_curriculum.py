import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner_plugin.curriculum import history
from limner_plugin.curriculum.rules import Rules, Step, ending

LIVE, GOOD, FLOOR, STUCK, TOP = Step(0.3, 0.1), Step(0.7, 0.1), Step(0.005, 0.007), Step(0.8, 0.001), Step(1, 0)


@pytest.mark.parametrize(
    ("steps", "options", "spent", "expected"),
    [
        ([LIVE] * 9, {}, False, None),
        ([LIVE] * 9, {}, True, ("budget", True)),
        ([LIVE] * 9, {"actions": {"budget": "halt"}}, True, ("budget", False)),
        ([LIVE] * 9, {"advance_at": 0.6}, True, ("short", False)),
        ([GOOD] * 2, {"advance_at": 0.6}, False, None),
        ([LIVE, LIVE, GOOD], {"advance_at": 0.6}, False, None),
        ([LIVE, GOOD, GOOD, GOOD], {"advance_at": 0.6}, False, ("target", True)),
        ([FLOOR] * 4, {}, False, ("floor", False)),
        ([FLOOR] * 3 + [LIVE] + [FLOOR] * 3, {}, False, None),
        ([FLOOR, FLOOR, STUCK, STUCK], {}, False, None),
        ([TOP] * 4, {}, False, ("ceiling", True)),
        ([STUCK] * 3, {"advance_at": 0.6}, False, None),
        ([STUCK] * 4, {"advance_at": 0.6}, True, ("collapse", False)),
        ([STUCK] * 4, {"min_spread": 0.0005}, False, None),
        ([STUCK] * 4, {"actions": {"collapse": "continue"}}, False, None),
        ([STUCK] * 4, {"actions": {"collapse": "advance"}}, False, ("collapse", True)),
    ],
)
def test_a_stage_ends_for_the_gravest_reason_that_holds(steps, options, spent, expected):
    end = ending(Rules(window=3, patience=4, **options), steps, [], spent)
    assert (end and (end.reason, end.advanced)) == expected


def test_a_fall_in_the_held_out_reward_halts_a_stage_that_met_its_target():
    rules = Rules(window=1, advance_at=0.6)
    assert ending(rules, [GOOD], [0.3, 0.6, 0.4], False).reason == "target"
    end = ending(rules, [GOOD], [0.3, 0.6, 0.3], False)
    assert (end.reason, end.advanced) == ("regression", False)


unit = st.floats(0, 1)


@given(st.lists(st.builds(Step, unit, unit), max_size=8), st.lists(unit, max_size=3), st.none() | unit)
def test_a_stage_with_no_steps_left_always_ends(steps, probes, target):
    lenient = dict.fromkeys(["regression", "floor", "collapse", "ceiling", "target"], "continue")
    assert ending(Rules(advance_at=target, actions=lenient), steps, probes, spent=True)


def test_spread_is_within_groups_and_leaves_out_unscored_samples():
    assert Step.of([[0.25, 0.25, None], [0.75, 0.75], [None]]) == Step(0.5, 0)
    assert Step.of([[0, 1], [1, 1]]) == Step(0.75, 0.25)
    assert Step.of([[None, None]]) is None


def test_steps_after_the_checkpoint_and_a_torn_line_are_forgotten(tmp_path):
    path = tmp_path / history.METRICS
    for step in (1, 2, 3):
        history.append(path, step=step, reward_mean=step / 4, group_reward_std_mean=0.1)
    path.write_text(path.read_text() + '{"version": 1, "st')
    history.rewind(tmp_path, 1)
    history.append(path, step=2, reward_mean=1.0, group_reward_std_mean=0.0)
    assert history.from_metrics(tmp_path, 9) == ([Step(0.25, 0.1), TOP], [])
