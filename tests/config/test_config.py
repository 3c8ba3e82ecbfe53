import pickle
import re

import pytest

from limner import Config, InputError, Pipeline, Sample, config
from limner_plugin.monitored import MonitoredScorer

OBEDIENT = "task: mine\ntasks:\n  mine:\n    use: support.core:Obedient\n"


def test_terms_can_be_changed_removed_and_added(load):
    changes = (
        "    floor: 0.1\n    terms:\n      a: {weight: 7}\n      b: null\n      c: {use: support.core.Told, key: c}\n"
    )
    loaded = load(OBEDIENT + changes)
    task, terms = pickle.loads(pickle.dumps(loaded)).build("mine")
    assert task.floor == 0.1
    assert {name: (term.key, term.weight) for name, term in terms.items()} == {
        "gate": ("gate", 0),
        "a": ("a", 7),
        "c": ("c", 0),
    }


def test_a_file_changes_its_preset_and_can_remove_or_replace_a_term_that_the_preset_added(load, tmp_path, monkeypatch):
    added = "".join(f"      {key}: {{use: support.core:Told, key: {key}, weight: 1}}\n" for key in "cde")
    (tmp_path / "base.yaml").write_text(f"{OBEDIENT}    terms:\n{added}judge: {{votes: 5, retries: 1}}\n")
    monkeypatch.setattr(config.presets, "presets", lambda: {"base": tmp_path / "base.yaml"})
    changes = "{c: null, d: {weight: 2}, e: {use: 'lash_fan'}}"
    loaded = load(f"preset: base\njudge: {{votes: 7}}\ntasks: {{mine: {{terms: {changes}}}}}")
    _, terms = loaded.build("mine")
    assert (loaded.judge.votes, loaded.judge.retries) == (7, 1)
    assert (list(terms), terms["d"].weight, type(terms["e"]).__name__) == (["gate", "a", "b", "d", "e"], 2, "LashFan")


def test_a_task_is_one_task_in_any_letter_case(load):
    loaded = load("task: Mine\ntasks:\n  MINE:\n    use: support.core:Obedient\n")
    assert loaded == load(OBEDIENT)
    sample = Sample(completion="", label={"task": " mINe"})
    watched = MonitoredScorer(Pipeline(loaded))
    assert watched.pipeline.task_of(sample) == watched.overview.task_of(sample) == "mine"
    with pytest.raises(InputError, match=r"reward\.yaml: tasks: two names differ only in letter case"):
        load("tasks: {eye: {}, Eye: {}}")


def test_a_change_inside_a_terms_options_keeps_the_rest(load):
    anatomy = "{use: 'anatomy', checks: {iris: {cap: 0.2}, lash_line: null}}"
    checks = load(f"{OBEDIENT}    terms: {{anatomy: {anatomy}}}").build("mine")[1]["anatomy"].checks
    assert {name: check.cap for name, check in checks.items()} == {"sclera": 0.3, "iris": 0.2}
    assert "pupil" in checks["iris"].question


def test_sections_left_empty_mean_the_defaults(load):
    loaded = load("task: keywords\njudge:\n  # url: later\ntasks:\n  phrase:\n")
    assert (loaded.judge, loaded.task_names()) == (Config().judge, ["keywords", "phrase"])


def test_dotted_paths_are_relative_to_the_file(load, tmp_path):
    assert load("task: copy\ntasks: {copy: {references: ./art}}").build("copy")[0].references == tmp_path / "art"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rendr: {}", "rendr: unknown key"),
        ("judge: {votes: 0}", "judge.votes"),
        ("judge: {url: 'localhost:8000'}", "judge.url"),
        ("version: 99", "version 99 is from a later Limner"),
        ("task: eyes", "unknown task 'eyes'"),
        ("preset: nope", "unknown preset 'nope'"),
        ("preset: [eye]", "unknown preset"),
        ("task: a\ntask: b", "line 2: task is given twice"),
        ("task: [", "line 1"),
        ("- eye", "not a list"),
        (OBEDIENT + "    flor: 1", "tasks.mine: flor: unknown key"),
        (OBEDIENT + "    terms: {z: {weight: 1}}", "tasks.mine.terms.z: no such term: the task has gate, a, b"),
        (OBEDIENT + "    terms: {a: 0.5}", "tasks.mine.terms.a: expected options"),
        (OBEDIENT + "    terms: {a: {weight: -1}}", "tasks.mine.terms.a: weight"),
        (OBEDIENT + "    terms: {a: {weight: .nan}}", "tasks.mine.terms.a: weight"),
        (OBEDIENT + "    terms: {a: null, b: {weight: 0}}", "no term has a weight"),
        ("task: t\ntasks: {t: {use: ./absent.py:T}}", "tasks.t: cannot load"),
        ("task: t\ntasks: {t: {use: 3}}", "tasks.t: cannot load"),
        ("task: t\ntasks: {t: {use: 'support.core:Told'}}", "not a subclass of limner.Task"),
        ("task: t\ntasks: {t: {use: 'limner:SketchTask'}}", "define terms()"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, text, cause):
    with pytest.raises(InputError, match=rf"reward\.yaml.*{re.escape(cause)}"):
        load(text)


def test_a_missing_file_lists_the_presets():
    with pytest.raises(InputError, match="no such file or preset; the presets are"):
        Config.load("absent.yaml")


def test_a_gated_sample_cannot_be_paid_more_than_the_floor(tmp_path):
    (tmp_path / "reward.yaml").write_text("tasks: {eye: {gated: 0.5}}")
    with pytest.raises(InputError, match=r"tasks.eye: gated \(0.5\) exceeds floor \(0.05\)"):
        Config.load(tmp_path / "reward.yaml")
