"""Whatever shows a run gives the same figures for it."""

import json
from statistics import fmean

import pytest
from lxml import html

from limner import Config, Sample, Score
from limner.pipeline.digests import settings_of
from limner.runs.estimates import estimate
from limner.runs.log import RunWriter
from limner_plugin.curriculum.history import from_run_log
from support.curves import assert_curves_match_log, viewer_curves
from support.view import invoke, launched, simulate, store


def reported(run, name):
    invoke("report", run, "--out", run / "page.html")
    (cell,) = html.parse(run / "page.html").xpath(f"//tr[th[normalize-space()='{name}']]/td")
    return float(cell.text)


def test_health_the_report_the_plot_and_the_curriculum_agree_on_a_resumed_run(tmp_path):
    resumed = list(simulate(lambda draw: draw.rates.update(unscored=0.2), since=0, steps=6, seed=1))[2 * 64 :]
    store(tmp_path, [*launched(simulate(steps=4), "a"), *launched(resumed, "b")])
    rewards = assert_curves_match_log(
        tmp_path, kept=lambda line: line["sample"]["step"] < 2 or line["sample"]["launch"] == "b"
    )
    assert [step.mean for step in from_run_log(tmp_path, 64)] == pytest.approx([rewards[step] for step in range(6)])

    latest, scores = viewer_curves(tmp_path)["recent"], [score for _, score, _ in resumed]
    assert latest["reward_mean"] == pytest.approx(fmean(score.reward for score in scores if score.reward is not None))
    assert latest["rejected"] == pytest.approx(fmean(score.status == "rejected" for score in scores))
    assert reported(tmp_path, "Mean reward") == round(latest["reward_mean"], 3)
    assert reported(tmp_path, "Rejected") == round(latest["rejected"], 3)


def test_the_curriculum_leaves_out_a_step_that_has_only_begun(tmp_path):
    assert len(from_run_log(store(tmp_path, list(simulate(steps=2))[:70]), 64)) == 1


def test_an_interval_is_around_the_mean_of_the_samples_and_counts_prompts():
    found = estimate([[0, 0, 0], [1], []])
    assert (found.mean, found.prompts, fmean(found.interval)) == (0.25, 2, pytest.approx(0.25))
    assert estimate([[0] * 50, [1] * 50]) == estimate([[0], [1]])


@pytest.mark.parametrize(
    ("stored", "curves"),
    [({"group_by": "mood"}, ["mood=calm"]), ({"group_by": None}, []), ({}, ["style=bold"])],
    ids=["its own field", "none", "before 0.4"],
)
def test_a_run_is_grouped_by_the_field_that_it_stored(tmp_path, stored, curves):
    sample = Sample(completion="", label={"style": "bold", "mood": "calm"})
    settings = settings_of(Config(), "phrase")
    file = (
        tmp_path / RunWriter(tmp_path).write("phrase", sample, Score(status="ok", reward=1), settings=settings).settings
    )
    file.write_text(json.dumps(settings.model_dump(exclude={"group_by"}) | stored))
    assert list(viewer_curves(tmp_path)["categories"]) == curves
