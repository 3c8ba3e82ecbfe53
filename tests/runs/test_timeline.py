"""Curves equal the means taken straight from the log, whatever its order, and leave out only what a resume replaced."""

import json
import random
import uuid

import pytest

from limner import Config, Pipeline, Sample, Score
from limner.runs.log import RunWriter
from limner.runs.run import Run
from limner.runs.timeline import Timeline
from support.curves import assert_curves_match_log, viewer_curves
from support.view import simulate, store


def log(folder, rows, **fields):
    """`rows` are (step, reward), and each call is a process of its own."""
    writer = RunWriter(folder)
    for step, reward in rows:
        writer.write("phrase", Sample(completion="", step=step, **fields), Score(status="ok", reward=reward))
    return folder


def old_log(folder, *rows):
    """Lines as the first release wrote them. `rows` are (process, time, step, reward), and maybe seconds of scoring."""
    (folder / "samples").mkdir(parents=True, exist_ok=True)
    for process, time, step, reward, *seconds in rows:
        sample = {"completion": "", "prompt": "p", "label": {}, "name": "", "step": step, "group": None}
        score = {"status": "ok", "reward": reward, "terms": {}, "timings": {"total": sum(seconds)}}
        line = {"version": 1, "id": uuid.uuid4().hex, "time": time, "task": "phrase", "sample": sample, "score": score}
        with (folder / "samples" / f"{process}.jsonl").open("a") as file:
            file.write(json.dumps(line) + "\n")
    return folder


def rewards(folder, evaluation=False):
    shown = viewer_curves(folder)
    return dict((shown["evaluation"] if evaluation else shown)["metrics"]["reward_mean"])


def test_the_order_of_the_log_changes_no_curve_group_or_alarm(tmp_path):
    rows = list(simulate(lambda draw: draw.terms.update(style=0.98), since=6, steps=14))
    shuffled = store(tmp_path / "shuffled", random.Random(0).sample(rows, len(rows)))
    assert len(assert_curves_match_log(shuffled)) == 14
    assert len(Run.read(shuffled).table["group"].unique()) == 14 * 8
    found, expected = viewer_curves(shuffled), viewer_curves(store(tmp_path / "in order", rows))
    assert found["alarms"] == expected["alarms"] != []
    for kind in "metrics", "spreads":
        for name, curve in expected[kind].items():
            assert dict(found[kind][name]) == pytest.approx(dict(curve), abs=1e-5)


def test_a_resume_replaces_the_steps_from_its_checkpoint_on(tmp_path):
    log(tmp_path, [(step, 0.25) for step in range(6)], launch="a")
    log(tmp_path, [(5, 0.75), (4, 0.75)], launch="b")  # Its own samples come out of order.
    assert rewards(tmp_path) == {0: 0.25, 1: 0.25, 2: 0.25, 3: 0.25, 4: 0.75, 5: 0.75}
    log(tmp_path, [(2, 1)], launch="c")
    assert rewards(tmp_path) == {0: 0.25, 1: 0.25, 2: 1}
    assert Run.read(tmp_path).table["replaced"].to_pylist() == [False] * 2 + [True] * 6 + [False]


def test_a_resume_at_the_step_that_was_cut_short_keeps_the_groups_apart(tmp_path):
    log(tmp_path, [(0, 0.5), (1, 0)], launch="a", group="g")
    log(tmp_path, [(1, 1)], launch="b", group="g")
    assert rewards(tmp_path) == {0: 0.5, 1: 1}
    assert len(Run.read(tmp_path).table["group"].unique()) == 3


def test_samples_that_name_no_launch_replace_nothing_and_come_after_a_resume_unharmed(tmp_path):
    log(tmp_path, [(step, 0.25) for step in range(4)])
    log(tmp_path, [(step, 0.75) for step in range(4)])
    assert set(assert_curves_match_log(tmp_path).values()) == {0.5}
    log(tmp_path, [(2, 1)], launch="a")
    log(tmp_path, [(2, 0), (3, 0)])
    assert rewards(tmp_path) == {0: 0.5, 1: 0.5, 2: 0.5, 3: 0}


def test_launches_that_train_side_by_side_do_not_replace_each_other(tmp_path):
    for step in range(3):
        log(tmp_path, [(step, 0.25)], launch="a")
        log(tmp_path, [(step, 0.75)], launch="b")
    assert assert_curves_match_log(tmp_path) == {0: 0.5, 1: 0.5, 2: 0.5}


@pytest.mark.parametrize("first_trained", [2, 3], ids=["steps from 0", "steps from 1"])
def test_evaluations_are_a_curve_of_their_own_which_keeps_the_checkpoints_point(tmp_path, first_trained):
    log(tmp_path, [(step, 0.25) for step in range(5)], launch="a")
    log(tmp_path, [(2, 1), (4, 1)], launch="a", purpose="eval")
    assert set(assert_curves_match_log(tmp_path).values()) == {0.25}
    log(tmp_path, [(first_trained, 0.5)], launch="b")
    assert rewards(tmp_path, evaluation=True) == {2: 1}
    log(tmp_path, [(2, 0.75)], launch="b", purpose="eval")
    assert rewards(tmp_path, evaluation=True) == {2: 0.75}
    assert max(rewards(tmp_path)) == first_trained


def test_without_steps_the_runs_own_sizes_count_and_a_resume_says_where_it_begins(tmp_path):
    def launch(name, first_step, steps, answer, **fields):
        label = {"task": "phrase", "gold_phrase": "red cup"}
        fields |= {"completion": answer, "label": label, "launch": name, "first_step": first_step}
        for step in steps:
            pipeline.score_sync([Sample(prompt=f"{step}.{group}", **fields) for _ in range(4) for group in range(2)])

    with Pipeline(Config(task="phrase", rollout={"group_size": 4, "groups_per_step": 2}), tmp_path) as pipeline:
        launch("a", 0, range(3), "nothing")
        launch("a", 0, ["held out"], "red cup", purpose="eval")
        launch("a", 0, range(3, 5), "nothing")
        launch("b", 3, [3], "red cup")
    assert rewards(tmp_path) == {0: 0, 1: 0, 2: 0, 3: 1}
    assert rewards(tmp_path, evaluation=True) == {2: 1}
    assert [step for step, _ in viewer_curves(tmp_path, groups_per_step=1)["metrics"]["rejected"]] == [0, 1, 2, 3, 4]


FIRST_PASS = [("a", step, step, 0.25) for step in range(5)]
NOT_RESUMES = {
    "slow samples come last": [("a", 60 + step, step, 0.75, 60) for step in range(5)],
    "a second pass with no pause": [("a", 5 + step, step, 0.75) for step in range(5)],
    "one step late after a pause": [("a", 100, 3, 0.75)],
    "a second process while the first goes on": [("b", 4.5, 0, 0.75), ("a", 6, 5, 0.75)],
    "a second process in the same step": [("b", 5, 4, 0.75)],
    "a second process with other steps": [("b", 100, -2, 0.75), ("b", 101, -1, 0.75)],
    "a pause in a log that has no order": [("a", 5, 0, 0.75), ("a", 100, 1, 0.75), ("b", 200, 1, 0.75)],
}


@pytest.mark.parametrize("later", NOT_RESUMES.values(), ids=NOT_RESUMES)
def test_an_old_log_out_of_order_loses_nothing(tmp_path, later):
    assert_curves_match_log(old_log(tmp_path, *FIRST_PASS, *later))


@pytest.mark.parametrize(("processes", "time"), [("bc", 5), ("aa", 100)], ids=["new processes", "the same server"])
def test_an_old_logs_resume_is_found_and_survives_a_copy(tmp_path, processes, time):
    resumed = [(name, time + 2 * step + at, step, 0.5 + at / 2) for step in (2, 3) for at, name in enumerate(processes)]
    run = old_log(tmp_path / "run", *FIRST_PASS, *resumed)
    writer = RunWriter(tmp_path / "copy")
    for (record, _, _), _ in Timeline(run).follow():
        writer.write(record.task, record.sample, record.score)
    assert rewards(run) == rewards(tmp_path / "copy") == {0: 0.25, 1: 0.25, 2: 0.75, 3: 0.75}


@pytest.mark.parametrize("stage", ["", "second"])
def test_an_old_run_of_limner_train_has_its_resumes_on_record(tmp_path, stage):
    starts = [(-1, stage, 0), (300, stage, 2), (310, "another", 0)]
    events = [
        {"version": 1, "event": "start", "time": time, "stage": name, "step": step} for time, name, step in starts
    ]
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    rows = [("a", time, None, 0.25) for time in range(4 * 64)] + [("b", 301 + time, None, 1) for time in range(64)]
    assert rewards(old_log(tmp_path / "stages" / stage if stage else tmp_path, *rows)) == {0: 0.25, 1: 0.25, 2: 1}
