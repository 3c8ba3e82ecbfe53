"""The recipe `smollm-cpu` with its real model, cut to two steps, and `limner eval` on what it trains."""

import json
from collections import Counter
from random import Random
from statistics import fmean

import pytest
import torch
from safetensors.torch import load_file

from learning import Drawn, read_code
from limner import Sample, read_run
from limner.config.naming import load_named
from limner_plugin.training.recipe import RECIPES, load_recipe
from limner_plugin.training.reward_config import reward_config
from support.data import read_jsonl
from support.judge import borrowing
from support.training import TASKS, dry_run, train, value
from support.view import invoke

SHORT = ["prompts=1", "samples=2", "max_response_tokens=8", "trl.train_layers=1", "warm_start.steps=2"]
# The real reward gives 0 to every reply this short, which would leave GRPO nothing to learn.
SHORT += [f"reward.tasks.eye.use={TASKS}:EyeOfAnyText", "reward.tasks.eye.system=Paint.", "temperature=1.5"]
FLAGS = [word for setting in [*SHORT, "trl.args.per_device_train_batch_size=2"] for word in ("--set", setting)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smollm") / "run"
    train("smollm-cpu", "--host", "trl", "--steps", 2, "--run", folder, *FLAGS)
    return folder


def test_grpo_follows_the_warm_start_and_only_the_top_layers_move(run):
    from transformers import AutoModelForCausalLM

    assert [line["step"] for line in read_jsonl(run / "metrics.jsonl")] == [1, 2]
    assert [record.task for record in read_run(run)] == ["eye"] * 4
    base = AutoModelForCausalLM.from_pretrained(load_recipe("smollm-cpu").model, dtype="float32").state_dict()
    trained = load_file(run / "model/model.safetensors")
    warm = load_file(run / "warm-start/model/model.safetensors")
    for before, after in (base, warm), (warm, trained):
        assert {name.split(".")[2] for name, weight in after.items() if not weight.equal(before[name])} == {"29"}
    assert all(line["group_reward_std_mean"] > 0 for line in read_jsonl(run / "metrics.jsonl"))


def test_a_run_resumes_in_its_warm_start_or_after_it(run, tmp_path):
    (grpo,) = dry_run("smollm-cpu", "--host", "trl", "--resume", run, "--steps", 3, "--trust-code")
    assert value(grpo, "--resume_from_checkpoint") == str(run / "checkpoints/checkpoint-2")
    (tmp_path / "warm-start").mkdir()
    (tmp_path / "warm-start/checkpoints").symlink_to(run / "warm-start/checkpoints")
    warm, grpo = dry_run("smollm-cpu", "--host", "trl", "--resume", tmp_path)
    assert value(warm, "--resume_from_checkpoint").endswith("checkpoint-2")
    assert value(grpo, "--start_from") == str(tmp_path / "warm-start/model")


def test_eval_samples_a_checkpoint_on_held_out_prompts(run, tmp_path):
    options = ["--config", run / "reward.yaml", "--prompts", 2, "--k", 2, "--max-tokens", 6, "--run", tmp_path]
    figures = json.loads(invoke("eval", run / "model", *options, "--json").stdout)
    assert (figures["samples"], figures["prompts"], figures["unscored"]) == (4, 2, 0) and 0.25 < figures[
        "mean_reward"
    ] < 0.8
    samples = [record.sample for record in read_run(tmp_path)]
    assert all(sample.truncated and sample.completion for sample in samples)
    assert not {sample.label["brief"] for sample in samples} & {r.sample.label["brief"] for r in read_run(run)}


def models(run):
    from transformers import AutoModelForCausalLM

    return [AutoModelForCausalLM.from_pretrained(run / "model", dtype="float32") for _ in range(2)]


def test_drafts_save_passes_and_change_no_token(run):
    plain, drafting = models(run)
    load_named(f"{RECIPES}/smollm-cpu/cpu_speed.py:use_drafts")(drafting)
    passes = []
    drafting.register_forward_pre_hook(lambda *_: passes.append(1))

    def both(tokens, **options):
        tokens = torch.tensor(tokens)
        options |= {"attention_mask": tokens != 2, "max_new_tokens": 6, "do_sample": False}
        expected = plain.generate(tokens, **options)
        assert drafting.generate(tokens, **options)[:, : expected.shape[1]].equal(expected)
        return expected

    both([[2, 2, 500, 600], [700, 800, 900, 1000], [2, 2, 500, 600]])
    replies = both([[504, 3575, 282]])
    passes.clear()
    both([[504, 3575, 282]])
    assert len(passes) < 4
    both([[504, 3575, 282]], suppress_tokens=[int(replies[0, -3])])  # The draft is wrong from that token on.
    both([[504, 3575, 282]], eos_token_id=int(replies[0, -3]))


def test_drafted_replies_follow_the_models_distribution(run):
    plain, drafting = models(run)
    load_named(f"{RECIPES}/smollm-cpu/cpu_speed.py:use_drafts")(drafting)
    prompt, options = torch.tensor([[504, 3575, 282]]), {"max_new_tokens": 2, "top_k": 2, "temperature": 2.0}
    for _ in range(5):  # The likeliest reply becomes the draft.
        drafting.generate(prompt, max_new_tokens=2, do_sample=False)
    torch.manual_seed(0)
    replies = drafting.generate(prompt.repeat(4000, 1), do_sample=True, **options)[:, -2:]

    def choices(*reply):
        top = plain(torch.tensor([[*prompt[0], *reply]])).logits[0, -1].topk(2)
        return zip(top.indices.tolist(), (top.values / 2).softmax(0).tolist(), strict=True)

    expected = {(first, second): p * q for first, p in choices() for second, q in choices(first)}
    shares = {reply: count / 4000 for reply, count in Counter(map(tuple, replies.tolist())).items()}
    assert shares == pytest.approx(expected, abs=0.025)


def test_mixed_precision_stays_close_and_follows_updates(run):
    plain, mixed = models(run)
    load_named(f"{RECIPES}/smollm-cpu/cpu_speed.py:use_mixed_precision")(mixed)
    tokens = torch.tensor([[700, 800, 900, 1000]])
    with torch.no_grad():
        expected = plain(tokens).logits[0, -1]
        assert torch.allclose(mixed(tokens).logits[0, -1].softmax(-1), expected.softmax(-1), atol=0.02)
        mixed.model.layers[-1].mlp.down_proj.weight.zero_()  # As an optimiser does. The rounded copy must follow.
        assert not torch.allclose(mixed(tokens).logits[0, -1], expected, atol=1)


def warm_start(label, count):
    write, random = load_named(load_recipe("smollm-cpu").warm_start.write), Random(0)
    return [write(label, random) for _ in range(count)]


def test_the_warm_start_draws_the_same_whatever_is_asked():
    one, other = (
        [read_code(reply) for reply in warm_start({"style": style, "colour": colour, "pose": pose}, 210)]
        for style, colour, pose in (("anime", "amber", "left"), ("psych", "grey", "sleepy"))
    )
    assert one == other
    shares = {field: sorted(Counter(getattr(eye, field) for eye in one).values()) for field in Drawn._fields}
    assert (shares["colour"], shares["style"]) == ([35] * 6, [30] * 7)
    assert (shares["gaze"], shares["narrowed"]) == ([42, 42, 42, 84], [42, 168])


def test_the_reward_sees_what_the_warm_starts_code_draws(pipeline):
    replies = {read_code(reply): reply for reply in warm_start({}, 100)}
    worked = {eye.style: eye for eye in replies if not eye.narrowed}.values()
    samples = [
        Sample(completion=replies[eye], label={"style": eye.style, "colour": eye.colour, "pose": eye.gaze})
        for eye in worked
    ]
    woodcut = next(sample for sample in samples if sample.label["style"] == "woodcut")
    always = [woodcut.model_copy(update={"label": woodcut.label | {"style": eye.style}}) for eye in worked]
    with borrowing(pipeline, reward_config(load_recipe("smollm-cpu"))) as recipes_reward:
        scores, collapsed = recipes_reward.score_sync(samples), recipes_reward.score_sync(always)
    assert len(worked) == 7
    assert all(score.engine == "fast" and not score.repairs and not score.partial for score in scores)
    assert all(score.terms["colour"] > 0.4 and score.terms["pose"] > 0.5 for score in scores)
    assert fmean(score.reward for score in scores) > 2 * fmean(score.reward for score in collapsed)
