import asyncio
import json
import pickle
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Config, InputError, OutageError, Pipeline, Sample, SetupError, read_run
from limner.core.scorer import wait
from limner_plugin.client import Client
from limner_plugin.monitored import MonitoredScorer
from limner_plugin.server import queue
from support import limner
from support.server import config_file, light_sketch, metric, serve_command, serving, until


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=300) as client:
        yield client


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(config_file(tmp_path_factory.mktemp("server")), max_body_mb=1, max_queue=50) as address:
        yield address


@pytest.fixture
def held(tmp_path):
    """A label that keeps samples waiting until `release`, and counts how many were measured."""
    tally, gate = tmp_path / "tally", tmp_path / "gate"
    tally.touch()
    label = {"tally": str(tally), "gate": str(gate)}
    return SimpleNamespace(label=label, release=gate.touch, measured=lambda: len(tally.read_text().split()))


def test_the_client_gets_what_the_pipeline_gives(tmp_path):
    config = config_file(tmp_path, "painted", "scripted")
    texts = [Sample(completion=text, label={"task": "scripted"}, image=b"\xff\xfe\0") for text in ("0.5", "fail")]
    samples = [Sample(completion=light_sketch(200), step=3, group="g"), Sample(completion="Sorry."), *texts]
    with Pipeline(Config.load(config)) as pipeline:
        expected = pipeline.score_sync(samples, pictures=True)
    with serving(config, tmp_path / "run") as url, Client(url) as client:
        scores = client.score_sync(samples, pictures=True)
        assert client.score_sync(samples[:1])[0].png is None
    assert [score.status for score in scores] == ["ok", "rejected", "ok", "unscored"]
    assert [s.model_dump(exclude={"timings"}) for s in scores] == [s.model_dump(exclude={"timings"}) for s in expected]
    drawn = [record for record in read_run(tmp_path / "run") if record.picture]
    assert [record.sample for record in drawn] == [samples[0]] * 2


def test_the_client_works_across_loops_and_threads_and_pickles(url):
    samples = [Sample(completion=str(n / 64)) for n in range(40)]
    with Client(f"{url}/reward/") as client, ThreadPoolExecutor() as threads:
        first = asyncio.run(client.score(samples))
        with pickle.loads(pickle.dumps(client)) as copy:
            later = [copy.score_sync(samples), *threads.map(lambda s: asyncio.run(client.score(s)), [samples] * 2)]
    assert all([score.reward for score in scores] == [n / 64 for n in range(40)] for scores in [first, *later])


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (b"", 400, "not valid JSON"),
        (b"\xff\xfe{", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b"[]", 422, "expected"),
        (b'{"samples": [{"completion": "1"}, {"prompt": "2"}]}', 422, "samples.1.completion: Field required"),
        (b'{"samples": [{"completion": "1", "lable": {}}]}', 422, "lable: unknown key"),
        (b'{"samples": [{"completion": "1", "label": {"task": "sculpt"}}]}', 422, "unknown task 'sculpt'"),
        (
            b'{"samples": [{"completion": "1", "label": {"a": %s}}]}' % (b"[" * 280 + b"]" * 280),
            422,
            "cannot be stored",
        ),
        (b'{"samples": [{"completion": "1", "image": "?"}]}', 422, "image"),
        (b'{"samples": [], "version": 2}', 422, "version"),
        (b'{"query": "1", "prompts": [""]}', 422, "query: Input should be a valid list"),
        (b'{"query": ["1"]}', 422, "prompts: Field required"),
        (b'{"query": ["1", "2"], "prompts": [""]}', 422, "2 queries, 1 prompts"),
        (b'{"query": ["1"], "prompts": [""], "labels": ["anime"]}', 422, "label: not a JSON object"),
        (json.dumps({"samples": [{"completion": "1"}] * 51}).encode(), 413, "--max-queue"),
        (b" " * (2 << 20), 413, "--max-body-mb"),
        ([b" " * 65536] * 32, 413, "--max-body-mb"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_request_gets_a_clear_refusal(http, url, body, code, cause):
    response = http.post(f"{url}/reward", content=body)
    assert response.status_code == code
    assert cause in response.json()["error"]


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5)
names = st.sampled_from(["completion", "prompt", "label", "task", "role", "content", "step", "image", "name"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner), max_leaves=6)


@given(values, values, st.booleans())
def test_no_json_causes_a_server_error(http, url, first, second, ours):
    if ours:
        body = {"samples": [{"completion": "0.5"} | (first if isinstance(first, dict) else {"label": first})]}
    else:
        body = {"query": [first], "prompts": [""], "labels": [second]}
    assert http.post(f"{url}/reward", content=json.dumps(body)).status_code in (200, 422)


def test_text_that_utf8_cannot_carry_is_still_answered(http, url):
    body = '\ufeff{"samples": [{"completion": "cut \\ud83d"}]}'.encode()
    assert http.post(f"{url}/reward", content=body).json()["scores"][0]["reason"] == "no number ?"


def test_a_token_guards_all_but_the_bare_status(http, tmp_path, monkeypatch):
    monkeypatch.delenv("LIMNER_TOKEN", raising=False)
    with serving(config_file(tmp_path), token="sesame") as url:
        for query in ("", "?token=", "?token=sesam", "?token=é"):
            assert http.post(f"{url}/reward{query}", json={"samples": []}).status_code == 401
            assert http.get(f"{url}/metrics{query}").status_code == 401
            assert http.get(f"{url}/health{query}").json() == {"status": "ok"}
        assert http.get(f"{url}/health?token=sesame").json()["terms"] == {"scripted": ["said"]}
        for client in (Client(url, "sesame"), Client(f"{url}/reward?token=sesame")):
            with client:
                assert client.score_sync([Sample(completion="1")])[0].reward == 1
        with Client(f"{url}?token=wrong") as client, pytest.raises(SetupError, match="missing or wrong"):
            wait(client.start())


def test_a_web_page_cannot_use_a_server_without_a_token(http, url):
    assert http.post(f"{url}/reward", json={"samples": []}, headers={"origin": "null"}).status_code == 403


def test_a_full_queue_refuses_and_the_client_waits_its_turn(http, held, tmp_path):
    samples = [Sample(completion=f"0.{n}", label=held.label) for n in range(4)]
    with serving(config_file(tmp_path), max_queue=3) as url, Client(url) as client, ThreadPoolExecutor() as threads:
        batch = threads.submit(client.score_sync, samples)
        until(lambda: held.measured() == 3 and metric(url, 'limner_requests_total{code="429"}'))
        refused = http.post(f"{url}/reward", json={"query": ["1"], "prompts": [""]})
        waiting = metric(url, "limner_waiting")
        held.release()
        assert (refused.status_code, refused.headers["retry-after"], waiting) == (429, "1", 3)
        assert [score.status for score in batch.result()] == ["ok"] * 4
        assert metric(url, 'limner_samples_total{status="ok",task="scripted"}') == 4


@pytest.mark.parametrize("finished_first", [False, True])
def test_a_retry_is_neither_scored_nor_logged_again(http, held, tmp_path, finished_first):
    body = json.dumps({"query": ["Say 0.5"], "prompts": ["Say "], "labels": [json.dumps(held.label)]})
    with serving(config_file(tmp_path), tmp_path / "run", max_queue=1) as url, ThreadPoolExecutor() as threads:
        with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as impatient:
            impatient.sendall(f"POST /reward HTTP/1.1\r\nhost: a\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
            until(held.measured)
        until(lambda: metric(url, 'limner_requests_total{code="499"}'))
        if finished_first:
            held.release()
            until(lambda: metric(url, "limner_samples_total"))
        retry = threads.submit(http.post, f"{url}/reward", content=body)
        until(lambda: metric(url, 'limner_reused_total{why="retry"}'))
        held.release()
        assert retry.result().json()["rewards"] == 0.5
    assert held.measured() == len(read_run(tmp_path / "run")) == 1


def test_identical_samples_are_scored_once_and_each_is_logged(held, tmp_path, monkeypatch):
    held.release()
    same, failing = Sample(completion="0.5", label=held.label), Sample(completion="fail", label=held.label)
    with serving(config_file(tmp_path), tmp_path / "run") as url, Client(url) as client:
        assert [score.reward for score in client.score_sync([same] * 8)] == [0.5] * 8
        assert (held.measured(), len(read_run(tmp_path / "run"))) == (1, 8)
        for _ in range(2):
            client.score_sync([failing])
        assert held.measured() == 3
        monkeypatch.setattr(queue, "KEEP_BYTES", 0)
        client.score_sync([same])
        assert held.measured() == 4


def test_an_outage_reaches_the_client_and_the_health_page(http, tmp_path):
    with serving(config_file(tmp_path, failures={"window": 2, "retries": 0})) as url, Client(url) as client:
        with pytest.raises(OutageError, match="the judge is down"):
            client.score_sync([Sample(completion="fail")])
        health = http.get(f"{url}/health").json()
        assert health["status"] == "outage" and "the judge is down" in health["cause"]
        with pytest.raises(InputError, match="unknown task"):
            client.score_sync([Sample(completion="1", label={"task": "sculpt"})])
        client.score_sync([Sample(completion="1")])
        assert http.get(f"{url}/health").json()["status"] == "ok"


def test_the_client_waits_for_a_server_that_is_restarting_but_not_for_ever(tmp_path, caplog):
    with socket.socket() as listener, ThreadPoolExecutor() as threads:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}?token=sesame"
        with Client(url, patience=0.2) as hasty:
            with pytest.raises(SetupError, match="no reward server answers"):
                wait(hasty.start())
            with pytest.raises(OutageError, match=r"has failed for 0\.2 seconds: ConnectError"):
                hasty.score_sync([Sample(completion="1")])
        caplog.clear()
        with Client(url) as client:
            batch = threads.submit(client.score_sync, [Sample(completion="1")])
            until(lambda: "waiting for the reward server" in caplog.text)
            with serving(config_file(tmp_path), listener=listener):
                assert batch.result()[0].reward == 1
    assert "sesame" not in caplog.text


@pytest.mark.parametrize("address", ["127.0.0.1:8077", "http://", "http://127.0.0.1:port", ""])
def test_a_bad_url_is_refused_at_once(address):
    with pytest.raises(InputError, match="not a server's URL"):
        Client(address)


def test_the_command_logs_health_and_drains_on_sigterm(http, held, tmp_path):
    arguments = ["--config", config_file(tmp_path), "--run", tmp_path / "run"]
    with serve_command(tmp_path, *arguments, LIMNER_TOKEN="sesame") as server, ThreadPoolExecutor() as threads:
        assert server.url.startswith("http://127.0.0.1:")
        rows = [{"completion": f"0.5 {n}", "step": n // 64, "group": str(n // 8)} for n in range(320)]
        for step in range(5):
            http.post(f"{server.url}/reward?token=sesame", json={"samples": rows[64 * step : 64 * (step + 1)]})
        last = {"samples": [{"completion": "1", "label": held.label}]}
        waiting = threads.submit(http.post, f"{server.url}/reward?token=sesame", json=last)
        until(held.measured)
        server.terminate()

        def refuses():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", httpx.URL(server.url).port))

        until(refuses)
        held.release()
        assert waiting.result().json()["scores"][0]["reward"] == 1
        assert server.wait() == 0
    log = server.log.read_text()
    assert "INFO step 0: 64 samples, reward_mean 0.500" in log and "WARNING step" in log
    assert "sesame" not in log and "Traceback" not in log
    assert len(read_run(tmp_path / "run")) == 321


def test_the_command_refuses_what_would_not_be_safe_or_would_not_work(tmp_path, monkeypatch):
    from limner_plugin.cli.serve import command

    config = str(config_file(tmp_path))
    monkeypatch.setenv("LIMNER_TOKEN", "a,b")
    with pytest.raises(InputError, match="only letters"):
        command(config=config)
    monkeypatch.delenv("LIMNER_TOKEN")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="set LIMNER_TOKEN"):
        patch.setattr(socket.socket, "bind", lambda *_: pytest.fail("it tried to bind"))
        command(host="0.0.0.0", config=config)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="already in use"):
        command(port=taken.getsockname()[1], config=config)

    broken = config_file(tmp_path, "painted", render={"browser": "/no/such/browser"})
    result = limner("serve", "--port", 0, "--config", broken)
    assert (result.returncode, result.stdout) == (1, "")
    assert "/no/such/browser does not exist" in result.stderr and "Traceback" not in result.stderr


def test_identical_samples_that_fail_are_an_outage_as_in_process(tmp_path):
    config = config_file(tmp_path, failures={"retries": 0, "window": 16})
    samples = [Sample(completion="fail", step=0)] * 16
    with MonitoredScorer(Pipeline(config)) as local, serving(config, tmp_path / "run") as url, Client(url) as client:
        for scorer in local, client:
            with pytest.raises(OutageError, match="the judge is down"):
                scorer.score_sync(samples)
            wait(scorer.end_step())
            assert scorer.overview.health["unscored"] == 1
        body = {"samples": [sample.model_dump() for sample in samples]}
        assert httpx.post(f"{url}/reward", json=body, trust_env=False).json()["kind"] == "outage"


def test_a_preview_is_scored_and_reaches_neither_the_log_nor_health(tmp_path):
    config = config_file(tmp_path, rollout={"group_size": 2, "groups_per_step": 1})
    with serving(config, tmp_path / "run") as url, Client(url) as client:
        assert client.score_sync([Sample(completion="0", purpose="preview")])[0].reward == 0
        client.score_sync([Sample(completion="1", name=name) for name in "ab"])
        client.score_sync([Sample(completion="0", purpose="preview")])
        assert (client.overview.health["reward_mean"], len(read_run(tmp_path / "run"))) == (1, 2)
