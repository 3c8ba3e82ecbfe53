import io
import socket
import statistics

import httpx
import psutil
import pytest
from PIL import Image

from limner import InputError, Sample, Score, SetupError, read_run
from limner.runs.log import RunWriter
from limner.runs.ratings import read_choices, read_ratings
from limner_plugin.dashboard.detail import changes
from support.view import invoke, launched, png, simulate, store, viewer
from support.viewer import HOME, client_of


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return store(tmp_path_factory.mktemp("run"), simulate(steps=4))


@pytest.fixture(scope="module")
def records(run):
    return read_run(run)


@pytest.fixture
def client(run):
    yield client_of(run)
    (run / "ratings.jsonl").unlink(missing_ok=True)


def cards(client, **query):
    found, offset = [], 0
    while offset is not None:
        page = client.get("samples", params=query | {"offset": offset}).json()
        found, offset = found + page["cards"], page["next"]
    assert len(found) == page["total"]
    return found


def to_rate(client, **body):
    return client.post("queue", json={"skipped": []} | body).json()["questions"]


def test_every_sample_is_listed_once_by_step_and_group_with_its_advantage(client, records):
    listed = cards(client)
    assert sorted(card["row"] for card in listed) == list(range(256))
    assert [card["step"] for card in listed] == [step for step in (3, 2, 1, 0) for _ in range(64)]
    for start in range(0, 256, 8):
        group = listed[start : start + 8]
        assert len({records[card["row"]].sample.prompt for card in group}) == 1
        rewards = [card["reward"] for card in group if card["reward"] is not None]
        expected = [(reward - statistics.mean(rewards)) / statistics.stdev(rewards) for reward in rewards]
        assert rewards == sorted(rewards, reverse=True)
        assert [card["advantage"] for card in group] == pytest.approx(expected + [None] * (8 - len(rewards)), abs=1e-3)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ({"step": 2}, lambda r: r.sample.step == 2),
        ({"label": "style=psych"}, lambda r: r.sample.label["style"] == "psych"),
        ({"status": "rejected"}, lambda r: r.score.status == "rejected"),
        ({"status": "gate ink"}, lambda r: r.score.gate == "ink"),
        ({"status": "repaired", "low": 0.4}, lambda r: r.score.repairs and r.score.reward >= 0.4),
        ({"term": "taste", "low": 0.2, "high": 0.3}, lambda r: 0.2 <= r.score.terms.get("taste", 0) <= 0.3),
    ],
)
def test_filters(client, records, query, wanted):
    expected = [row for row, record in enumerate(records) if wanted(record)]
    assert expected
    assert sorted(card["row"] for card in cards(client, **query)) == expected


@pytest.mark.parametrize("ascending", [False, True])
def test_orders_put_missing_values_last(client, ascending):
    for order in "reward", "advantage", "term", "category", "status":
        listed = cards(client, order=order, term="taste", ascending=ascending)
        values = [card["terms"].get("taste") if order == "term" else card[order] for card in listed]
        present = [value for value in values if value is not None]
        assert values[: len(present)] == sorted(present, reverse=ascending == isinstance(present[0], str))


def test_the_strip_and_the_curves_agree_with_the_log(client, records):
    steps = [[record for record in records if record.sample.step == step] for step in range(4)]
    medians = [statistics.median_low(r.score.reward for r in step if r.picture) for step in steps]
    assert [card["reward"] for card in client.get("strip").json()] == medians
    curves = client.get("curves").json()
    rewards = [statistics.mean(r.score.reward for r in step if r.score.reward is not None) for step in steps]
    tastes = [statistics.mean(r.score.terms["taste"] for r in step if r.score.status == "ok") for step in steps]
    assert [value for _, value in curves["metrics"]["reward_mean"]] == pytest.approx(rewards, abs=1e-4)
    assert [value for _, value in curves["terms"]["taste"]] == pytest.approx(tastes, abs=1e-4)


def test_pages_hold_still_while_the_run_grows(tmp_path):
    rows = list(simulate(steps=3))
    client = client_of(store(tmp_path, rows[:128]))
    first = client.get("samples").json()
    store(tmp_path, rows[128:])
    client.app.state.runs[0].catch_up()
    second = client.get("samples", params={"offset": first["next"], "among": first["among"]}).json()
    assert [{card["step"] for card in page["cards"]} for page in (first, second)] == [{1}, {0}]
    assert client.get("samples").json()["total"] == 192


def test_a_resumed_run_shows_its_later_pass(tmp_path):
    client = client_of(store(tmp_path, [*simulate(steps=4), *launched(list(simulate(steps=2, seed=1))[64:], "b")]))
    assert [step for step, _ in client.get("curves").json()["metrics"]["reward_mean"]] == [0, 1]
    assert [(card["step"], card["row"] >= 256) for card in client.get("strip").json()] == [(0, False), (1, True)]
    listed = [(card["step"], "replaced" in card["labels"]) for card in cards(client)][::64]
    assert listed == [(1, False), (0, False), (3, True), (2, True), (1, True)]


def test_late_samples_stay_in_their_groups_and_evaluations_in_theirs(tmp_path):
    writer = RunWriter(tmp_path)
    rows = [(step, 0, "train") for step in range(4) for _ in range(3)] + [(step, 0.75, "train") for step in range(4)]
    for step, reward, purpose in [*rows, (3, 1, "eval")]:
        writer.write("eye", Sample(completion="", step=step, purpose=purpose), Score(status="ok", reward=reward))
    advantages = [card["advantage"] for card in cards(client_of(tmp_path))]
    assert advantages == pytest.approx([1.5, -0.5, -0.5, -0.5, 0, *[1.5, -0.5, -0.5, -0.5] * 3], abs=1e-4)


def test_every_label_field_with_a_few_short_values_is_a_filter(tmp_path):
    writer = RunWriter(tmp_path)
    for row in range(120):
        label = {"colour": ["blue", "a=b"][row % 2], "seed": row, "gold": ["x"], "same": 1, "caption": f"cup {row % 2}"}
        label |= {"pose": ["left", "up", "sad"][row % 3]} if row > 5 else {}
        writer.write("eye", Sample(completion="", label=label), Score(status="ok", reward=1))
    client = client_of(tmp_path)
    assert client.get(f"{HOME}/api/runs").json()[0]["labels"] == {
        "colour": ["a=b", "blue"],
        "pose": ["left", "sad", "up"],
    }
    found = cards(client, label=["colour=a=b", "pose=left"])
    assert sorted(card["row"] for card in found) == list(range(9, 120, 6))
    assert (found[0]["labels"], found[0]["brief"]) == (["a=b", "left"], "cup 1")
    assert cards(client, label="colour=red") == cards(client, label="unknown=1") == []


def test_a_long_run_is_averaged_over_neighbouring_steps(tmp_path, monkeypatch):
    monkeypatch.setattr("limner_plugin.dashboard.curves.POINTS", 3)
    writer = RunWriter(tmp_path)
    for step in range(5):
        writer.write("eye", Sample(completion="", step=step), Score(status="ok", reward=step / 4))
    found = client_of(tmp_path).get("curves").json()
    assert (found["averaged"], found["metrics"]["reward_mean"]) == (True, [[1, 0.125], [3, 0.625], [4, 1]])


def test_code_on_one_line_is_compared_piece_by_piece():
    before = "".join(f'<circle r="{radius}"/>' for radius in range(40))
    changed = [line for line in changes(before, before.replace('"7"', '"70"')) if line[0] in "+-"]
    assert changed == ['-<circle r="7"/>', '+<circle r="70"/>']
    assert changes(before, before) == []
    assert changes(before, "x\n" * 5000) is None


def test_an_empty_run_and_a_text_run_have_pages_too(tmp_path):
    writer = RunWriter(tmp_path)
    for total in 0, 1:
        client = client_of(tmp_path)
        assert client.get("samples", params={"order": "category", "term": "none"}).json()["total"] == total
        assert client.get("strip").json() == client.get("curves").json()["alarms"] == []
        assert to_rate(client) == to_rate(client, pairs=True) == []
        writer.write("phrase", Sample(completion="a red cup"), Score(status="ok", reward=1, terms={"phrase": 1}))
    assert client.get("samples/0").json()["code"] is None
    assert client.get("samples/0/download").status_code == client.get("samples/1").status_code == 404


def test_the_queue_offers_each_accepted_picture_until_it_is_rated_or_skipped(client):
    first, second, *_ = offered = [card for (card,) in to_rate(client)]
    assert {card["status"] for card in offered} == {"ok"}
    assert len({card["category"] for card in offered}) == 7
    assert client.post("ratings", json={"picture": first["picture"], "rating": "love"}).json()["before"] is None
    later = [card for (card,) in to_rate(client, skipped=[second["picture"]])]
    assert not {first["row"], second["row"]} & {card["row"] for card in later}
    assert [card["row"] for card in cards(client, status="love")] == [first["row"]]


def test_each_pair_of_a_group_is_asked_once_and_no_other_can_be_chosen(tmp_path):
    good = Score(status="ok", reward=0.5, engine="fast")
    client = client_of(store(tmp_path, [(Sample(completion="", step=step), good, None) for step in (0, 0, 0, 1)]))
    first, *_, last = cards(client)
    assert client.post("choices", json={"chosen": first["id"], "rejected": last["id"]}).status_code == 404
    while questions := to_rate(client, pairs=True):
        client.post("choices", json={"chosen": questions[0][0]["id"], "rejected": questions[0][1]["id"]})
    assert len(read_choices(tmp_path)) == len((tmp_path / "choices.jsonl").read_text().splitlines()) == 3


def test_pictures_are_served_whole_or_small_and_nothing_else_is(tmp_path):
    picture = RunWriter(tmp_path).write("eye", Sample(completion=""), Score(status="ok", reward=1), png(0, 512)).picture
    (tmp_path / "private.png").write_bytes(png(1))
    client = client_of(tmp_path)
    assert client.get(picture).content == png(0, 512)
    assert Image.open(io.BytesIO(client.get(picture, params={"small": 1}).content)).size == (256, 256)
    assert client.get("pictures/%2e%2e/private.png").status_code == 404


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:9", "http://localhost:8420"])
def test_a_write_from_another_origin_is_refused(client, run, records, origin):
    del client.headers["Origin"]
    body = {"picture": next(record.picture for record in records if record.picture), "rating": "love"}
    assert client.post("ratings", json=body, headers={"Origin": origin} if origin else {}).status_code == 403
    assert read_ratings(run) == {}


@pytest.mark.parametrize("host", ["rebound.test:8420", "localhost.rebound.test", "127.0.0.1.rebound.test:80", ""])
def test_a_rebound_name_can_neither_read_nor_write(client, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert client.get("samples", headers=headers).status_code == 403
    assert client.post("queue", json={"skipped": []}, headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:9000", "[::1]:9000", "LOCALHOST"])
def test_a_tunnel_may_change_the_port(client, host):
    headers = {"Host": host, "Origin": f"http://{host.lower()}"}
    assert client.post("queue", json={"skipped": []}, headers=headers).status_code == 200


def test_bad_ratings_are_refused(client, run, records):
    picture = next(record.picture for record in records if record.picture)
    assert client.post("ratings", json={"picture": picture, "rating": "great"}).status_code == 422
    assert client.post("ratings", json={"picture": "../x", "rating": "love"}).status_code == 404
    assert client.post("ratings", json={"picture": "x" * 2_000_000}).status_code == 413
    assert read_ratings(run) == {}


def test_it_listens_on_loopback_and_a_rating_survives_a_kill(tmp_path):
    store(tmp_path, simulate(steps=1))
    with viewer(tmp_path) as (process, url), httpx.Client(base_url=f"{url}api/runs/0", trust_env=False) as client:
        assert {connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
        while not (found := client.get("samples", params={"status": "ok"}, timeout=None).json()["cards"]):
            pass
        body = {"picture": found[0]["picture"], "rating": "nope"}
        client.post("ratings", json=body, headers={"Origin": url.rsplit("/", 2)[0]}, timeout=None).raise_for_status()
        process.kill()
    assert [card["picture"] for card in cards(client_of(tmp_path), status="nope")] == [body["picture"]]


def test_a_wrong_folder_or_a_busy_port_is_named(tmp_path, run):
    with pytest.raises(InputError, match="not a run log"):
        invoke("view", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(SetupError, match="choose another with --port"):
        invoke("view", run, "--port", busy.getsockname()[1])


def test_an_alarm_that_returns_is_a_new_alarm(tmp_path):
    def failing_twice(draw):
        if draw.step < 4 or draw.step >= 24:
            draw.rates["gated"] = 0.9

    client = client_of(store(tmp_path, simulate(failing_twice, since=0, steps=28)))
    now, before = (alarm for alarm in client.get("curves").json()["alarms"] if alarm["kind"] == "rejected")
    assert now["active"] and now["first"] >= 24
    assert not before["active"] and before["first"] == 0 and before["last"] < 8
