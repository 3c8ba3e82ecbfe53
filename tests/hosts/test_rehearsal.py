"""A tiny random Qwen3.5 through each host, as far as a CPU allows: from a recipe to `limner eval` on what it trained.

The model's own `generate` stands in for vLLM and SGLang, and plain SGD for DeepSpeed and FSDP.
"""

import asyncio
import base64
import io
import json
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from limner import read_run
from support.data import data_url, write_jsonl
from support.hosts import host_module, needs_openrlhf, needs_slime, openrlhf_args, slime_args, stand_ins
from support.openrlhf import OpenRLHF
from support.qwen import sample_tokens
from support.slime import slime_rollouts
from support.training import make_checkpoint, prepared_job, write_recipe
from support.verl import Store, Verl, advantages, needs_verl, verl_config
from support.view import invoke

TOKENS, SAMPLES = 3, 4
both_kinds = pytest.mark.parametrize("images", [False, True], ids=["text", "images"])


@pytest.fixture
def rehearsal(configure, qwen, tmp_path, images):
    """Gives the plan, the job and the flags of the 4B recipe on a host, with the tiny model and one small step."""
    row = {"prompt": "<image>Copy it.", "image": data_url("red")} if images else {"prompt": "Paint it red."}
    rows = write_jsonl(tmp_path / "rows.jsonl", [row | {"task": "painted"}])
    reward = {"config": str(configure("painted", render={"workers": 1})), "reward": {}, "tasks": [str(rows)]}
    sizes = {"steps": 1, "prompts": 1, "samples": SAMPLES, "max_response_tokens": TOKENS, "learning_rate": 1e-2}
    torch.manual_seed(0)

    def prepare(host, **section):
        section = {host: {"gpus": 1, **section}}
        recipe = write_recipe(tmp_path, extends="qwen3.5-4b", model=qwen, **reward, **sizes, **section)
        return prepared_job(recipe, host, tmp_path / "run")

    return prepare


def assert_rendered(job, images):
    records = read_run(job.folder)
    assert len(records) == SAMPLES and len({record.score.reward for record in records if record.picture}) > 1
    assert not any(record.score.status == "unscored" for record in records)
    assert [len(record.prompt_images) for record in records] == [images] * SAMPLES


def count_vision_passes(model):
    passes = []
    model.model.visual.register_forward_hook(lambda *_: passes.append(1))
    return passes


def assert_trained_and_evaluates(plan, job, folder, trained="lm_head", by=1e-3):
    plan.host.export(job)
    before, after = (load_file(f"{model}/model.safetensors") for model in (job.model, job.trained_model))
    assert before.keys() == after.keys()
    assert any((before[name] - after[name].float()).abs().max() > by for name in before if trained in name)
    options = ["--data", folder / "rows.jsonl", "--config", folder / "reward.yaml", "--k", 4, "--max-tokens", TOKENS]
    figures = json.loads(invoke("eval", job.trained_model, *options, "--run", folder / "eval", "--json").stdout)
    assert figures["samples"] == 4 and figures["mean_reward"] > 0


@needs_openrlhf
@both_kinds
def test_openrlhf(rehearsal, images, qwen, tmp_path):
    plan, job, flags = rehearsal("openrlhf")
    args = openrlhf_args(flags)
    strategy = SimpleNamespace(args=args, print=print, is_rank_0=lambda: True, _unwrap_model=lambda actor: actor.model)
    models, utils = host_module("openrlhf.models"), host_module("openrlhf.utils.utils")
    actor = models.Actor(args.actor.model_name_or_path, "eager", freeze_visual_encoder=args.actor.freeze_visual_encoder)
    processor, passes = utils.get_tokenizer(qwen, None), count_vision_passes(actor.model)
    rows = host_module("openrlhf.datasets.utils").blending_datasets(args.data.prompt_dataset, None, strategy)
    _, prompt, label, pictures = host_module("openrlhf.datasets").PromptDataset(rows, processor, strategy)[0]

    async def generate(ids, params, multi_modal_data=None):
        tokens = sample_tokens(qwen, ids, (multi_modal_data or {}).get("image"), params.max_tokens)
        return SimpleNamespace(outputs=[SimpleNamespace(token_ids=tokens, finish_reason="length", logprobs=None)])

    host = OpenRLHF(processor, args)
    engine = SimpleNamespace(executor=host.engines._load_agent_executor(args.train.agent_func_path), generate=generate)
    params = SimpleNamespace(max_tokens=args.rollout.max_new_tokens, logprobs=None)
    roll_out = host.engines.RolloutRayActor.__ray_actor_class__.generate_responses
    responses = asyncio.run(roll_out(engine, prompt, label, params, args.data.max_len, processor, SAMPLES, pictures))
    assert_rendered(job, images)

    batch = host.batches.make_experience_batch(host.experiences(responses, SAMPLES))
    merge = host_module("openrlhf.utils.vlm_utils").merge_mm_train_inputs
    pixels = merge(batch.mm_train_inputs, "cpu") if images else {}
    log_probs = actor(batch.sequences, batch.action_mask, batch.attention_mask, **pixels)
    models.PolicyLoss()(log_probs, log_probs.detach(), batch.advantages, action_mask=batch.action_mask)[0].backward()
    torch.optim.SGD(actor.parameters(), lr=1).step()
    assert len(passes) == images

    with stand_ins():
        deepspeed = host_module("openrlhf.utils.deepspeed.deepspeed")
        with (
            mock.patch("deepspeed.checkpoint.utils.clone_tensors_for_torch_save", dict),
            mock.patch.object(deepspeed, "torch_dist_barrier_and_cuda_sync"),
        ):
            # The actor's process has the tokenizer alone, even for a model with a vision tower.
            tokenizer = utils.get_tokenizer(qwen, actor.model)
            deepspeed.DeepspeedStrategy.save_model(strategy, actor, tokenizer, args.ckpt.output_dir)
    assert not hasattr(tokenizer, "image_processor")
    assert_trained_and_evaluates(plan, job, tmp_path)


@needs_slime
@both_kinds
def test_slime(rehearsal, images, qwen, monkeypatch):
    from transformers import AutoProcessor

    _, job, flags = rehearsal("slime")
    processor = AutoProcessor.from_pretrained(qwen)

    def generate(request):
        pictures = [
            Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in request.get("image_data", ())
        ]
        ids = request.get("input_ids") or processor(text=[request["text"]], images=pictures)["input_ids"][0]
        tokens = sample_tokens(qwen, ids, pictures, request["sampling_params"]["max_new_tokens"])
        return processor.decode(tokens), tokens, True

    with slime_rollouts(monkeypatch, generate) as step:
        data, _ = step(slime_args(flags)[0])
    assert_rendered(job, images)
    assert min(data["rewards"]) < 0 < max(data["rewards"])
    pixels = [inputs for inputs in data.get("multimodal_train_inputs", ()) if inputs and "pixel_values" in inputs]
    assert len(pixels) == SAMPLES * images


@both_kinds
def test_trl(rehearsal, images, tmp_path, monkeypatch):
    from transformers.models.qwen3_5.modeling_qwen3_5 import Qwen3_5VisionModel

    from limner_plugin.hosts.trl.launcher import grpo

    plan, job, flags = rehearsal("trl", args={"dtype": "float32", "use_vllm": False})
    passes, forward = [], Qwen3_5VisionModel.forward

    def counted(*arguments, **keywords):
        passes.append(torch.is_grad_enabled())
        return forward(*arguments, **keywords)

    monkeypatch.setattr(Qwen3_5VisionModel, "forward", counted)
    grpo.main(flags)
    assert_rendered(job, images)
    assert any(passes) == images
    assert_trained_and_evaluates(plan, job, tmp_path, trained="linear_attn", by=0)  # The LoRA is merged.


@needs_verl
@both_kinds
def test_verl(rehearsal, images, qwen, tmp_path, monkeypatch):
    from transformers import AutoModelForImageTextToText, AutoProcessor
    from verl.trainer.ppo.core_algos import get_policy_loss_fn
    from verl.utils.config import omega_conf_to_dataclass

    plan, job, flags = rehearsal("verl")
    config = verl_config(flags)

    async def generate(ids, pictures):
        return sample_tokens(qwen, ids, pictures, config.data.max_response_length)

    Store(monkeypatch)
    samples, _ = Verl(config, generate).step(1)
    assert_rendered(job, images)

    model = AutoModelForImageTextToText.from_pretrained(qwen)
    passes, actor = count_vision_passes(model), omega_conf_to_dataclass(config.actor_rollout_ref.actor)
    for sample, advantage in zip(samples, advantages(samples), strict=True):
        pixels = {name: value for name, value in sample.multi_modal_inputs.items() if name != "images_seqlens"}
        logits = model(sample.input_ids[None], position_ids=sample.position_ids[:, None], **pixels).logits
        log_probs = (
            logits[:, -len(sample.responses) - 1 : -1]
            .log_softmax(-1)
            .gather(-1, sample.responses[None, :, None])[..., 0]
        )
        known = {"old_log_prob": log_probs.detach(), "response_mask": sample.response_mask[None], "config": actor}
        get_policy_loss_fn("vanilla")(log_prob=log_probs, advantages=torch.full_like(log_probs, advantage), **known)[
            0
        ].backward()
    torch.optim.SGD(model.parameters(), lr=1).step()
    assert len(passes) == SAMPLES * images

    # The files that verl's checkpoint manager writes on one GPU.
    make_checkpoint("verl", job.checkpoints, 1)
    shards = plan.host.checkpoint(job).path / "actor"
    torch.save(model.state_dict(), shards / "model_world_size_1_rank_0.pt")
    (shards / "fsdp_config.json").write_text('{"FSDP_version": 2, "world_size": 1}')
    for part in (model.config, model.generation_config, AutoProcessor.from_pretrained(qwen)):
        part.save_pretrained(shards / "huggingface")
    assert_trained_and_evaluates(plan, job, tmp_path)
