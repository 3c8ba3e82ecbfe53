import asyncio
import multiprocessing
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Config, InputError, OutageError, Pipeline, Sample, Scorer, SetupError, read_run
from limner.core import Turn
from support.core import calls, obedient, told

shares = st.floats(0, 1)


def score(completion="", **label):
    with obedient() as pipeline:
        return pipeline.score_sync([told(completion, **label)])[0]


def near(reward):
    return pytest.approx(reward, abs=1 / 2048)


def test_the_reward_is_the_floor_plus_the_weighted_terms():
    result = score(a={"value": 0.5, "note": "half"}, b={"value": 0.1}, gate={"value": 0})
    assert (result.status, result.reward) == ("ok", near(0.05 + 0.95 * 0.4))
    assert result.terms == {"gate": 0, "a": 0.5, "b": 0.1}
    assert (result.weights, result.notes) == ({"a": 0.75, "b": 0.25}, {"a": "half"})


@given(shares, shares, st.none() | shares)
def test_a_group_of_equal_rewards_has_no_advantage_in_float32(a, b, cap):
    group = np.full(8, score(a={"value": a, "cap": cap}, b={"value": b}).reward, np.float32)
    assert 0.049 < group[0] <= 1
    assert not (group - np.cumsum(group)[-1] / 8).any()


def test_the_lowest_cap_scales_the_reward_instead_of_clipping_it():
    rewards = [score(a={"value": v, "cap": 0.3}, b={"value": v, "cap": 0.6}).reward for v in (0.5, 0.9, 1)]
    assert rewards == [near(0.175), near(0.275), near(0.3)]


def test_repairs_cost_a_little_up_to_five_and_a_part_way_sketch_is_marked():
    assert [score(repairs=n).reward for n in (1, 5, 50)] == [near(0.981), near(0.905), near(0.905)]
    result = score(error="x is not defined")
    assert (result.status, result.partial, result.reward) == ("ok", True, near(0.905))
    assert "x is not defined" in result.reason


def test_a_completion_at_fault_is_rejected_and_a_gate_spares_later_stages():
    result = score("nothing")
    assert (result.status, result.reward, result.reason) == ("rejected", 0, "no sketch")
    result = score(gate={"value": 0, "note": "blank", "reject": True})
    assert (result.status, result.reward, result.gate, result.reason) == ("rejected", near(0.02), "gate", "gate: blank")
    assert (calls["a"], calls["b"]) == (0, 0)


@pytest.mark.parametrize("verdict", [{"value": 0, "reject": True}, "reject"])
def test_a_rejection_stands_although_another_term_failed(verdict):
    assert score(a="raise", b=verdict).status == "rejected"
    assert calls["b"] == 1


def test_a_term_that_fails_once_is_retried_alone():
    assert score(a="flaky").terms["a"] == 0.5
    assert (calls["a"], calls["b"]) == (2, 1)


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        (told("crash"), "browser died"),
        (told(a="raise"), "a: ConnectionError: down"),
        (told(a={"value": float("nan")}), "nan is not in [0, 1]"),
        (told(a={"value": 1.5}), "1.5 is not in [0, 1]"),
        (told(a={"value": 1, "cap": 65}), "65 is not in [0, 1]"),
    ],
)
def test_our_fault_is_unscored_and_spares_its_neighbours(sample, cause):
    with obedient() as pipeline:
        results = pipeline.score_sync([told(), sample, told()])
    assert [(result.status, result.reward) for result in results] == [("ok", 1), ("unscored", None), ("ok", 1)]
    assert cause in results[1].reason


def test_a_term_that_hangs_is_unscored():
    with obedient(terms={"gate": None, "b": None}, term_seconds=0.01) as pipeline:
        (result,) = pipeline.score_sync([told(a="hang")])
    assert (result.status, calls["a"]) == ("unscored", 2)
    assert "term_seconds" in result.reason


def test_too_many_unscored_in_the_window_stop_the_run_with_the_commonest_cause():
    with obedient(window=8, max_unscored=0.25) as pipeline:
        for _ in range(3):
            pipeline.score_sync([told("crash")] * 2 + [told("nothing")] * 6)
        pipeline.score_sync([told("crash")] * 2)
        with pytest.raises(OutageError, match=r"3 of the last 8 .*browser died"):
            pipeline.score_sync([told(a="raise")])


def test_an_outage_early_in_a_batch_longer_than_the_window_is_seen():
    with obedient(window=8) as pipeline, pytest.raises(OutageError):
        pipeline.score_sync([told("crash")] * 8 + [told()] * 8)


def test_a_term_that_cannot_start_is_an_error_and_never_a_dropped_weight():
    with obedient(terms={"b": {"broken": True}}) as pipeline, pytest.raises(SetupError, match=r"term b .*no weights"):
        pipeline.score_sync([told()])


def test_a_bad_label_fails_the_batch_before_any_work_and_names_its_sample():
    with obedient() as pipeline, pytest.raises(InputError, match=r"label of row 7: unknown task 'eyes'.*keywords"):
        pipeline.score_sync([told(), Sample(completion="", name="row 7", label={"task": "eyes"})])
    assert not calls


def test_every_status_is_logged_and_pictures_come_only_on_request(tmp_path):
    with obedient(tmp_path) as pipeline:
        plain = pipeline.score_sync([told(note="cut \ud83d"), told("nothing"), told(a="raise")])
        (pictured,) = pipeline.score_sync([told()], pictures=True)
    assert plain[0].png is None
    assert pictured.png.startswith(b"\x89PNG")
    logged = sorted((record.score.status, bool(record.picture)) for record in read_run(tmp_path))
    assert logged == [("ok", True), ("ok", True), ("rejected", False), ("unscored", True)]


def test_a_log_that_cannot_be_written_is_reported_and_training_goes_on(tmp_path, caplog):
    with obedient(tmp_path / "run") as pipeline:
        shutil.rmtree(tmp_path / "run")
        (tmp_path / "run").write_text("in the way")
        assert [result.reward for result in pipeline.score_sync([told()] * 3)] == [1] * 3
    assert caplog.text.count("missing from the run log") == 1


def test_threads_and_loops_share_one_start_and_get_their_own_scores_in_order():
    together = threading.Barrier(6)

    async def inside_a_loop(samples):
        return pipeline.score_sync(samples)

    def work(number):
        samples = [told(a={"value": (number * 60 + index) / 360}) for index in range(60)]
        together.wait()
        results = asyncio.run(pipeline.score(samples) if number % 2 else inside_a_loop(samples))
        return [result.terms["a"] for result in results]

    with obedient() as pipeline, ThreadPoolExecutor(6) as threads:
        values = [value for batch in threads.map(work, range(6)) for value in batch]
        assert calls["start", "a"] == 1
    assert values == [index / 360 for index in range(360)]
    with pipeline:
        assert pipeline.score_sync([]) == []
        assert pipeline.score_sync([told()])[0].reward == 1
    assert calls["start", "a"] == 2


def test_a_cancelled_caller_frees_its_places():
    async def scenario():
        waiting = asyncio.ensure_future(pipeline.score([told(a="hang")] * 300))
        while calls["a"] < 256:
            await asyncio.sleep(0.01)
        waiting.cancel()
        return await pipeline.score([told()])

    with obedient() as pipeline:
        assert asyncio.run(scenario())[0].reward == 1


def test_a_used_pipeline_pickles_into_a_spawned_process_and_logs_to_the_same_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = [Sample(completion="a red bowl", label={"required_keywords": ["red", "cup"]})]
    spawn = multiprocessing.get_context("spawn")
    with Pipeline(Config(task="keywords"), "run") as pipeline, ProcessPoolExecutor(1, spawn) as processes:
        (here,) = pipeline.score_sync(samples)
        monkeypatch.chdir(tmp_path / "run")
        (there,) = processes.submit(Scorer.score_sync, pipeline, samples).result()
    assert (there.reward, there.notes) == (here.reward, here.notes) == (0.5, {"keywords": "missing: cup"})
    assert len(read_run(tmp_path / "run")) == 2


def test_a_note_that_is_not_text_leaves_only_its_own_sample_unscored():
    scores = obedient().score_sync([told(a={"value": 1, "note": ["a list"]}), told()])
    assert [score.status for score in scores] == ["unscored", "ok"]


def test_a_new_reward_for_any_task_of_a_run_is_announced(tmp_path, caplog):
    labels = [{"task": "keywords", "required_keywords": ["a"]}, {"task": "phrase", "gold_phrase": "a"}]
    for tasks in {}, {}, {"keywords": {"floor": 0.5}}:
        assert "differs" not in caplog.text
        for label in labels:
            Pipeline(Config(task="phrase", tasks=tasks), tmp_path).score_sync([Sample(completion="a", label=label)])
    assert "the reward of task keywords differs" in caplog.text and "task phrase" not in caplog.text


def test_an_episode_with_more_turns_than_weights_is_refused():
    pipeline = obedient()
    turn = Turn(completion="a", score=pipeline.score_sync([told(a={"value": 0}, b={"value": 0})])[0])
    assert pipeline.score_sync([Sample(completion="b", earlier=[turn], turn_weights=(1, 1))])[0].reward < 0.6
    with pytest.raises(InputError, match="has 3 turns"):
        pipeline.score_sync([Sample(completion="b", earlier=[turn, turn], turn_weights=(1, 1))])
