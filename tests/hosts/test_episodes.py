"""The recipe `revise` through each host's own rollout and model code, with a tiny Qwen3.5 and scripted replies."""

import asyncio
import base64
import pkgutil
from types import SimpleNamespace

import pytest
import torch
from PIL import ImageOps

from limner import InputError, read_run
from limner_plugin.training.reward_config import save_config
from support.data import data_url, read_jsonl, write_jsonl
from support.episodes import (
    GREY,
    PAID,
    PLAYS,
    Script,
    assert_logged,
    assert_only_the_second_turn_looks,
    first_reply,
    without_last_picture,
)
from support.hosts import host_module, needs_openrlhf, needs_slime, openrlhf_args, slime_args, stand_ins
from support.openrlhf import OpenRLHF
from support.slime import slime_rollouts
from support.training import prepared_job, value, write_recipe
from support.verl import Store, Verl, needs_verl, verl_config

MEAN = (0.75 + 0.5) / 3
"""What stands in for the unscored episode."""
NUMBERS = {first: MEAN if paid is None else paid for first, paid in PAID.items()}
both_kinds = pytest.mark.parametrize("images", [False, True], ids=["text", "images"])
ON_CPU = {"dtype": "float32", "use_vllm": False}


@pytest.fixture(scope="module")
def processor(qwen):
    from transformers import AutoProcessor

    return AutoProcessor.from_pretrained(qwen)


@pytest.fixture(scope="module")
def model(qwen):
    from transformers import AutoModelForImageTextToText

    return AutoModelForImageTextToText.from_pretrained(qwen)


@pytest.fixture
def revise(qwen, tmp_path, monkeypatch, images):
    """Gives the job and the flags of one step of one group, with the adapters pointed at its reward."""
    row = {"prompt": "<image>Copy it.", "image": data_url("red")} if images else {"prompt": "Paint it."}
    rows = write_jsonl(tmp_path / "rows.jsonl", [row | {"task": "grey"}])
    sizes = {"steps": 1, "prompts": 1, "samples": len(PLAYS), "max_response_tokens": 8}

    def prepare(host, section=None, **settings):
        settings = {"tasks": [str(rows)], "reward": GREY, host: {"gpus": 1, **(section or {})}} | sizes | settings
        _, job, flags = prepared_job(write_recipe(tmp_path, extends="revise", model=qwen, **settings), host, tmp_path)
        save_config(job.config, job.folder)
        monkeypatch.setenv("LIMNER_CONFIG", str(job.folder / "reward.yaml"))
        monkeypatch.setenv("LIMNER_RUN", str(job.folder))
        return job, flags

    return prepare


def with_sglang_flags(flags):
    """SGLang's own parser would read this one."""
    args, rest = slime_args(flags)
    args.sglang_context_length = int(value(rest, "--sglang-context-length"))
    return args


def log_probs(model, ids, **inputs):
    """Of each token but the first."""
    return model(ids[None], **inputs).logits[0, :-1].log_softmax(-1).gather(-1, ids[1:, None])[:, 0]


@needs_openrlhf
@both_kinds
def test_openrlhf(revise, images, qwen, monkeypatch):
    monkeypatch.setenv("LIMNER_FULL_LENGTH", "1" * images)
    processor = host_module("openrlhf.utils.utils").get_tokenizer(qwen, None)
    job, flags = revise("openrlhf")
    args, script = openrlhf_args(flags), Script(processor, images)
    assert args.data.max_images_per_prompt == images + 1
    strategy = SimpleNamespace(args=args, print=print, is_rank_0=lambda: True)
    rows = host_module("openrlhf.datasets.utils").blending_datasets(args.data.prompt_dataset, None, strategy)
    _, prompt, label, pictures = host_module("openrlhf.datasets").PromptDataset(rows, processor, strategy)[0]

    async def generate(ids, params, multi_modal_data=None):
        assert (params.max_tokens, getattr(params, "ignore_eos", False)) == (8, images)
        tokens = script(ids, (multi_modal_data or {}).get("image"))
        logprobs = [{token: SimpleNamespace(logprob=-1.0)} for token in tokens]
        return SimpleNamespace(outputs=[SimpleNamespace(token_ids=tokens, finish_reason="stop", logprobs=logprobs)])

    host = OpenRLHF(processor, args)
    engine = SimpleNamespace(executor=host.engines._load_agent_executor(args.train.agent_func_path), generate=generate)
    params = SimpleNamespace(max_tokens=args.rollout.max_new_tokens, logprobs=1)
    roll_out = host.engines.RolloutRayActor.__ray_actor_class__.generate_responses
    responses = asyncio.run(roll_out(engine, prompt, label, params, args.data.max_len, processor, len(PLAYS), pictures))
    assert_logged(job.folder)

    actor = host_module("openrlhf.models").Actor(qwen, "eager").float()
    merge, rewards = host_module("openrlhf.utils.vlm_utils").merge_mm_train_inputs, {}
    for item in host.experiences(responses, len(PLAYS)):
        batch = host.batches.make_experience_batch([item])
        mask, pixels = batch.action_mask.bool(), merge(batch.mm_train_inputs, "cpu")
        first = first_reply(processor.tokenizer, batch.sequences[:, 1:][mask])
        rewards[first] = float(item.info["reward"])
        assert batch.rollout_log_probs.equal(-mask.float())
        seen, withheld = (
            actor(batch.sequences, batch.action_mask, batch.attention_mask, **each)[mask]
            for each in (pixels, without_last_picture(pixels, first))
        )
        assert_only_the_second_turn_looks(first, seen, withheld)
    assert rewards == pytest.approx(NUMBERS)


@needs_slime
@both_kinds
def test_slime(revise, images, processor, model, monkeypatch):
    """Megatron needs a GPU, so slime's training data goes into the model of transformers."""
    monkeypatch.setenv("LIMNER_FULL_LENGTH", "1" * images)
    job, flags = revise("slime")
    script = Script(processor, images)

    def generate(request):
        pictures = [base64.b64decode(url.partition(",")[2]) for url in request.get("image_data", ())]
        assert request["input_ids"].count(processor.image_token_id) == len(pictures)
        assert request["sampling_params"]["max_new_tokens"] == 8
        assert request["sampling_params"].get("ignore_eos", False) == images
        return "not used", script(request["input_ids"], pictures), False

    with slime_rollouts(monkeypatch, generate) as step:
        data, _ = step(with_sglang_flags(flags))
    assert_logged(job.folder)
    assert sorted(data["raw_reward"]) == pytest.approx(sorted(NUMBERS.values()))

    trained = []
    for tokens, mask, pixels in zip(data["tokens"], data["loss_masks"], data["multimodal_train_inputs"], strict=True):
        if not any(mask):
            continue
        ids, mask = torch.tensor(tokens), torch.tensor(mask).bool()
        trained.append(first := first_reply(processor.tokenizer, ids[-len(mask) :][mask]))
        marks = {"mm_token_type_ids": (ids == processor.image_token_id).int()[None]}
        seen, withheld = (
            log_probs(model, ids, **marks, **each)[-len(mask) :][mask]
            for each in (pixels or {}, without_last_picture(pixels or {}, first))
        )
        assert_only_the_second_turn_looks(first, seen, withheld)
    assert sorted(trained) == sorted(first for first, paid in PAID.items() if paid is not None)


@needs_slime
@pytest.mark.parametrize("images", [False])
def test_slime_starts_an_aborted_episode_afresh(revise, processor, monkeypatch):
    job, flags = revise("slime")
    args, script = with_sglang_flags(flags), Script(processor, False)
    vars(args).update(sglang_router_ip="127.0.0.1", sglang_router_port=0)
    with stand_ins():
        generate = pkgutil.resolve_name(args.custom_generate_function_path)
    endings = iter(["stop", "abort"])

    async def post(url, payload, headers):
        tokens = [[-1.0, token] for token in script(payload["input_ids"], [])] if "image_data" not in payload else []
        return {"meta_info": {"finish_reason": {"type": next(endings)}, "output_token_logprobs": tokens}}

    state = SimpleNamespace(processor=processor, aborted=False)
    monkeypatch.setattr(f"{generate.__module__}.post", post)
    monkeypatch.setattr(f"{generate.__module__}.GenerateState", lambda args: state)
    sample = host_module("slime.utils.types").Sample(prompt="<think>\n\n</think>\n\n", label="")
    sample = asyncio.run(generate(args, sample, {"max_new_tokens": 8}))
    assert (sample.status.value, sample.tokens, sample.response, sample.metadata) == ("aborted", [], "", {})
    assert not any(job.folder.glob("samples/*"))
    args.rollout_top_p = 0.9
    with pytest.raises(InputError, match="--rollout-top-p"):
        asyncio.run(generate(args, sample, {"max_new_tokens": 8}))


@needs_verl
@both_kinds
def test_verl(revise, images, processor, model, monkeypatch):
    job, flags = revise("verl")
    script = Script(processor, images)

    async def generate(ids, pictures):
        return script(ids, pictures)

    Store(monkeypatch)
    samples, metrics = Verl(verl_config(flags), generate).step(1)
    assert_logged(job.folder)
    assert metrics["limner/unscored"] == 0.25

    rewards = {}
    for sample in samples:
        mask = sample.response_mask.bool()
        rewards[first := first_reply(processor.tokenizer, sample.responses[mask])] = sample.rm_scores.sum().item()
        pixels = {name: each for name, each in sample.multi_modal_inputs.items() if name != "images_seqlens"}
        seen, withheld = (
            log_probs(model, sample.input_ids, position_ids=sample.position_ids[:, None], **each)[-len(mask) :][mask]
            for each in (pixels, without_last_picture(pixels, first))
        )
        assert_only_the_second_turn_looks(first, seen, withheld)
    assert rewards == pytest.approx(NUMBERS)


@both_kinds
def test_trl(revise, images, processor, monkeypatch):
    """With a KL term and two passes over the batch, so that the reference and the old policy must look as well."""
    from limner_plugin.hosts.trl.episodes import EpisodeTrainer
    from limner_plugin.hosts.trl.launcher import grpo

    args = ON_CPU | {"beta": 0.1, "num_iterations": 2, "per_device_train_batch_size": 2}
    job, flags = revise("trl", {"args": args | {"gradient_checkpointing": False}})
    script, compute_loss, advantages = Script(processor, images), EpisodeTrainer._compute_loss, {}

    def generate(trainer, ids, pictures, count):
        return [script(*each) for each in zip(ids, pictures or [None] * len(ids), strict=True)], None, None

    def checked_loss(trainer, model, inputs):
        ids = inputs["completion_ids"]
        mask = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
        firsts = [first_reply(processor.tokenizer, row[own]) for row, own in zip(ids, mask, strict=True)]
        advantages.update(zip(firsts, inputs["advantages"].tolist(), strict=True))
        inverted = [[*row[:images], *map(ImageOps.invert, row[images:])] for row in inputs["images"]]
        passes, run = [], trainer._get_per_token_logps_and_entropies
        with monkeypatch.context() as patch:
            patch.setattr(trainer, run.__name__, lambda *a, **k: passes.append(run(*a, **k)) or passes[-1])
            compute_loss(trainer, model, inputs | {"images": inverted})
            loss = compute_loss(trainer, model, inputs)
        (withheld, *_), (seen, *_) = passes
        for row, first in enumerate(firsts):
            assert_only_the_second_turn_looks(first, seen[row][mask[row]], withheld[row][mask[row]])
        for name in ("old_per_token_logps", "ref_per_token_logps"):
            assert torch.allclose(inputs[name][mask], seen[mask], atol=1e-5)
        return loss

    monkeypatch.setattr(EpisodeTrainer, "_generate_single_turn", generate)
    monkeypatch.setattr(EpisodeTrainer, "_compute_loss", checked_loss)
    grpo.main(flags)
    assert_logged(job.folder)
    assert advantages["200"] < advantages["13"] == 0 < advantages["oops"] < advantages["64"]


@pytest.mark.parametrize("images", [True])
def test_trl_generates_and_probes_episodes_with_the_model_itself(revise, tmp_path, monkeypatch):
    """Its replies are cut after eight tokens unless they end, so this one is made to end each after one."""
    from limner_plugin.hosts.trl.launcher import grpo

    end = 258
    generation = {"sequence_bias": [[[16], 50.0], [[16, end], 99.0]]}  # The token for 1, and the end of a turn.
    stages = [{"name": "only", "held_out": [str(tmp_path / "rows.jsonl")], "rules": {"probe_every": 1}}]
    job, flags = revise("trl", {"args": ON_CPU | {"generation_kwargs": generation}}, stages=stages)
    grpo.main(flags)
    for folder, count in ((job.folder, len(PLAYS)), (job.folder / "probes", 2)):
        assert [record.score.turn_rewards for record in read_run(folder)] == [[1 / 256] * 2] * count
    assert [line["reward_mean"] for line in read_jsonl(job.folder / "probes.jsonl")] == [1 / 256] * 2
