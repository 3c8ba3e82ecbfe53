import logging
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from limner import Sample, Score
from limner.health.monitor import METRICS, Monitor
from support.view import STYLES, png, simulate


def watch(rows, evidence="embeddings"):
    monitor = Monitor()
    reports = []
    for sample, score, embedding in rows:
        reports += monitor.observe(sample, score, embedding if evidence == "embeddings" else None)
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
    (gate_everything, "flat_groups", ""),
    (collapse, "collapse", ""),
    (gate_woodcuts, "gate_bias", "ink/woodcut"),
    (rate("repaired", 0.85), "repaired", ""),
    (rate("truncated", 0.25), "truncated", ""),
    (rate("unscored", 0.1), "unscored", ""),
]


@pytest.mark.parametrize("numbered", [True, False], ids=["host's steps", "derived steps"])
@pytest.mark.parametrize(("fault", "kind", "subject"), FAULTS, ids=[f"{kind} {subject}" for _, kind, subject in FAULTS])
def test_each_fault_raises_its_own_alarm_and_no_other(fault, kind, subject, numbered):
    reports = watch(simulate(fault, since=10, steps=24, numbered=numbered))
    raised = [(report.step, alarm) for report in reports for alarm in report.raised]
    assert {(alarm.kind, alarm.subject) for _, alarm in raised} == {(kind, subject)}
    step, alarm = raised[0]
    assert 10 <= step <= (23 if kind == "gate_bias" else 14)
    assert alarm.advice
    assert reports[step].metrics[f"alarm_{kind}"] == reports[step].metrics["alarms"] == 1


@pytest.mark.parametrize(("seed", "evidence"), [(1, "embeddings"), (2, "embeddings"), (3, "code")])
def test_a_healthy_run_stays_quiet(seed, evidence):
    """Its gate always reads 1, half its first sketches need repairs, and a few samples are cut off or unscored."""
    reports = watch(simulate(steps=60, seed=seed), evidence)
    assert [report.step for report in reports] == list(range(60))
    assert not [alarm for report in reports for alarm in report.alarms]


def test_collapse_shows_in_the_code_when_there_are_no_pictures():
    (alarm,) = watch(simulate(collapse, steps=16), "code")[-1].alarms
    assert alarm.kind == "collapse"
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
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert len(warnings) == 1
    assert "Move its weight" in warnings[0]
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
    assert (report.step, report.samples, report.terms) == (3, 5, {"taste": 0.5})
    assert report.unmeasured == {"sameness"}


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
        assert [report.samples for report in monitor.peek()] == [expected]
        assert [report.samples for report in monitor.flush()] == [expected]
    assert monitor.flush() == []


def test_a_resume_forgets_the_steps_that_it_replaces():
    faulty, healthy = list(simulate(saturate, since=4, steps=12)), list(simulate(steps=7))
    reports = watch(faulty + healthy[4 * 64 :])
    assert [report.step for report in reports] == [*range(12), 4, 5, 6]
    assert reports[11].alarms
    assert not [alarm for report in reports[12:] for alarm in report.alarms]
    assert {report.samples for report in reports} == {64}


def test_threads_lose_no_sample():
    monitor = Monitor()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: monitor.observe(*row), simulate(steps=1)))
    assert [report.samples for report in monitor.flush()] == [64]
