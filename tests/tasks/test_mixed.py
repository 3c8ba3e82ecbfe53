"""One dataset with a row of every task, written for each host and scored through that host's reward."""

import asyncio
import base64
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from limner import Config, Picture, Sample
from limner.config.naming import builtin_tasks
from limner.tasks.copy.scenes import scene
from limner_plugin.data import Source, prepare
from limner_plugin.hosts import scorers, slime, trl
from limner_plugin.hosts.registry import all_dialects
from limner_plugin.server.app import create_app
from limner_plugin.server.files import ReadableFiles
from support import sketch
from support.hosts import host_module, needs_openrlhf, needs_slime
from support.judge import borrowing, fake_judge

SHIMS = Path(scorers.__file__).parent
PICTURE = "data:image/png;base64," + base64.b64encode(Picture(scene(0)).png).decode()
DISC = "function setup() { createCanvas(512, 512, WEBGL); background(250); fill(200, 40, 60); circle(0, 0, 300); }"
ROWS = {
    "eye": ({"style": "graphic"}, sketch("eyes/graphic-a")),
    "copy": ({"image_refs": [PICTURE]}, DISC),
    "watercolour": ({}, DISC),
    "keywords": ({"required_keywords": ["red", "cup"]}, "A red bowl."),
    "phrase": ({"gold_phrase": "red cup", "phrase_mode": "exact"}, "Red cup."),
    "action_bins": ({"gold_action_bins": [12, 40, 7, 0]}, "12 40 7"),
    "rubric": ({"rubric": [{"weight": 3, "required_keywords": ["cup"]}, {"required_keywords": ["red"]}]}, "Red."),
    "milestones": ({"id": "open", "screenshot": PICTURE}, "click(3, 4)"),
    "likelihood": ({"modality": "text"}, "<text>she went to the store</text>"),
    "draw": ({"caption": "a red circle", "medium": "p5"}, DISC),
}
REPLIES = [reply for _, reply in ROWS.values()]
SOURCE = Source(source=[{"task": name, "instruction": f"Do the {name} job.", **ROWS[name][0]} for name in ROWS])


@pytest.fixture(scope="module")
def scorer(pipeline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desktop")
    (folder / "open.yaml").write_text("milestones: [{check: screenshot, description: A window is open}]")
    tasks = {"milestones": {"folder": folder}, "likelihood": {"models": {"text": "google/bert_uncased_L-2_H-128_A-2"}}}
    with fake_judge() as server, borrowing(pipeline, Config(tasks=tasks, judge=server.options)) as mixed:
        yield mixed


@pytest.fixture(autouse=True)
def adapters_use_it(scorer, monkeypatch):
    for name in ("LIMNER_CONFIG", "LIMNER_RUN", "LIMNER_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(scorers, "_scorers", {})
    monkeypatch.setattr(scorers, "Pipeline", lambda *_: scorer)


@pytest.fixture(scope="module")
def expected(scorer):
    assert sorted(ROWS) == builtin_tasks()
    labels = [{"task": name, "reference": PICTURE} | fields for name, (fields, _) in ROWS.items()]
    scores = scorer.score_sync([Sample(completion=c, label=label) for c, label in zip(REPLIES, labels, strict=True)])
    rewards = [score.reward for score in scores]
    assert rewards[3:8] == [0.5, 1, 0.75, 0.25, 1]
    assert min(rewards) > 0
    return pytest.approx(rewards, abs=2 / 1024)  # The embedder's last digits depend on what shares a batch.


@pytest.fixture
def rows_for(scorer, tmp_path):
    def write_and_read(host):
        prepared = prepare(SOURCE, host=host, out=tmp_path, config=scorer.config, prompts_per_step=1)
        rows = prepared.dataset() if host == "trl" else map(json.loads, prepared.train.read_text().splitlines())
        by_task = {Sample(completion="", label=row["label"]).label["task"]: row for row in rows}
        assert all(f"Do the {name} job." in str(by_task[name]["prompt"]) for name in ROWS)
        return [by_task[name] for name in ROWS]

    return write_and_read


@needs_openrlhf
@pytest.mark.parametrize("route", ["agent", "file"])
def test_openrlhf(rows_for, expected, route):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    engines = host_module("openrlhf.trainer.ray.vllm_engine")
    if route == "agent":
        executor = engines._load_agent_executor(str(SHIMS / "openrlhf_agent.py"))
    else:
        executor = engines.SingleTurnAgentExecutor([str(SHIMS / "openrlhf_reward.py")])

    async def rollout(row, reply):
        async def generate(*_, **__):
            ids = [*tokenizer.encode(reply), tokenizer.eos_token_id]
            return SimpleNamespace(outputs=[SimpleNamespace(token_ids=ids, finish_reason="stop", logprobs=None)])

        sampling, engine = SimpleNamespace(max_tokens=4096, logprobs=None), SimpleNamespace(generate=generate)
        return await executor.execute(row["prompt"], row["label"], sampling, 8192, tokenizer, engine)

    async def batch():
        return await asyncio.gather(*map(rollout, rows_for("openrlhf"), REPLIES))

    responses = asyncio.run(batch())
    assert [response["reward"] for response in responses] == expected
    assert len({tuple(response["extra_logs"]) for response in responses}) == 1


@needs_slime
def test_slime(rows_for, expected, monkeypatch):
    monkeypatch.setattr(slime.hooks, "_stand_ins", slime.hooks._StandIns())
    hub, theirs = host_module("slime.rollout.rm_hub"), host_module("slime.utils.types").Sample
    args = SimpleNamespace(custom_rm_path="limner_plugin.hosts.slime.reward", reward_key=None, n_samples_per_prompt=1)
    samples = [
        theirs(index=index, group_index=index, prompt=row["prompt"], label=row["label"], response=reply + "<|im_end|>")
        for index, (row, reply) in enumerate(zip(rows_for("slime"), REPLIES, strict=True))
    ]
    assert asyncio.run(hub.batched_async_rm(args, samples)) == expected


def test_trl(rows_for, expected):
    rows = rows_for("trl")
    completions = [[{"role": "assistant", "content": reply}] for reply in REPLIES]
    assert trl.reward([row["prompt"] for row in rows], completions, label=[row["label"] for row in rows]) == expected


def test_the_server(rows_for, expected, tmp_path):
    samples = [{"completion": c, "label": row["label"]} for row, c in zip(rows_for("slime"), REPLIES, strict=True)]
    scorer = scorers.scorer_for()
    files = ReadableFiles(scorer.pipeline, [tmp_path])
    with TestClient(create_app(scorer, dialects=all_dialects(scorer), files=files)) as client:
        answer = client.post("/reward", json={"samples": samples}).json()
    assert [score["reward"] for score in answer["scores"]] == expected
