"""slime's hooks. The first tests need no checkout; the rest run slime's own rollout manager."""

import asyncio
import base64
import enum
import io
import json
from types import SimpleNamespace

import pytest
from PIL import Image

from limner import InputError, OutageError, read_run
from limner_plugin.hosts import slime
from support.hosts import REPEATING, VARIETY, assert_varied, host_module, needs_slime, slime_args, stand_ins
from support.logs import tensorboard_contents, wandb_contents
from support.server import light_sketch, serving
from support.slime import slime_rollouts

Status = enum.Enum("Status", {name.upper(): name for name in ("completed", "truncated", "aborted")})
GROUP = ["0.125", "0.25", "0.3", "0.5", "0.7", "0.75", "0.9"]
HOOKS = "limner_plugin.hosts.slime"
ALL_FLAGS = (
    f"--custom-reward-post-process-path {HOOKS}.post_process --custom-rollout-log-function-path {HOOKS}.log_rollout"
)


@pytest.fixture(autouse=True)
def no_open_groups(monkeypatch):
    monkeypatch.setattr(slime.hooks, "_stand_ins", slime.hooks._StandIns())


def lookalike(response, **fields):
    known = {"prompt": "Say a number", "label": None, "index": 0, "group_index": 0, "status": Status.COMPLETED}
    sample = SimpleNamespace(response=response, metadata={}, remove_sample=False, reward=None, **known)
    sample.get_reward_value = lambda args: sample.reward
    vars(sample).update(fields)
    return sample


def arguments(**fields):
    usual = {"advantage_estimator": "grpo", "rewards_normalization": True, "grpo_std_normalization": True}
    return SimpleNamespace(n_samples_per_prompt=3, reward_key=None, **usual, **fields)


def test_a_sample_gets_a_float_its_picture_and_its_terms(configure):
    configure("painted")
    drawn, aborted = lookalike(light_sketch(255) + "<|im_end|>"), lookalike("", status=Status.ABORTED)
    reward = asyncio.run(slime.reward(arguments(), drawn))
    assert type(reward) is float and reward > 0.9
    assert Image.open(io.BytesIO(drawn.metadata["image"])).getpixel((0, 0)) == (255, 90, 90)
    assert drawn.metadata["limner"]["terms"]["red"] > 0.9
    json.dumps(drawn.metadata["limner"])
    assert asyncio.run(slime.reward(arguments(), aborted)) == 0
    assert "image" not in aborted.metadata


def test_an_unscored_sample_follows_its_groups_mean_and_is_left_out(configure):
    configure()
    samples = [lookalike(text) for text in ("fail", "0.25", "0.75")]
    for sample in samples:
        sample.reward = asyncio.run(slime.reward(arguments(), sample))
    assert [(sample.reward, sample.remove_sample) for sample in samples] == [(0.5, True), (0.25, False), (0.75, False)]
    assert slime.post_process(arguments(), samples)[1] == pytest.approx([0, -(0.5**0.5), 0.5**0.5], abs=1e-5)
    assert not slime.log_rollout(0, arguments(), samples, metrics := {}, 1.0)
    assert metrics["rollout/limner/scripted/said"] == 0.5
    assert not slime.log_rollout(0, arguments(), samples, None, 1.0)


def test_calls_overlap_without_blocking_the_hosts_loop(configure, tmp_path):
    configure()
    tally, gate = tmp_path / "tally", tmp_path / "gate"
    label = json.dumps({"tally": str(tally), "gate": str(gate)})

    async def rollout():
        rewards = asyncio.gather(*(slime.reward(arguments(), lookalike("1", label=label)) for _ in range(8)))
        while not tally.exists() or len(tally.read_text().split()) < 8:
            await asyncio.sleep(0.01)
        gate.touch()
        return await rewards

    assert asyncio.run(rollout()) == [1] * 8


def test_a_screenshot_reaches_the_task_also_through_a_server(configure):
    png = io.BytesIO()
    Image.new("RGB", (8, 8)).save(png, "PNG", compress_level=1)
    forms = [
        png.getvalue(),
        Image.new("RGB", (8, 8)),
        f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
    ]
    with serving(configure()) as url:
        for args in (arguments(), arguments(limner_url=url)):
            samples = [lookalike("1", metadata={"screenshot": form}) for form in forms]
            asyncio.run(slime.reward(args, samples))
            assert {s.metadata["limner"]["notes"]["said"] for s in samples} == {f"{png.tell()} bytes of screenshot"}
    with pytest.raises(InputError, match="a screenshot must be"):
        asyncio.run(slime.reward(arguments(), lookalike("1", metadata={"screenshot": "shot.png"})))


@pytest.fixture
def rollout(tmp_path, tokenizer, monkeypatch):
    """Runs one step of slime's rollout manager against a scripted router. Gives the training data and the logs."""
    scripts = {}

    def generate(request):
        text = scripts[tokenizer.decode(request["input_ids"])].pop(0)
        cut = text.endswith("...")
        text += "<|im_end|>" * (not cut)
        return text, tokenizer.encode(text), cut

    for name in ("sglang_rollout", "data_source"):
        monkeypatch.setattr(host_module(f"slime.rollout.{name}"), "load_tokenizer", lambda *_, **__: tokenizer)
        monkeypatch.setattr(host_module(f"slime.rollout.{name}"), "load_processor", lambda *_, **__: None)

    def run(*groups, flags="", evaluated=()):
        scripts.update({f"Prompt {n}": [*group, *evaluated] for n, group in enumerate(groups)})
        rows = [json.dumps({"prompt": f"Prompt {n}", "label": "{}"}) for n in range(len(groups))]
        (tmp_path / "rows.jsonl").write_text("\n".join(rows))
        args, left_over = slime_args(
            f"--custom-rm-path {HOOKS}.reward --prompt-data {tmp_path}/rows.jsonl --input-key prompt --label-key label "
            f"--rollout-batch-size {len(groups)} --n-samples-per-prompt {len(groups[0])} --num-rollout 9 "
            f"--rollout-max-response-len 99 --rollout-num-gpus 1 {flags}".split()
        )
        assert not left_over
        return step(args)

    with slime_rollouts(monkeypatch, generate) as step:
        yield run


def removed(data):
    return [index for index, mask in enumerate(data["loss_masks"]) if not any(mask)]


@needs_slime
@pytest.mark.parametrize("flags", ["", "--group-rm", "--reward-key value --log-reward-category status"])
def test_one_flag_gives_an_unscored_sample_no_loss_and_no_advantage(configure, rollout, flags):
    configure()
    data, _ = rollout(["fail", *GROUP], ["0.7"] * 7 + ["fail"], ["fail"] * 8, flags=flags)
    assert len(removed(data)) == 10
    assert [data["rewards"][index] for index in removed(data)] == pytest.approx([0] * 10, abs=1e-6)
    assert data["rewards"][8:] == [0] * 16

    # What remains: it counts in the group's deviation, so the others' advantages grow by one factor.
    others = sorted(value for index, value in enumerate(data["rewards"][:8]) if index not in removed(data))
    without, _ = rollout(GROUP, flags=flags)
    assert others == pytest.approx([value * (7 / 6) ** 0.5 for value in sorted(without["rewards"])], abs=1e-5)


@needs_slime
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--disable-grpo-std-normalization",
        "--disable-rewards-normalization",
        "--advantage-estimator reinforce_plus_plus_baseline --normalize-advantages",
    ],
)
def test_post_process_gives_what_slime_gives_a_group_without_the_unscored(configure, rollout, flags):
    configure()
    data, _ = rollout(["fail", *GROUP], flags=f"{flags} {ALL_FLAGS}")
    without, _ = rollout(GROUP, flags=flags)
    (index,) = removed(data)
    del data["rewards"][index]
    assert sorted(data["rewards"]) == pytest.approx(sorted(without["rewards"]), abs=1e-6)


@needs_slime
@pytest.mark.parametrize("remote", [False, True])
def test_terms_health_step_group_and_truncation_are_logged(configure, rollout, tmp_path, remote):
    config = configure()
    with serving(config, tmp_path / "run") as url:
        (tmp_path / "extra.yaml").write_text(f"limner_url: {url}" if remote else f"limner_config: {config}")
        flags = f"{ALL_FLAGS} --custom-config-path {tmp_path}/extra.yaml"
        _, logs = rollout(["0.25", "0.75 and..."], ["no", "fail"], flags=flags)
    assert logs["rollout/limner/scripted/said"] == 0.5
    assert logs["rollout/limner/unscored"] == logs["rollout/limner/health/truncated"] == 0.25
    assert logs["rollout/truncated_ratio"] == 0.25
    samples = [record.sample for record in read_run(tmp_path / "run")]
    assert {(s.completion, s.step, s.group, s.truncated) for s in samples} == {
        ("0.25", 7, "0", False),
        ("0.75 and...", 7, "0", True),
        ("no", 7, "1", False),
        ("fail", 7, "1", False),
    }


@needs_slime
def test_pictures_reach_tensorboard_and_wandb(configure, tmp_path, offline_wandb, monkeypatch):
    import wandb

    configure("painted")
    monkeypatch.setenv("TENSORBOARD_DIR", str(tmp_path / "board"))
    args = arguments(use_wandb=True, use_tensorboard=True, tb_project_name=None, tb_experiment_name=None)
    samples = [lookalike(light_sketch(red)) for red in (250, 50, 150)]
    asyncio.run(slime.reward(args, samples))
    wandb.init()
    with stand_ins():
        slime.log_rollout(4, args, samples, {}, 1.0)
    reds, _ = tensorboard_contents(tmp_path / "board")
    assert reds == {("rollout/limner/best", 4): 250, ("rollout/limner/median", 4): 150, ("rollout/limner/worst", 4): 50}
    assert wandb_contents(offline_wandb)[0] == [50, 150, 250]


@needs_slime
def test_an_outage_ends_the_rollout_with_its_cause(configure, rollout):
    configure(failures={"window": 8, "retries": 0})
    with pytest.raises(OutageError, match="the judge is down"):
        rollout(["fail"] * 8, flags="--group-rm")


@needs_slime
def test_an_evaluation_is_kept_apart_from_training(configure, rollout, tmp_path):
    configure()
    flags = f"--eval-interval 1 --eval-prompt-data held-out {tmp_path}/rows.jsonl --n-samples-per-eval-prompt 1"
    rollout(["0.25", "0.5"], flags=flags, evaluated=["1"])
    samples = [record.sample for record in read_run(tmp_path / "run")]
    assert {(s.completion, s.purpose, s.step) for s in samples} == {
        *(("0.25", "train", 7), ("0.5", "train", 7), ("1", "eval", 7))
    }
    assert len({sample.launch for sample in samples} - {None}) == 1


@needs_slime
def test_variety_reorders_a_group(configure, rollout, tmp_path):
    configure("swatch", **VARIETY)
    data, _ = rollout(REPEATING, flags=f"--custom-reward-post-process-path {HOOKS}.post_process")
    lowest, *repeats, highest = sorted(data["rewards"])
    assert_varied([*repeats, highest, lowest], tmp_path / "run")
