"""The page that the viewer's Report link gives is of what is listed."""

import pytest
from lxml import html

from limner_plugin.report import page as report_page
from support.view import store
from support.viewer import captioned, client_of


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return client_of(store(tmp_path_factory.mktemp("run"), captioned(steps=10)))


def report(client, **query):
    page = html.fromstring(client.get("report", params=query).text)
    return page, " ".join(page.text_content().split())


def shown(page):
    return [float(reward) for reward in page.xpath("//figcaption/b/text()")]


def listed(client, **query):
    found, offset = [], 0
    while offset is not None:
        page = client.get("samples", params=query | {"offset": offset}).json()
        found, offset = found + page["cards"], page["next"]
    return [round(card["reward"], 2) for card in found]


def test_a_selection_names_its_filter_and_its_share_and_has_no_curve(client):
    page, text = report(client, step=9, low=0.83)
    assert "3 of the 32 samples of step 9" in text and "reward from 0.83" in text
    assert "mean reward of all 32 is 0.719" in text
    assert "unselected" not in text and "all its samples" not in text and not page.xpath("//polyline")


@pytest.mark.parametrize(
    "query",
    [{"order": "reward"}, {"order": "reward", "ascending": True, "step": 3}, {"step": 0, "until": 9}, {"words": "fox"}],
    ids=str,
)
def test_the_pictures_are_those_that_are_listed_in_their_order(client, query):
    assert shown(report(client, **query)[0]) == listed(client, **query)


def test_a_long_listing_says_what_was_cut(client, monkeypatch):
    monkeypatch.setattr(report_page, "MAX_LISTED", 10)
    page, text = report(client, order="reward")
    assert shown(page) == listed(client, order="reward")[:10] and "The first 10 of 324" in text


def test_evaluation_samples_are_marked_and_kept_out_of_the_training_figures(client):
    page, text = report(client, step=1)
    assert "Mean reward 0.219" in text and "leave out 4 evaluation samples" in text
    assert len(page.xpath("//h3[contains(., 'evaluation')]")) == 1
    assert "Mean reward 1.000" in report(client, status="evaluation")[1]


def test_the_whole_run_says_which_steps_it_leaves_out(client):
    page, text = report(client)
    assert "steps, 2 to 9: 256 of its 324 samples" in text and page.xpath("//polyline")
