"""Each route, from OpenRLHF's own loader and executor through to the advantages that it computes."""

import asyncio
import json
import logging
import pickle
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from datasets import Dataset
from PIL import Image

import limner_plugin.hosts
from limner import InputError, OutageError, Sample, read_run
from limner_plugin.data import prepare
from limner_plugin.hosts import groups
from limner_plugin.hosts.openrlhf.text_reward import RunStopped
from support import sketch
from support.data import read_jsonl
from support.hosts import REPEATING, VARIETY, assert_varied, host_module, needs_openrlhf, openrlhf_args
from support.openrlhf import PROMPT, OpenRLHF
from support.server import serving

pytestmark = needs_openrlhf

SHIMS = Path(limner_plugin.hosts.__file__).parent
ROUTES = ["agent", "file", "url"]
GROUP = ["0.125", "0.25", "0.3", "0.5", "0.7", "0.75", "0.9"]


@pytest.fixture(scope="module")
def host(tokenizer):
    return OpenRLHF(tokenizer)


@pytest.fixture
def executor_for(host, configure, tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "QUIET", 0.5)
    with ExitStack() as stack:

        def load(route, *tasks, **settings):
            config = configure(*tasks, **settings)
            if route == "agent":
                return host.engines._load_agent_executor(str(SHIMS / "openrlhf_agent.py"))
            if route == "file":
                return host.engines.SingleTurnAgentExecutor([str(SHIMS / "openrlhf_reward.py")])
            url = stack.enter_context(serving(config, tmp_path / "run", token="sesame"))
            return host.engines.SingleTurnAgentExecutor([f"{url}/reward?token=sesame"])

        yield load


def test_the_real_executor_gets_the_real_eye_rewards(host, pipeline, scorers, monkeypatch):
    monkeypatch.setattr("limner_plugin.hosts.scorers.Pipeline", lambda config, run: pipeline)
    fenced = [f"Here it is:\n```js\n{sketch(name)}\n```" for name in ("eyes/graphic-a", "weak/two-circles")]
    replies = [*fenced, f"```js\n{sketch('cheats/blank')}\n```", "Sorry."]
    label = json.dumps({"task": "eye", "style": "graphic"})
    prompt = f"<|im_start|>user\nPaint an eye. {fenced[0]}<|im_end|>\n<|im_start|>assistant\n"
    expected = [score.reward for score in pipeline.score_sync([Sample(completion=r, label=label) for r in replies])]
    assert expected[0] > expected[1] >= expected[2] > expected[3] == 0

    executors = [
        host.engines.SingleTurnAgentExecutor([str(SHIMS / "openrlhf_reward.py")]),
        host.engines._load_agent_executor(str(SHIMS / "openrlhf_agent.py")),
    ]
    try:
        for executor in executors:
            responses = host.rollout(executor, {"replies": replies, "prompt": prompt, "label": label})
            # The embedder's last digits depend on what shares a batch.
            assert [response["reward"] for response in responses] == pytest.approx(expected, abs=2 / 1024)
            advantages, logs = host.learn(responses, 4)
            assert advantages[0] > 0 > advantages[3]
            assert logs["limner/ok"][0] == 1 and logs["limner/rejected"][3] == 1
    finally:
        scorers.clear()  # The shared pipeline stays open.


@pytest.mark.parametrize("route", ROUTES)
def test_an_unscored_sample_has_no_advantage(host, executor_for, route):
    executor = executor_for(route)
    tied = ["0.7"] * 7
    close = ["0.7"] * 6 + ["0.701"]
    scripts = [["fail", *GROUP], [*tied, "fail"], [*close[:3], "fail", *close[3:]], ["fail"] * 8]
    responses = host.rollout(executor, *({"replies": g, "prompt": f"{n} {PROMPT}"} for n, g in enumerate(scripts)))
    for estimator in ("group_norm", "dr_grpo", "rloo"):
        advantages, logs = host.learn(responses, 8, estimator)
        assert logs["limner/unscored"].nonzero().flatten().tolist() == [0, 15, 19, *range(24, 32)]
        assert advantages[0] == pytest.approx(0, abs=1e-6)
        assert advantages[19] == pytest.approx(0, abs=1e-3)
        assert advantages[8:16] == advantages[24:] == [0] * 8

    # What remains: the stand-in counts in the group's deviation, so the others' advantages grow by one factor.
    without, _ = host.learn(responses[1:8], 7)
    assert host.learn(responses[:8], 8)[0][1:] == pytest.approx([a * (7 / 6) ** 0.5 for a in without], abs=1e-5)


def test_an_unscored_sample_waits_for_a_peer_that_is_still_being_generated(host, executor_for, tmp_path):
    executor = executor_for("agent")
    execute, calls = executor.execute, []

    async def staggered(llm_engine, **options):
        first = not calls
        calls.append(None)

        async def generate(*arguments, **keywords):
            while not first and not read_run(tmp_path / "run"):
                await asyncio.sleep(0.1)
            return await llm_engine.generate(*arguments, **keywords)

        return await execute(llm_engine=SimpleNamespace(generate=generate), **options)

    responses = host.rollout(SimpleNamespace(execute=staggered), {"replies": ["fail", "0.25", "0.75"]})
    assert sorted(response["reward"] for response in responses) == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("route", ROUTES)
def test_logs_have_the_same_keys_in_a_mixed_batch(host, executor_for, route):
    executor = executor_for(route, "scripted", "keywords")
    mentioned = json.dumps({"task": "keywords", "required_keywords": ["red", "cup"]})
    unmentioned = json.dumps({"task": "phrase", "gold_phrase": "a cup"})
    responses = host.rollout(
        executor,
        {"replies": ["0.5", "", "fail"]},
        {"replies": ["a red cup", "red", ""], "label": mentioned},
        {"replies": ["a cup", "no", ""], "label": unmentioned},
    )
    assert len({tuple(response["extra_logs"]) for response in responses}) == 1
    assert all(type(value) is float for response in responses for value in response["extra_logs"].values())
    _, logs = host.learn(responses, 3)
    assert all(values.shape == (9,) for values in logs.values())
    assert logs["reward"].tolist() == [0.5, 0, 0.25, 1, 0.5, 0, 1, 0, 0]
    assert logs["limner/measured/scripted/said"].tolist() == [1] + [0] * 8
    assert logs["limner/share/keywords"].tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("route", ROUTES)
def test_a_term_that_was_not_measured_does_not_pull_its_mean_down(host, executor_for, route):
    executor = executor_for(route)
    host.rollout(executor, {"replies": ["0.75", "0.75"]})
    _, logs = host.learn(host.rollout(executor, {"replies": ["no", "no"], "prompt": f"next {PROMPT}"}), 2)
    assert logs["limner/scripted/said"].tolist() == [0.75] * 2
    assert logs["limner/measured/scripted/said"].tolist() == [0] * 2


@pytest.mark.parametrize("route", ROUTES)
def test_health_describes_the_step_that_it_is_logged_with(host, executor_for, route):
    executor, whole_groups = executor_for(route, rollout={"group_size": 2, "groups_per_step": 2}), route == "agent"
    for replies, expected in ([["no"] * 2, ["1 ..."] * 2], (0.5, 0.5, 1)), ([["0.25", "0.75"]] * 2, (0.5, 0, 0)):
        scripts = ({"replies": each, "prompt": f"{n} {expected} {PROMPT}"} for n, each in enumerate(replies))
        _, logs = host.learn(host.rollout(executor, *scripts), 2)
        health = {name.rpartition("/")[2]: values.mean() for name, values in logs.items() if "health" in name}
        assert (health["reward_mean"], health["rejected"]) == expected[:2]
        assert not whole_groups or (health["truncated"], health["flat_groups"]) == expected[1:]


def test_under_the_launcher_each_step_is_logged_with_its_own_alarms(host, executor_for):
    own = host_module("limner_plugin.hosts.openrlhf.launcher.ppo").HealthLoggingTrainer
    responses = host.rollout(
        executor_for("agent"), *({"replies": ["no"] * 8, "prompt": f"{n} {PROMPT}"} for n in range(8))
    )
    early = min((response["extra_logs"] for response in responses), key=lambda logs: logs["limner/health/alarms"])
    with mock.patch.object(own.__base__, "train_step", return_value=(early, 1)):
        logs, _ = own.__new__(own).train_step(responses, 0)
    assert (early["limner/health/alarm_rejected"], logs["limner/health/alarm_rejected"]) == (0, 1)


def test_rows_come_in_the_files_order_also_after_a_resume_with_more_steps():
    own = host_module("limner_plugin.hosts.openrlhf.launcher.ppo").OrderedStrategy
    prepare_datasets = host_module("openrlhf.trainer.ppo_trainer").prepare_datasets

    def loader(kind, rows):
        strategy = kind.__new__(kind)
        strategy.args, strategy.print = openrlhf_args(["--train.agent_func_path", "none.py"]), print
        data = Dataset.from_dict({"input": [str(number) for number in range(rows)]})
        with mock.patch.dict(prepare_datasets.__globals__, blending_datasets=lambda *_, **__: data):
            return prepare_datasets(strategy, None)[0]

    def numbers(batches):
        return [int(prompts[0]) for _, prompts, *_ in batches]

    assert numbers(loader(own, 30)) == list(range(30))
    for kind in own, own.__base__:  # The second made the checkpoints of earlier releases.
        first, resumed = loader(kind, 30), loader(own, 50)
        assert len(list(islice(first, 30))) == 30
        resumed.load_state_dict(first.state_dict())
        assert numbers(resumed) == list(range(30, 50))
        assert numbers(resumed) == list(range(50))


@pytest.mark.parametrize("route", ROUTES)
def test_only_the_answer_is_scored(host, executor_for, route, tmp_path):
    from transformers import AutoProcessor

    executor = executor_for(route)
    processor = AutoProcessor.from_pretrained("HuggingFaceTB/SmolVLM-256M-Instruct", do_image_splitting=False)
    seeing = {"tokenizer": processor, "images": [Image.new("RGB", (64, 64))] * 2}
    pictured = (
        "<|im_start|>User:<image>1 is one<end_of_utterance>\nAssistant: 1\nUser:<image><end_of_utterance>\nAssistant:"
    )
    replies = ["Sorry.", "0.5 and é"]
    cases = [{"room": room} for room in (4096, 20, 14, 6, 3, 1, -4096)] + [{"prompt": pictured, **seeing}]
    for case in cases:
        responses = host.rollout(executor, {"replies": replies, **case})
        assert [response["reward"] for response in responses] == [0, 0.5], case
    assert {record.sample.completion for record in read_run(tmp_path / "run")} == set(replies)


def test_the_agent_route_logs_groups_and_truncation(host, executor_for, tmp_path):
    executor = pickle.loads(pickle.dumps(executor_for("agent")))
    host.rollout(executor, {"replies": ["0.1", "0.2 and then..."]}, {"replies": ["0.3", "0.4"]})
    samples = sorted((record.sample for record in read_run(tmp_path / "run")), key=lambda sample: sample.completion)
    assert [sample.truncated for sample in samples] == [False, True, False, False]
    assert samples[0].group == samples[1].group != samples[2].group == samples[3].group


def test_the_agent_route_can_use_a_server(host, configure, monkeypatch):
    with serving(configure(), token="sesame") as url:
        monkeypatch.setenv("LIMNER_CONFIG", "not read")
        monkeypatch.setenv("LIMNER_URL", url)
        monkeypatch.setenv("LIMNER_TOKEN", "sesame")
        executor = host.engines._load_agent_executor(str(SHIMS / "openrlhf_agent.py"))
        responses = host.rollout(executor, {"replies": ["0.25", "fail", "0.75"]})
    assert [response["reward"] for response in responses] == [0.25, 0.5, 0.75]
    assert [response["extra_logs"]["limner/scripted/said"] for response in responses] == [0.25, 0.5, 0.75]


@pytest.mark.parametrize(("route", "stop"), [("agent", (OutageError, InputError)), ("file", RunStopped)])
def test_an_outage_or_a_bad_label_stops_the_rollout_with_its_cause(host, executor_for, route, stop):
    executor = executor_for(route, failures={"window": 8, "retries": 0})
    with pytest.raises(stop, match="unknown task 'sculpt'"):
        host.rollout(executor, {"replies": ["1"], "label": '{"task": "sculpt"}'})
    with pytest.raises(stop, match=r"could not be scored.*the judge is down"):
        host.rollout(executor, {"replies": ["fail"] * 8})


def test_on_the_url_route_an_outage_is_named_in_the_hosts_log_and_nothing_is_learnt(
    host, executor_for, caplog, monkeypatch
):
    executor = executor_for("url", failures={"window": 2, "retries": 0})
    agent = host_module("openrlhf.utils.agent")
    impatient = SimpleNamespace(**vars(asyncio) | {"sleep": lambda _: asyncio.sleep(0)})
    monkeypatch.setattr(agent, "asyncio", impatient)
    monkeypatch.setattr(agent, "logger", logging.getLogger("host"))
    with caplog.at_level(logging.INFO, "host"):
        responses = host.rollout(executor, {"replies": ["0.5", "fail", "fail", "1"]})
    said = "\n".join(record.message for record in caplog.records if record.name == "host")
    assert "limner-stopped/outage" in said and "the_judge_is_down" in said
    assert "sesame" not in said
    with pytest.raises(AttributeError, match="NoneType"):
        host.learn(responses, 4)


@pytest.mark.parametrize("route", ["file", "url"])
def test_a_batch_of_three_gets_lists(executor_for, route):
    executor = executor_for(route)
    batch = ([PROMPT + reply for reply in ("0.25", "no", "1")], [PROMPT] * 3, [None, "", "{}"])
    reply = (
        executor.reward_func(*batch) if route == "file" else asyncio.run(executor._fetch_rewards_via_http(*batch))[0]
    )
    assert reply["rewards"] == reply["scores"] == [0.25, 0, 1]
    assert reply["extra_logs"]["limner/ok"] == [1, 0, 1]


@pytest.mark.parametrize("route", ROUTES)
def test_a_reply_cut_inside_a_thought_that_the_prompt_opened_has_no_answer(host, executor_for, route, tmp_path):
    executor = executor_for(route, "phrase")
    label = json.dumps({"gold_phrase": "a cup"})
    replies = ["a cup...", "hm</think>a cup"]
    responses = host.rollout(executor, {"replies": replies, "prompt": f"{PROMPT}<think>\n", "label": label})
    assert [response["reward"] for response in responses] == [0, 1]


def test_a_launch_and_an_evaluation_are_recorded(host, executor_for, tmp_path, monkeypatch):
    monkeypatch.setenv("LIMNER_LAUNCH", "second")
    monkeypatch.setenv("LIMNER_FIRST_STEP", "10")
    executor = executor_for("agent")
    data = prepare("eye", host="openrlhf", out=tmp_path / "data")
    for path in (data.train, data.eval):
        label = json.loads(read_jsonl(path)[0]["label"]) | {"task": "scripted"}
        host.rollout(executor, {"replies": ["0.5"], "label": json.dumps(label)})
    trained, evaluated = (record.sample for record in read_run(tmp_path / "run"))
    assert (trained.launch, trained.first_step, trained.purpose, evaluated.purpose) == ("second", 11, "train", "eval")
    assert trained.label.keys() == evaluated.label.keys()


@pytest.mark.parametrize("route", ROUTES)
def test_variety_reorders_a_group(host, executor_for, route, tmp_path):
    script = {"replies": REPEATING, "prompt": PROMPT, "label": '{"task": "swatch"}'}
    responses = host.rollout(executor_for(route, "swatch", **VARIETY), script)
    assert_varied([response["reward"] for response in responses], tmp_path / "run")
