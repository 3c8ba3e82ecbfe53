"""The launcher with a real reward and server. Only the GPUs, and the host that needs them, are stood in for."""

import shutil
from pathlib import Path

import pytest

from limner import Config, InputError, LimnerError, SetupError, read_run
from limner_plugin.training.plan import make_plan
from limner_plugin.training.reward_check import try_reward
from limner_plugin.training.reward_config import save_config, with_only_tasks
from limner_plugin.training.reward_server import reward_server
from limner_plugin.training.state import locked
from support.data import SMOLLM, read_jsonl
from support.training import ANYTHING, TASKS, pretend_gpus, train, write_recipe


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    from transformers import AutoTokenizer

    folder = tmp_path_factory.mktemp("model")
    AutoTokenizer.from_pretrained(SMOLLM).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def recipe(tmp_path, monkeypatch, model):
    shutil.copy(Path(__file__).with_name("gpu_host.py"), tmp_path / "train.py")
    pretend_gpus(monkeypatch, tmp_path, [70_000, 0, 0])
    monkeypatch.setenv("SLIME_DIR", str(tmp_path))
    for name in ("RAY_ADDRESS", "CUDA_VISIBLE_DEVICES", "LIMNER_URL"):
        monkeypatch.delenv(name, raising=False)
    slime = {"gpus": 2, "args": {"answers": [0.25, 0.75]}}
    return lambda **fields: write_recipe(tmp_path, model=model, steps=2, prompts=2, samples=2, slime=slime, **fields)


def test_stages_on_a_gpu_host_crash_resume_halt_and_go_on(tmp_path, recipe):
    listed = [{"name": "first", "steps": 1}, {"name": "second", "rules": {"advance_at": 0.6, "window": 1}}]
    run, arguments = tmp_path / "run", [recipe(stages=listed), "--host", "slime"]
    with pytest.raises(LimnerError, match=r"slime exited with 3\. Continue with --resume"):
        train(*arguments, "--run", run, "--set", "temperature=0.5", "--", "--crash-at", "1")
    with pytest.raises(InputError, match="was trained with --host slime"):
        train(*arguments, "--resume", run, "--host", "trl")
    with pytest.raises(InputError, match="trains"):
        train(*arguments, "--resume", run, "--set", "model=another/model")
    assert make_plan(str(arguments[0]), "slime", [], None, run, None).remaining[0].settings.temperature == 0.5

    with pytest.raises(LimnerError, match=r"halted in stage second after step 2 \(short: .* 0.500, under 0.6"):
        train(*arguments, "--resume", run, "--", "--crash-at", "9")
    assert "Done" in train(*arguments, "--resume", run, "--set", "stages.second.rules.advance_at=0.5").stderr

    assert [record.sample.step for record in read_run(run / "stages/second")] == [0] * 4 + [1] * 4
    launches = [record.sample.launch for record in read_run(run / "stages/second")]
    assert launches == launches[:1] * 4 + launches[-1:] * 4 and launches[0] != launches[-1]
    assert Config.load(run / "stages/second/reward.yaml").rollout.model_dump() == {
        "group_size": 2,
        "groups_per_step": 2,
    }
    events = [(event["stage"], event["step"], event.get("reason")) for event in read_jsonl(run / "events.jsonl")]
    assert events == [
        *(("first", 0, None), ("first", 1, "budget")),
        *(("second", 0, None), ("second", 1, None), ("second", 2, "short"), ("second", 2, "target")),
    ]


def test_a_run_attaches_to_a_server_that_needs_its_token(tmp_path, recipe, monkeypatch):
    elsewhere = make_plan(str(recipe()), "slime", [], tmp_path, None, None)
    save_config(elsewhere.jobs[0].config, tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/labels.jsonl").touch()
    with reward_server(elsewhere, elsewhere.jobs[0]) as server:
        assert server["LIMNER_URL"].startswith("http://127.0.0.1:")
        arguments = [recipe(), "--host", "slime", "--run", tmp_path / "run", "--url", server["LIMNER_URL"]]
        with pytest.raises(SetupError, match="token"):
            train(*arguments)
        monkeypatch.setenv("LIMNER_TOKEN", server["LIMNER_TOKEN"])
        train(*arguments)
    assert len(read_run(tmp_path)) == 8  # The samples of the reward check are not among them.
    assert not (tmp_path / "run/server.log").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("slime.gpus=8", "needs 8 GPU.* this machine has 3, of which 1 are in use"),
        ("max_prompt_tokens=5", r"rows.csv, line 2: the prompt is \d+ tokens"),
        (f"reward.tasks.anything.terms.judge.use={TASKS}:Down", "check failed on task anything: .*the judge is down"),
    ],
)
def test_a_fault_stops_the_run_before_the_host_starts(tmp_path, recipe, change, message):
    with pytest.raises(LimnerError, match=message):
        train(recipe(), "--host", "slime", "--run", tmp_path / "run", "--set", change)
    assert not (tmp_path / "run/events.jsonl").exists()


def test_a_run_folder_takes_one_launch_at_a_time(tmp_path, recipe):
    with locked(tmp_path / "run"), pytest.raises(InputError, match="in use"):
        train(recipe(), "--host", "slime", "--run", tmp_path / "run")


def test_a_server_that_cannot_start_says_why(tmp_path, recipe):
    plan = make_plan(str(recipe()), "slime", [], tmp_path, None, None)
    (tmp_path / "reward.yaml").write_text("task: nothing")
    with pytest.raises(SetupError, match=r"did not start: .*unknown task 'nothing'"), reward_server(plan, plan.jobs[0]):
        pass


def test_the_check_of_a_painting_task_is_a_real_render():
    labels = {"copy": {"task": "copy", "reference": "scene:1"}}
    config = with_only_tasks(Config(tasks=ANYTHING["tasks"] | {"copy": {"terms": {"resemblance": None}}}), labels)
    assert config.task_names() == ["copy"]
    score = try_reward(config, labels, None, 1).scores["copy"]
    assert score.status == "ok" and score.png.startswith(b"\x89PNG")
