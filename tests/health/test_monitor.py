import logging
import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from limner import Sample, Score
from limner.health.history import METRICS
from limner.health.monitor import Monitor
from support.view import STYLES, episode, launched, png, simulate


def watch(rows, evidence="embeddings"):
    monitor = Monitor()
    reports = []
    for sample, score, embedding in rows:
        reports += monitor.observe(sample, score, embedding if evidence == "embeddings" else None, "style")
    return reports + monitor.flush()


def saturate(draw):
    draw.terms["style"] = draw.random.choice([0.97, 0.99])


def zero_style(draw):
    draw.terms["style"] = 0.0


def by_prompt_alone(draw):
    draw.terms["taste"] = 0.2 + STYLES.index(draw.style) / 10


def gate_everything(draw):
    draw.rates.update(gated=1, truncated=0)


def collapse(draw):
    draw.looks_like, draw.noise = "nouveau", 0.2


def gate_woodcuts(draw):
    if draw.style == "woodcut":
        draw.rates["gated"] = 0.75


def rate(name, value):
    return lambda draw: draw.rates.update({name: value})


FAULTS = [
    (saturate, "saturated", "style"),
    (zero_style, "flat_term", "style"),
    (by_prompt_alone, "flat_term", "taste"),
    (rate("gated", 0.7), "rejected", ""),
    (collapse, "collapse", ""),
    (gate_woodcuts, "gate_bias", "ink/woodcut"),
    (rate("repaired", 0.85), "repaired", ""),
    (rate("truncated", 0.25), "truncated", ""),
    (rate("unscored", 0.1), "unscored", ""),
]
CONSEQUENCES = {"rejected": [("reward_falls", "")], "collapse": [("ignored_field", "style")]}


@pytest.mark.parametrize("numbered", [True, False], ids=["host's steps", "derived steps"])
@pytest.mark.parametrize(("fault", "kind", "subject"), FAULTS, ids=[f"{kind} {subject}" for _, kind, subject in FAULTS])
def test_each_fault_raises_its_own_alarm_and_no_other(fault, kind, subject, numbered):
    reports = watch(simulate(fault, since=10, steps=24, numbered=numbered))
    raised = [(report.step, alarm) for report in reports for alarm in report.raised]
    assert {(alarm.kind, alarm.subject) for _, alarm in raised} == {(kind, subject), *CONSEQUENCES.get(kind, ())}
    step, alarm = next((step, alarm) for step, alarm in raised if alarm.kind == kind)
    assert 10 <= step <= (23 if kind == "gate_bias" else 14)
    assert alarm.advice
    assert reports[step].metrics[f"alarm_{kind}"] == 1 and reports[step].metrics["alarms"] == len(reports[step].alarms)


def test_a_run_that_fails_everywhere_also_has_flat_groups():
    assert [alarm.kind for alarm in watch(simulate(gate_everything, steps=16))[-1].alarms] == [
        "rejected",
        "reward_falls",
        "flat_groups",
    ]


@pytest.mark.parametrize(("steps", "alarmed"), [(1, False), (2, True), (40, True)])
def test_a_run_that_is_mostly_rejected_from_its_start_says_why(steps, alarmed, caplog):
    sorry = Score(status="rejected", reward=0, cause="no drawing", reason="no sketch")
    scores = [Score(status="ok", reward=0.8), Score(status="rejected", reward=0, gate="ink"), *[sorry] * 6]
    with caplog.at_level(logging.INFO, "limner.health"):
        report = watch((Sample(completion="", step=step), score, None) for step in range(steps) for score in scores)[-1]
    assert report.tally.rejections == {"no drawing": 6, "gate ink": 1}
    assert "rejected for: no drawing 6, gate ink 1" in caplog.text
    assert report.metrics["alarm_rejected"] == alarmed
    words = (
        "88% of the samples are rejected, and the mean reward is 0.100. The commonest reasons: no drawing (75%), gate"
    )
    assert caplog.text.count(words) == alarmed


def episodes(first, last, steps=16, seed=0):
    """`first` and `last` give a turn's mean reward at a step. Prompts differ in difficulty."""
    random = np.random.default_rng(seed)
    for step in range(steps):
        for group, ease in enumerate(random.normal(0, 0.08, 8)):
            for _ in range(8):
                turns = [float(np.clip(random.normal(mean(step) + ease, 0.1), 0, 1)) for mean in (first, last)]
                yield *episode(turns, step=step, group=str(group)), None


@pytest.mark.parametrize(
    ("first", "last", "kinds"),
    [
        (lambda step: 0.7 - step / 60, lambda step: 0.75, ["first_turn_falls"]),
        (lambda step: 0.4 + step / 60, lambda step: 0.45 + step / 40, []),
        (lambda step: 0.5, lambda step: 0.5 + step / 40, []),
        (lambda step: 0.7 - step / 60, lambda step: 0.75 - step / 60, ["reward_falls"]),
    ],
    ids=["turn 1 is spoiled", "both rise", "only the gain grows", "both fall"],
)
def test_the_alarm_for_episodes_needs_a_falling_first_turn_and_a_growing_gain(first, last, kinds):
    assert [alarm.kind for report in watch(episodes(first, last)) for alarm in report.raised] == kinds


def test_an_episode_is_one_sample_with_figures_for_its_turns():
    cut_at_once = Sample(completion="", step=0), Score(status="rejected", reward=0, medium="p5", truncated=True)
    rows = [episode(turns, step=0) for turns in ([0.25, 0.75], [0.5, 0.5], [0, 0.75], [0.5, None])]
    (report,) = watch((*row, None) for row in [*rows, cut_at_once])
    expected = {"first_turn_reward": 0.1875, "last_turn_reward": 0.5, "unchanged": 1 / 3, "revision_gain": 0.25}
    assert {name: report.metrics[name] for name in expected} == pytest.approx(expected)
    assert (report.tally.samples, report.metrics["reward_mean"]) == (5, 0.5)


@pytest.mark.parametrize(("seed", "evidence"), [(1, "embeddings"), (2, "embeddings"), (3, "code")])
def test_a_healthy_run_stays_quiet(seed, evidence):
    """Its gate always reads 1, half its first sketches need repairs, and a few samples are cut off or unscored."""
    reports = watch(simulate(steps=60, seed=seed), evidence)
    assert [report.step for report in reports] == list(range(60))
    assert not [alarm for report in reports for alarm in report.alarms]


def test_collapse_shows_in_the_code_when_there_are_no_pictures():
    (alarm,) = (each for each in watch(simulate(collapse, steps=16), "code")[-1].alarms if each.kind == "collapse")
    assert "by their code" in alarm.message


def test_collapse_shows_in_the_pixels_when_the_code_differs():
    def painted(same):
        for index, (sample, score, _) in enumerate(simulate(steps=3)):
            yield sample, score.model_copy(update={"png": png(0 if same else index)}), None

    assert "by their pixels" in watch(painted(True))[-1].alarms[0].message
    assert not watch(painted(False))[-1].alarms


def test_a_slow_drift_is_compared_with_the_best_the_run_has_been():
    reports = watch(simulate(lambda draw: draw.rates.update(repaired=0.1 + draw.step / 250), since=0, steps=90))
    assert [alarm.kind for alarm in reports[-1].alarms] == ["repaired"]


def test_an_alarm_is_logged_once_and_clears_with_its_fault(caplog):
    with caplog.at_level(logging.INFO, "limner.health"):
        reports = watch(simulate(lambda draw: draw.step < 8 and saturate(draw), since=0, steps=14))
    (logged,) = (record for record in caplog.records if "has saturated" in record.message)
    assert logged.levelname == "INFO" and "`terms.style.weight`" in logged.message
    assert len(caplog.records) == 15
    assert reports[7].alarms
    assert not reports[-1].alarms


def test_the_metrics_of_a_step_are_exact():
    monitor = Monitor()
    for group, rewards in {"a": [0.25, 0.75, None], "b": [0.5, 0.5]}.items():
        for reward in rewards:
            terms = {} if reward is None else {"taste": reward}
            score = Score(
                status="ok" if terms else "unscored", reward=reward, terms=terms, repairs=["x"] * (group == "b")
            )
            assert monitor.observe(Sample(completion="", step=3, group=group, truncated=reward == 0.25), score) == []
    (report,) = monitor.flush()
    expected = {"reward_mean": 0.5, "group_spread": 0.125, "flat_groups": 0.5, "repaired": 0.5}
    assert report.metrics == pytest.approx(dict.fromkeys(METRICS, 0) | expected | {"truncated": 0.2, "unscored": 0.2})
    assert (report.step, report.tally.samples, report.tally.terms["taste"].value) == (3, 5, 0.5)
    assert report.tally.figures.keys() == {*expected, "rejected", "truncated", "unscored"}


def test_trainers_always_get_the_same_finite_keys():
    monitor = Monitor()
    seen = [monitor.metrics()]
    monitor.observe(Sample(completion=""), Score(status="unscored", reward=None))
    monitor.flush()
    seen.append(monitor.metrics())
    for row in simulate(steps=2):
        monitor.observe(*row)
        seen.append(monitor.metrics())
    assert all(tuple(metrics) == METRICS and all(map(math.isfinite, metrics.values())) for metrics in seen)


def test_a_step_that_was_ended_early_is_reported_again_whole():
    monitor, rows = Monitor(), list(simulate(steps=1))
    for part, expected in (rows[:20], 20), (rows[20:], 64):
        assert not [report for row in part for report in monitor.observe(*row)]
        assert [report.tally.samples for report in monitor.flush()] == [expected]
    assert monitor.flush() == []


def test_a_resume_forgets_the_steps_that_it_replaces():
    faulty, healthy = list(simulate(saturate, since=4, steps=12)), list(simulate(steps=7))
    reports = watch([*launched(faulty, "a"), *launched(healthy[4 * 64 :], "b")])
    assert [report.step for report in reports] == [*range(12), 4, 5, 6]
    assert reports[11].alarms
    assert not [alarm for report in reports[12:] for alarm in report.alarms]
    assert {report.tally.samples for report in reports} == {64}


def test_a_late_sample_completes_its_step_and_leaves_the_latest_metrics_alone():
    late, *rows = simulate(steps=20)
    monitor = Monitor()
    for row in rows:
        monitor.observe(*row)
    latest = monitor.flush()[-1]
    monitor.observe(*late)
    assert [(report.step, report.tally.samples) for report in monitor.flush()] == [(0, 64)]
    assert (latest.step, latest.metrics) == (19, monitor.metrics())


def test_evaluations_and_previews_do_not_count():
    monitor = Monitor(group_size=4, groups_per_step=1)
    for purpose in "eval", "preview":
        assert monitor.observe(Sample(completion="", purpose=purpose), Score(status="ok", reward=1)) == []
    reports = [monitor.observe(Sample(completion=""), Score(status="ok", reward=0.25)) for _ in range(4)]
    assert [len(found) for found in reports] == [0, 0, 0, 1]
    assert monitor.metrics()["reward_mean"] == 0.25


def test_a_long_run_forgets_old_steps_and_can_still_resume_from_one():
    monitor, score = Monitor(), Score(status="ok", reward=0.25)
    for step in range(400):
        for _ in range(8):
            monitor.observe(Sample(completion="", step=step, launch="a"), score)
    monitor.observe(Sample(completion="", step=1, launch="a"), score)
    assert [(report.step, report.tally.samples) for report in monitor.flush()] == [(399, 8)]
    monitor.observe(Sample(completion="", step=5, launch="b"), Score(status="ok", reward=1))
    assert [(report.step, report.tally.samples) for report in monitor.flush()] == [(5, 1)]
    assert monitor.metrics()["reward_mean"] == 1


def test_threads_lose_no_sample():
    monitor = Monitor()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: monitor.observe(*row), simulate(steps=1)))
    assert [report.tally.samples for report in monitor.flush()] == [64]


def coloured(follows, steps=30):
    """The pictures always show the style, and show the colour in the steps for which `follows` is true."""
    random = np.random.default_rng(0)
    looks = random.normal(size=(2, 6, 64))
    for step in range(steps):
        for group in range(8):
            style, colour = random.integers(6, size=2).tolist()
            label = {"style": f"s{style}", "colour": f"c{colour}", "batch": group % 2}
            for _ in range(8):
                drawn = colour if follows(step) else random.integers(6)
                vector = looks[0, style] + 0.4 * looks[1, drawn] + 0.5 * random.normal(size=64)
                score = Score(status="ok", reward=random.uniform(0.4, 0.6), terms={"taste": 0.5})
                yield Sample(completion="", label=label, step=step, group=str(group)), score, vector.astype(np.float32)


def test_pictures_that_stop_depending_on_a_field_raise_an_alarm_that_names_it():
    assert not any(report.alarms for report in watch(coloured(lambda _: True)))
    (alarm,) = watch(coloured(lambda step: step < 15))[-1].alarms
    assert (alarm.kind, alarm.subject, alarm.is_harmful) == ("ignored_field", "colour", True)


def test_a_falling_reward_is_harmful_and_a_saturated_term_is_not():
    def decay(draw):
        draw.terms["taste"] *= 0.3
        draw.terms["style"] = draw.random.choice([0.57, 0.63])

    assert [(a.kind, a.is_harmful) for a in watch(simulate(decay, since=16, steps=22))[-1].alarms] == [
        ("reward_falls", True)
    ]
    assert [(a.kind, a.is_harmful) for a in watch(simulate(saturate))[-1].alarms] == [("saturated", False)]


def test_a_rise_in_rejections_is_told_from_the_best_stretch():
    def rows():
        for step in range(24):
            for number in range(64):
                rejected = number < 3 + max(0, step - 4) * 2.5
                score = Score(status="rejected", reward=0) if rejected else Score(status="ok", reward=0.5)
                yield Sample(completion="", step=step, group=str(number % 8)), score, None

    assert "up from 5%" in watch(rows())[-1].alarms[0].message


def uneven(mean, steps, seed, groups=4, size=8):
    """Prompts differ in difficulty as captions do. `mean` gives the reward at a step."""
    random = np.random.default_rng(seed)
    for step in range(steps):
        for group, ease in enumerate(random.uniform(0.45, 1.55, groups)):
            for reward in np.clip(random.normal(mean(step) * ease, 0.1, size), 0, 1).tolist():
                yield Sample(completion="", step=step, group=str(group)), Score(status="ok", reward=reward), None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("groups", "size"), [(4, 8), (2, 32)])
def test_a_reward_that_drops_by_a_third_and_stays_there_raises_an_alarm(seed, groups, size):
    reports = watch(uneven(lambda step: 0.6 if step < 15 else 0.4, 45, seed, groups, size))
    assert [alarm.kind for alarm in reports[-1].alarms] == ["reward_falls"]


def test_uneven_prompts_alone_raise_no_alarm():
    assert not any(report.alarms for report in watch(uneven(lambda _: 0.6, 150, seed=0)))


def test_a_falling_reward_names_the_steps_of_its_best_value():
    (alarm,) = watch(uneven(lambda step: max(0.2, min(0.6, 0.9 - 0.06 * step)), 20, seed=0))[-1].alarms
    first, last = map(int, re.search(r"steps (\d+) to (\d+)", alarm.advice).groups())
    assert first <= 5 and last <= 7
