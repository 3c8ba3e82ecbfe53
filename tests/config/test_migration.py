"""A config of an earlier version says what it loses. In any other, an unknown key is an error."""

import pytest

from limner import Config, InputError
from limner.config.migration import VERSION, Retired
from limner.tasks.draw import Draw
from limner_plugin.training.recipe import StageSettings
from limner_plugin.training.reward_config import reward_config

RETIRED_OPTION = "tasks: {draw: {terms: {subject: {reject_below: 0.9, weight: 0.5}}}}\n"


@pytest.mark.parametrize("version", ["", "version: 3\n", f"version: {VERSION}\n"])
def test_an_option_that_the_version_never_had_is_an_error(load, version):
    with pytest.raises(InputError, match=r"tasks\.draw\.terms\.subject: reject_below: unknown key"):
        load(version + RETIRED_OPTION)


def test_a_migration_says_once_what_it_dropped_and_keeps_the_rest(load, caplog):
    config = load("version: 2\n" + RETIRED_OPTION)
    assert Config.model_validate(config.resolved()).build("draw")[1]["subject"].weight == 0.5
    assert caplog.text.count("tasks.draw.terms.subject.reject_below") == 1


def test_a_subclass_of_a_task_and_a_recipes_changes_are_migrated_too(load, tmp_path, caplog):
    (tmp_path / "mine.py").write_text("from limner.tasks.draw import Draw\nclass Mine(Draw): ...\n")
    load("version: 2\ntasks: {mine: {use: ./mine.py:Mine, terms: {subject: {clear_at: 1}}}}")
    changes = {"version": 2, "tasks": {"draw": {"terms": {"subject": {"cap_from": 1}}}}}
    assert reward_config(StageSettings(config="draw", reward=changes)).build("draw")
    assert "tasks.mine.terms.subject.clear_at" in caplog.text and "tasks.draw.terms.subject.cap_from" in caplog.text


def test_terms_are_renamed_and_dropped_version_by_version(load, monkeypatch, caplog):
    history = {
        1: Retired(renamed={"oldest": "older"}),
        2: Retired(renamed={"older": "subject"}, dropped=["gone", "removed", "own", "use:lost", "use:ink.width"]),
    }
    monkeypatch.setattr(Draw, "retired", history)
    terms = "oldest: {weight: 7}, gone: {weight: 1}, removed: null, own: {use: ink, width: 2}, added: {use: lost}"
    config = load(f"version: 1\ntasks: {{draw: {{terms: {{{terms}}}}}}}")
    assert config.tasks["draw"]["terms"] == {"subject": {"weight": 7}, "own": {"use": "ink"}}
    assert all(f"tasks.draw.terms.{name}" in caplog.text for name in ("oldest", "gone", "own.width", "added"))
    with pytest.raises(InputError, match="oldest: no such term"):
        load("version: 2\ntasks: {draw: {terms: {oldest: {weight: 7}}}}")
    assert load("tasks: {draw: {terms: {oldest: {weight: 7}}}}").build("draw")[1]["subject"].weight == 7


@pytest.mark.parametrize("version", ["0", "two", "2.5", "true"])
def test_a_version_that_never_was_is_an_error(load, version):
    with pytest.raises(InputError, match="version"):
        load(f"version: {version}")


def test_the_default_weights_that_a_run_stored_give_way_to_todays_and_chosen_ones_stay(load, caplog):
    terms = "subject: {weight: 0.2, condition: 0.55}, craft: {weight: 0.8, condition: 0.1}, attributes: {scale: 1}"
    today, stored = Draw().terms(), load(f"version: 3\ntasks: {{draw: {{terms: {{{terms}}}}}}}").build("draw")[1]
    assert stored["subject"] == today["subject"] and (stored["craft"].weight, stored["craft"].condition) == (0.8, 0.1)
    assert "terms.subject.weight" in caplog.text and "terms.attributes" in caplog.text
    assert "things" not in load("version: 3\ntasks: {draw: {terms: {attributes: null}}}").build("draw")[1]
