import asyncio
import email.utils
import pickle
import threading
import time

import pytest

from limner import Config, OutageError, Pipeline, Sample, SetupError
from limner.core.scorer import wait
from limner.models.judge import Judge, JudgeOptions
from support.judge import fake_judge, in_turn, leaning, refusal, said, swatch_config

CHECKS = {"sclera": None, "iris": None, "lash_line": None, "it": {"question": "Is it?"}}
ONE_QUESTION = {"seen": {"use": "anatomy", "weight": 1, "checks": CHECKS}}
RED = Sample(completion="red")
NORMAL = leaning(yes=0.75, no=0.25)


def scorer(server, failures=None, **options):
    failures = {"retries": 0} | (failures or {})
    return Pipeline(Config(**swatch_config(server.options | options, ONE_QUESTION, failures=failures)))


def score(server, **options):
    with scorer(server, **options) as pipeline:
        return pipeline.score_sync([RED])[0]


def start(pictures=1, **options):
    judge = Judge(JudgeOptions(**options))
    try:
        return wait(judge.start(pictures))
    finally:
        wait(judge.close())


def test_one_request_with_thinking_off_gives_a_probability():
    with fake_judge(in_turn(NORMAL)) as server:
        result = score(server)
    assert (result.reward, result.notes["seen"]) == (0.75, "it 0.75 (by log-probabilities)")
    (request,) = server.requests
    assert (request["model"], request["chat_template_kwargs"]) == ("fake", {"enable_thinking": False})


def test_a_server_without_probabilities_votes_and_is_not_asked_for_them_again():
    with fake_judge(in_turn(said("Yes"), said("no."), said("Yes"), said("Yes")), lambda _: said("Yes")) as server:
        result = score(server, votes=4)
    assert (result.reward, result.notes["seen"]) == (0.75, "it 0.75 (by 4 votes)")
    assert [("logprobs" in request, request["temperature"]) for request in server.requests] == [(False, 0.7)] * 4


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_server_that_fails_on_probabilities_votes(status, from_the_start):
    def answer(request):
        return refusal(status, "Out of range float values") if request.get("logprobs") else said("Yes")

    with fake_judge(answer, answer if from_the_start else None) as server:
        result = score(server)
    assert (result.reward, result.notes["seen"]) == (1, "it 1.00 (by 3 votes)")


@pytest.mark.parametrize("fault", [refusal(429), refusal(503), None, b"{"], ids=["429", "503", "dropped", "torn"])
def test_passing_faults_leave_the_score_as_it_was(fault):
    with fake_judge(in_turn(fault, fault, NORMAL)) as server:
        assert score(server).reward == 0.75


def test_rate_limits_do_not_use_up_the_retries():
    with fake_judge(in_turn(*[refusal(429)] * 4, NORMAL)) as server:
        assert score(server, retries=0).reward == 0.75


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_request(as_date):
    def limited(_):
        server.answer = in_turn(NORMAL)
        return refusal(429, retry_after=email.utils.formatdate(time.time() + 1.3, usegmt=True) if as_date else "0.3")

    with fake_judge(limited) as server, scorer(server, concurrency=1) as pipeline:
        assert [result.reward for result in pipeline.score_sync([RED] * 3)] == [0.75] * 3
    assert server.requests[1].time - server.requests[0].time >= 0.29


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        (refusal(429), {"patience_seconds": 0.2}, "HTTP 429"),
        (refusal(429, retry_after="86400"), {}, "a wait of 86400 s"),
        (refusal(502), {}, "HTTP 502"),
        (None, {}, "no usable reply"),
        ({"choices": []}, {}, "not a chat completion"),
        (said("It is hard to say"), {}, "no verdict"),
        (said(None, "length", reasoning_content="Yes, but"), {}, "thinking"),
    ],
)
def test_a_lasting_fault_is_unscored_with_its_cause(reply, options, cause):
    with fake_judge(in_turn(reply)) as server:
        result = score(server, **options)
    assert (result.status, result.reward) == ("unscored", None)
    assert cause in result.reason


def test_a_hung_server_is_given_up_on_without_each_request_waiting_its_turn():
    release = threading.Event()
    with fake_judge(lambda _: release.wait(60) and None) as server:
        with scorer(server, concurrency=1, timeout_seconds=2, patience_seconds=0.01) as pipeline:
            results = pipeline.score_sync([RED] * 20)
        release.set()
    assert {result.status for result in results} == {"unscored"}
    assert len(server.requests) <= 3


def test_a_refused_key_is_not_retried():
    with fake_judge(in_turn(refusal(401))) as server:
        assert score(server).status == "unscored"
    assert len(server.requests) == 1


def test_an_outage_stops_the_run_and_scoring_works_again_after_it():
    with fake_judge(in_turn(refusal(503, "overloaded"))) as server, scorer(server, {"window": 8}) as pipeline:
        with pytest.raises(OutageError, match=r"4 of the last 4 .*overloaded"):
            pipeline.score_sync([RED] * 4)
        server.answer = in_turn(NORMAL)
        assert pipeline.score_sync([RED])[0].reward == 0.75


def test_requests_overlap_up_to_the_limit_across_loops_and_after_pickling():
    together = threading.Barrier(4, timeout=60)

    def answer(_):
        together.wait()
        return NORMAL

    async def blocking(pipeline):
        return pipeline.score_sync([RED] * 8)

    with fake_judge(answer) as server, scorer(server, concurrency=4) as pipeline:
        results = [*asyncio.run(pipeline.score([RED] * 8)), *asyncio.run(pipeline.score([RED] * 8))]
        results += asyncio.run(blocking(pipeline))
        with pickle.loads(pickle.dumps(pipeline)) as copy:
            results += copy.score_sync([RED] * 8)
    assert [result.reward for result in results] == [0.75] * 32
    assert server.most_busy == 4


def test_there_is_no_default_address(monkeypatch):
    monkeypatch.delenv("LIMNER_JUDGE_URL", raising=False)
    with fake_judge() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.options["url"])
        with pytest.raises(SetupError, match="LIMNER_JUDGE_URL"):
            start()
    assert not server.checks


def test_the_environment_gives_address_model_and_key_but_never_the_openai_key(monkeypatch):
    with fake_judge() as server:
        monkeypatch.setenv("LIMNER_JUDGE_URL", server.options["url"])
        monkeypatch.setenv("LIMNER_JUDGE_MODEL", "big")
        monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
        monkeypatch.delenv("LIMNER_JUDGE_KEY", raising=False)
        assert start() == "big, by log-probabilities"
        monkeypatch.setenv("LIMNER_JUDGE_KEY", "ours\n")
        start()
    assert [request.key for request in server.checks] == ["Bearer none", "Bearer ours"]


@pytest.mark.parametrize(
    ("server_options", "cause"),
    [
        ({"check": in_turn(refusal(401))}, "LIMNER_JUDGE_KEY"),
        ({"check": in_turn(refusal(404))}, "/v1"),
        ({"check": in_turn(None)}, "no usable reply from the judge at http://127.0.0.1"),
        ({"check": in_turn(said("<think>Let me", "length"))}, "thinking"),
        ({"models": ["a", "b"]}, "judge.model"),
        ({"check": lambda r: refusal(400) if len(r.images) > 1 else said("yes")}, "--limit-mm-per-prompt"),
    ],
)
def test_start_up_names_what_to_change(server_options, cause):
    with fake_judge(**server_options) as server, pytest.raises(SetupError, match=cause):
        start(2, **server.options)


def test_a_field_that_a_hosted_api_refuses_is_dropped_and_others_can_be_replaced():
    def strict(request):
        return refusal(400, "Unknown: chat_template_kwargs") if "chat_template_kwargs" in request else NORMAL

    with fake_judge(strict, strict) as server:
        assert score(server, extra_body={"max_tokens": None, "max_completion_tokens": 9}).reward == 0.75
    assert server.requests[0].keys() & {"max_tokens", "max_completion_tokens"} == {"max_completion_tokens"}
