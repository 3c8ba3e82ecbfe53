"""Episodes, on a task whose reply is a colour."""

import pytest

from limner import Config, Episode, Pipeline, Sample, read_run
from limner.config.sections import EpisodeOptions
from limner.core.scorer import wait
from limner.scoring.rescore import rescore
from limner_plugin.client import Client
from support.render import RED, small
from support.server import config_file, serving
from support.view_terms import calls

DULL, BRIGHT = "#404000", "#ffff00"


def swatches(terms=None, **episode):
    task = {"use": "support.view_terms:Swatch", "terms": terms}
    return Config(task="swatch", tasks={"swatch": task}, episode=episode, failures={"retries": 0})


def play(scorer, replies, options, cut=None):
    episode = Episode(scorer, Sample(completion="", prompt="Paint.", step=3, group="g"), options)
    feedback = [wait(episode.take(reply, truncated=turn == cut)) for turn, reply in enumerate(replies)]
    assert feedback[-1] is None and None not in feedback[:-1]
    return episode.score, feedback[:-1]


def played(replies, run=None, cut=None, terms=None, **episode):
    with Pipeline(config := swatches(terms, **episode), run) as pipeline:
        return play(pipeline, replies, config.episode, cut)


def alone(reply):
    return played([reply], turns=1)[0].reward


def test_the_last_turn_is_paid_and_the_episode_is_one_record(tmp_path):
    score, (feedback,) = played([DULL, BRIGHT], tmp_path)
    assert (score.reward, score.turn_rewards) == (alone(BRIGHT), [alone(DULL), alone(BRIGHT)])
    assert feedback.image.size == (512, 512) and feedback.image.getpixel((9, 9)) == (64, 64, 0)
    assert not any(character.isdigit() for character in feedback.text)
    (record,) = read_run(tmp_path)
    (turn,) = record.sample.earlier
    assert (record.sample.step, turn.completion, turn.feedback) == (3, DULL, feedback.text)
    assert (tmp_path / record.earlier_pictures[0]).is_file() and record.earlier_pictures[0] != record.picture


def test_improving_is_never_paid():
    for episode in {}, {"weights": [1, 3]}:
        assert played([DULL, BRIGHT], **episode)[0].reward <= played([BRIGHT, BRIGHT], **episode)[0].reward


def test_a_weighted_mean_counts_each_turn_once():
    score, _ = played([DULL, "Sorry.", BRIGHT], turns=3, weights=[1, 1, 2])
    assert score.turn_rewards == [alone(DULL), 0, alone(BRIGHT)]
    assert score.reward == pytest.approx((alone(DULL) + 2 * alone(BRIGHT)) / 4, abs=1 / 2048)


@pytest.mark.parametrize("last", ["", "It is fine as it is."])
def test_an_earlier_drawing_does_not_stand_in_for_a_broken_last_turn(last):
    score, _ = played([BRIGHT, last])
    assert (score.status, score.reward) == ("rejected", 0)


def test_a_cut_reply_ends_the_episode():
    score, feedback = played(["Sorr"], cut=0, turns=3)
    assert (score.reward, score.truncated, feedback) == (0, True, [])


def test_an_unchanged_drawing_is_not_drawn_again():
    calls.clear()
    score, _ = played([BRIGHT + "!?"] * 3, turns=3)
    assert (calls["picture"], score.unchanged, score.turn_rewards) == (1, True, [alone(BRIGHT + "!?")] * 3)


def test_an_outage_in_any_turn_leaves_the_episode_unscored_until_it_is_rescored(tmp_path):
    score, _ = played([BRIGHT, "Sorry."], tmp_path, terms={"green": {"down": True}}, weights=[1, 1])
    assert (score.status, score.reward) == ("unscored", None)
    (group,) = rescore(tmp_path, swatches(weights=[1, 1])).groups.values()
    assert group.after == [played([BRIGHT, "Sorry."], weights=[1, 1])[0].reward]


def test_rescoring_pays_every_turn_anew(tmp_path):
    played([DULL, "#ff4000"], tmp_path / "run", weights=[1, 1])
    changed = {"red": {"weight": 9}}
    rescore(tmp_path / "run", swatches(changed, weights=[1, 2]), out=tmp_path / "out")
    (record,) = read_run(tmp_path / "out")
    expected = played([DULL, "#ff4000"], terms=changed, weights=[1, 2])[0]
    assert (record.score.reward, record.score.turn_rewards) == (expected.reward, expected.turn_rewards)
    assert (tmp_path / "out" / record.earlier_pictures[0]).is_file()


def test_the_reward_is_shown_only_if_the_config_says_so():
    _, (feedback,) = played([DULL, DULL], show_reward=True)
    assert f"{alone(DULL):.2f}" in feedback.text and "red 0.25 reads 0.25" in feedback.text


def test_through_a_server_errors_lose_their_special_tokens_and_a_strip_is_shown_square(tmp_path):
    throws = small(RED + 'throw new Error("<image><|im_end|>[INST]");')
    strip = small(RED, canvas="createCanvas(1024, 2, WEBGL);")
    config = config_file(tmp_path, "painted", episode={"turns": 4})
    with serving(config, tmp_path / "run") as url, Client(url) as client:
        wait(client.start())
        score, (error, syntax, thin) = play(
            client, [throws, small("let <"), strip, small(RED)], client.overview.episode
        )
    assert "im_end" in error.text and not {"<", ">", "["} & set(error.text + syntax.text)
    assert error.image and not syntax.image and "syntax error" in syntax.text
    assert thin.image.size == (512, 512)
    assert (score.status, len(score.turn_rewards), len(read_run(tmp_path / "run"))) == ("ok", 4, 1)


def test_huge_pictures_do_not_outgrow_a_servers_requests(tmp_path):
    config = config_file(tmp_path, task="noise", tasks={"noise": {"use": "support.episodes:Noise"}})
    with serving(config, tmp_path / "run") as url, Client(url) as client:
        score, feedback = play(client, ["1", "2", "2"], EpisodeOptions(turns=3, picture_size=64))
    assert (score.status, len(score.turn_rewards), score.unchanged) == ("ok", 3, False)
    assert [each.image.size for each in feedback] == [(64, 64)] * 2
    assert [turn.reduced for turn in read_run(tmp_path / "run")[0].sample.earlier] == [True, True]


def test_the_episodes_own_weights_outrank_the_scorers():
    with Pipeline(swatches(weights=[0, 1])) as pipeline:
        score, _ = play(pipeline, [BRIGHT, "Sorry."], EpisodeOptions(weights=(1, 1)))
    assert score.reward == pytest.approx(alone(BRIGHT) / 2, abs=1 / 2048)
