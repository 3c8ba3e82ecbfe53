import json

import numpy as np
import pytest
import yaml
from PIL import Image

from limner import Config, Episode, InputError, Pipeline, Sample, Score, read_run
from limner.core.scorer import wait
from limner.models.embedder import Embedder
from limner.models.probe import Probe
from limner.pipeline.digests import settings_of
from limner.runs.log import RunWriter, read_settings
from limner.scoring.rescore import rescore as rescore_run
from support.render import small
from support.view import invoke, png, unit
from support.view_terms import calls

GROUPS = [["#ff4000", "#40f000", "#808000!", "#a0a000?"], ["#ffff00", "#801000", "#05ff00?", "Sorry."]]
SAMPLES = [
    Sample(name=text, completion=text, step=0, group=str(number))
    for number, group in enumerate(GROUPS)
    for text in group
]


def settings(**terms):
    return {"task": "swatch", "tasks": {"swatch": {"use": "support.view_terms:Swatch", "terms": terms}}}


def scored(folder, **terms):
    with Pipeline(Config(**settings(**terms)), folder) as pipeline:
        scores = pipeline.score_sync(SAMPLES)
    calls.clear()
    return {
        sample.name: score.model_copy(update={"timings": {}}) for sample, score in zip(SAMPLES, scores, strict=True)
    }


def rescore(run, *options, **terms):
    file = run.parent / "new.yaml"
    file.write_text(yaml.safe_dump(settings(**terms)))
    return invoke("rescore", run, "--config", file, *options).stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("change", "measured"),
    [
        ({}, {}),
        ({"red": {"weight": 5}}, {}),
        ({"green": None}, {}),
        ({"red": {"channel": 1}}, {"Grey": 7}),
        ({"green": {"cap_below": 0.6}}, {"Costly": 6, "start": 1}),
        ({"blue": {"use": "support.view_terms:Grey", "channel": 2, "weight": 1}}, {"Grey": 7}),
        ({"ink": {"least": 0.6}}, {"Grey": 8}),
        ({"ink": {"least": 0}}, {"Grey": 8, "Costly": 1, "start": 1}),
        ({"ink": None}, {"Grey": 1, "Costly": 1, "start": 1}),
    ],
    ids=str,
)
def test_it_gives_what_scoring_afresh_would_and_measures_only_what_changed(tmp_path, change, measured):
    expected = scored(None, **change)
    scored(tmp_path / "run")
    before = contents(tmp_path / "run")
    rescore(tmp_path / "run", "--out", tmp_path / "out", **change)
    records = read_run(tmp_path / "out")
    assert {r.sample.name: r.score.model_copy(update={"timings": {}}) for r in records} == expected
    assert calls == measured
    assert all((tmp_path / "out" / r.picture).is_file() for r in records if r.sample.name != "Sorry.")
    assert contents(tmp_path / "run") == before


def test_new_weights_do_not_even_open_the_pictures(tmp_path, monkeypatch):
    scored(tmp_path / "run")
    monkeypatch.delattr(Image, "open")
    assert "Measured again: nothing" in rescore(tmp_path / "run", red={"weight": 5})


def test_it_shows_which_groups_change_order(tmp_path):
    scored(tmp_path / "run")
    assert "0 of 2 groups change order" in invoke("rescore", "--trust-code", tmp_path / "run").stdout
    text = rescore(tmp_path / "run", green={"weight": 9})
    assert "1 of 2 groups change order; 1 have a new best" in text
    assert "2 3 4 1" in text
    groups = json.loads(rescore(tmp_path / "run", "--json", green={"weight": 9}))["groups"]
    assert {"#ff4000" in group["names"]: group["swaps"] for group in groups} == {True: 3, False: 0}


def test_an_outage_is_mended_afterwards_and_never_passes_for_a_result(tmp_path):
    scored(tmp_path / "down", green={"down": True})
    assert "6 went from unscored to ok" in rescore(tmp_path / "down", "--out", tmp_path / "mended")
    with pytest.raises(InputError, match=r"6 samples could not be scored again: .*the judge is down"):
        rescore(tmp_path / "mended", green={"down": True})


def test_a_probe_refitted_in_place_is_applied_to_the_stored_embeddings(tmp_path, monkeypatch):
    monkeypatch.delattr(Embedder, "_load")
    name, file, vectors = Embedder(Config().embedder).name, tmp_path / "probe.json", unit(np.eye(3, 768))
    taste = {"use": "limner.terms.taste:Taste", "weight": 1, "probe": str(file)}
    config = Config(**settings(ink=None, red=None, green={"weight": 0}, taste=taste))
    (old := Probe.fit(vectors, ["love", "okay", "nope"], name)).save(file)
    writer = RunWriter(tmp_path / "run")
    for index, vector in enumerate(vectors):
        score = Score(status="ok", reward=old.value(vector), terms={"taste": old.value(vector), "green": 1})
        writer.write("swatch", Sample(completion="#"), score, png(index), vector, name, settings_of(config, "swatch"))
    calls.clear()
    assert "Measured again: nothing" in invoke("rescore", "--trust-code", tmp_path / "run").stdout

    for target, options in (tmp_path / "other.json", ["--probe", tmp_path / "other.json"]), (file, []):
        Probe.fit(vectors, ["nope", "okay", "love"], name).save(target)
        result = json.loads(invoke("rescore", "--trust-code", tmp_path / "run", "--json", *options).stdout)
        assert (result["measured"], result["groups"][0]["swaps"]) == ({"taste": 3}, 3)
    assert not calls

    Probe.fit(vectors, ["nope", "okay", "love"], "another model").save(file)
    with pytest.raises(InputError, match="fitted on another model"):
        invoke("rescore", "--trust-code", tmp_path / "run", "--probe", file)


def test_it_never_writes_into_a_folder_that_holds_something(tmp_path):
    scored(tmp_path / "run")
    with pytest.raises(InputError, match="is not empty"):
        rescore(tmp_path / "run", "--out", tmp_path / "run")


def one_score(config, completion, run=None):
    with Pipeline(config, run) as pipeline:
        return pipeline.score_sync([Sample(completion=completion)])[0]


def after(run, config=None, **options):
    (group,) = rescore_run(run, config, **options, trust_code=True).groups.values()
    return group.after


@pytest.mark.parametrize("fault", [{"green": {"down": True}}, {"no": {"use": "support.view_terms:Refuses"}}], ids=str)
def test_repairs_and_a_partial_picture_still_cost_after_an_outage_or_a_rejection(tmp_path, fault):
    reply = "#ffff00!!!!!?"
    assert one_score(Config(**settings(**fault)), reply, tmp_path).status != "ok"
    assert after(tmp_path, Config(**settings())) == [one_score(Config(**settings()), reply).reward]
    assert after(tmp_path, Config(**settings())) == [pytest.approx(0.05 + 0.95 * 0.81, abs=0.001)]


@pytest.mark.parametrize(
    ("change", "environment"),
    [
        ({"judge": {"model": "another"}}, {}),
        ({"judge": {"votes": 5}}, {}),
        ({"judge": {"image_size": 128}}, {}),
        ({"embedder": {"precision": "float32"}}, {}),
        ({}, {"LIMNER_JUDGE_MODEL": "another"}),
    ],
    ids=str,
)
def test_a_users_term_is_measured_again_when_a_model_changes(tmp_path, monkeypatch, change, environment):
    own = settings(ink=None, green=None, red={"use": "support.view_terms:Constant", "weight": 1})
    one_score(Config(**own), "#ffff00", tmp_path)
    assert not rescore_run(tmp_path, Config(**own)).measured
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert rescore_run(tmp_path, Config(**own, **change)).measured == {"red": 1}


def test_a_term_of_the_same_name_in_another_file_is_measured_again(tmp_path):
    def config(file, value):
        lines = ["from limner import Reading, Term", "class Mine(Term):", "  async def measure(self, attempt):"]
        (tmp_path / file).write_text("\n".join([*lines, f"    return Reading({value})"]))
        return Config(**settings(green=None, red={"use": f"{tmp_path / file}:Mine", "weight": 1}))

    one_score(config("v1.py", 0), "#ffff00", tmp_path / "run")
    assert after(tmp_path / "run", config("v2.py", 1)) == [1]


def test_a_digest_does_not_depend_on_the_current_folder(tmp_path, monkeypatch):
    before = settings_of(Config.load("eye-judge"), "eye")
    (tmp_path / "style").mkdir()
    (tmp_path / "style" / "a.txt").write_text("a")
    monkeypatch.chdir(tmp_path)
    assert settings_of(Config.load("eye-judge"), "eye") == before


def test_the_default_config_is_the_one_that_scored_last(tmp_path):
    first, second = Config(**settings()), Config(**settings(red={"weight": 9}))
    rewards = [one_score(config, "#ff4000", tmp_path).reward for config in (first, second, first)]
    assert rewards[0] != rewards[1] and after(tmp_path) == [rewards[0]] * 3


def test_a_rescored_run_keeps_the_seed_that_drew_its_pictures(tmp_path):
    one_score(Config(**settings(), render={"seed": 7}), "#ff4000", tmp_path / "run")
    rescore_run(tmp_path / "run", Config(**settings()), out=tmp_path / "out")
    assert read_settings(tmp_path / "out", read_run(tmp_path / "out")[0].settings).seed == 7


@pytest.mark.parametrize("reply", ["#ff4000", "Sorry."])
def test_a_label_that_scoring_refuses_is_refused_in_the_same_words(tmp_path, reply):
    one_score(Config(**settings()), reply, tmp_path)
    strict = Config(**settings(subject={"use": "support.view_terms:NeedsSubject"}))
    with pytest.raises(InputError) as live:
        one_score(strict, reply)
    with pytest.raises(InputError) as again:
        rescore_run(tmp_path, strict)
    assert str(again.value) == str(live.value) == "label: needs subject"


def test_a_probe_replaces_the_phrases_of_the_default_watercolour(tmp_path):
    config, vectors = Config(task="watercolour"), unit(np.eye(3, 768))
    name, terms = Embedder(config.embedder).name, dict.fromkeys(config.build("watercolour")[1], 0.5)
    for index, vector in enumerate(vectors):
        score, stored = Score(status="ok", reward=0.5, terms=terms), settings_of(config, "watercolour")
        RunWriter(tmp_path / "run").write("watercolour", Sample(completion=""), score, png(index), vector, name, stored)
    Probe.fit(vectors, ["love", "okay", "nope"], name).save(tmp_path / "probe.json")
    love, okay, nope = after(tmp_path / "run", probe=tmp_path / "probe.json")
    assert love > okay > nope


def test_a_file_that_an_option_names_by_a_relative_path_counts_by_its_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = Config(**settings(green=None, red={"use": "support.view_terms:FromFile", "weight": 1, "file": "w.txt"}))
    (tmp_path / "w.txt").write_text("0")
    one_score(config, "#ffff00", tmp_path / "run")
    (tmp_path / "w.txt").write_text("1")
    assert after(tmp_path / "run") == [1]


@pytest.mark.parametrize("last", ["#000000", "Sorry."], ids=["gated", "no drawing"])
def test_an_episodes_last_turn_keeps_its_own_verdict_through_an_outage(tmp_path, last):
    def play(config, run=None):
        with Pipeline(config, run) as pipeline:
            episode = Episode(pipeline, Sample(completion=""))
            assert [bool(wait(episode.take(reply))) for reply in ("#ffff00", last)] == [True, False]
        return episode.score

    assert play(Config(**settings(green={"down": True})), tmp_path / "run").status == "unscored"
    assert not rescore_run(tmp_path / "run", Config(**settings()), out=tmp_path / "out").failures
    fields = {"status", "reward", "gate", "reason", "turn_rewards"}
    live = play(Config(**settings()))
    assert read_run(tmp_path / "out")[0].score.model_dump(include=fields) == live.model_dump(include=fields)


def test_the_shape_gate_applies_to_stored_pictures_and_by_default_only_to_tasks_that_embed(tmp_path):
    def painted(**options):
        return Config(task="painted", tasks={"painted": {"use": "support.hosts_tasks:Painted", **options}})

    assert one_score(painted(), small("", canvas="createCanvas(512, 32, WEBGL);"), tmp_path).reward == 1
    assert after(tmp_path, painted(max_aspect=8)) == [pytest.approx(0.02, abs=0.001)]
    assert [Config().build(task)[0].max_aspect for task in ("eye", "draw")] == [3, 3]
