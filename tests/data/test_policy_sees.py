"""What reaches the policy, through each host's own dataset code and a real processor."""

import asyncio
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

from limner_plugin.data import Source, prepare
from limner_plugin.hosts.launcher.flags import as_flags
from support.data import GOLD, ONE_TILE, SMOLVLM, png, qwen_tokenizer, read_jsonl, smolvlm, tiny_vision_model
from support.hosts import host_module, needs_openrlhf, needs_slime, openrlhf_args, slime_args, stand_ins

RECORDS = Source(
    source=[
        {"prompt": "Name a colour.", "system": "Be brief.", **GOLD},
        {"prompt": "Is <image> like <image>?", "images": [png("red"), png("blue")], **GOLD},
    ]
)
GRPO = ["--algo.advantage.estimator", "group_norm", "--rollout.n_samples_per_prompt", "8"]
TEMPLATES = ["qwen3_5_think", "qwen3_8"]
NOT_THINKING = "<|im_start|>assistant\n<think>\n\n</think>\n\n"


def assert_sees_red_then_blue(processor, ids, pixels):
    assert list(ids).count(processor.image_token_id) == 2 * processor.image_seq_len
    means = pixels.flatten(end_dim=-4).mean(dim=(-1, -2))
    assert torch.allclose(means, torch.tensor([[1.0, -1, -1], [-1, -1, 1]]), atol=0.01)
    assert " like " in processor.decode(ids)


def openrlhf_dataset(prepared, tokenizer):
    args = openrlhf_args([*as_flags(prepared.settings), "--train.agent_func_path", "agent.py", *GRPO])
    strategy = SimpleNamespace(args=args, print=print, is_rank_0=lambda: False)
    rows = host_module("openrlhf.datasets.utils").blending_datasets(args.data.prompt_dataset, None, strategy)
    return host_module("openrlhf.datasets").PromptDataset(rows, tokenizer, strategy)


@pytest.fixture(autouse=True)
def own_dataset_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)


@needs_openrlhf
def test_openrlhf_gives_its_engine_and_its_trainer_the_images(tmp_path):
    prepared = prepare(RECORDS, host="openrlhf", out=tmp_path, model=SMOLVLM, processor_options=ONE_TILE)
    seen, results = [], []

    async def generate(ids, params, multi_modal_data=None):
        seen.append((ids, multi_modal_data))
        return SimpleNamespace(outputs=[SimpleNamespace(token_ids=[5], text="", finish_reason="stop", logprobs=None)])

    executor = host_module("openrlhf.utils.agent").SingleTurnAgentExecutor()
    params, engine = SimpleNamespace(max_tokens=8, logprobs=None), SimpleNamespace(generate=generate)
    for _, prompt, label, images in openrlhf_dataset(prepared, smolvlm()):
        results.append(asyncio.run(executor.execute(prompt, label, params, 512, smolvlm(), engine, images)))

    (text_ids, no_images), (ids, images) = seen
    assert no_images is None and "Be brief." in smolvlm().decode(text_ids)
    assert [image.getpixel((0, 0)) for image in images["image"]] == [(255, 0, 0), (0, 0, 255)]
    assert_sees_red_then_blue(smolvlm(), ids, results[1]["mm_train_inputs"]["pixel_values"])
    assert len(ids) == prepared.longest


@needs_openrlhf
def test_openrlhf_reads_a_large_file_whose_only_image_comes_last(tmp_path):
    long = [{"prompt": "x" * 100_000, **GOLD}] * 120
    prepared = prepare(Source(source=long), RECORDS, host="openrlhf", out=tmp_path)
    assert sorted(len(images) for images in openrlhf_dataset(prepared, None).images) == [0] * 121 + [2]


def slime_dataset(prepared, tokenizer, processor):
    args, left_over = slime_args([*as_flags(prepared.settings), "--rollout-batch-size", "2", "--num-rollout", "1"])
    assert left_over == []
    source = host_module("slime.rollout.data_source")
    with mock.patch.multiple(
        source, load_tokenizer=lambda *_, **__: tokenizer, load_processor=lambda *_, **__: processor
    ):
        return source.RolloutDataSource(args).dataset


@needs_slime
def test_slime_gives_its_engine_and_its_trainer_the_images(tmp_path):
    prepared = prepare(RECORDS, host="slime", out=tmp_path, model=SMOLVLM, processor_options=ONE_TILE)
    processor = smolvlm()
    with stand_ins():
        text, pictured = slime_dataset(prepared, processor.tokenizer, processor)
        prompt_ids = host_module("slime.rollout.sglang_rollout")._prepare_prompt_ids
        assert "Name a colour." in processor.decode(prompt_ids(text, processor.tokenizer, processor))
        ids = prompt_ids(pictured, processor.tokenizer, processor)
    assert_sees_red_then_blue(processor, ids, pictured.multimodal_train_inputs["pixel_values"])
    assert len(ids) == prepared.longest


def test_trl_gives_the_model_the_images_in_a_step_where_a_prompt_has_none(tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    model = str(tiny_vision_model(tmp_path / "model"))
    prepared = prepare(RECORDS, host="trl", out=tmp_path, model=model)
    labels, calls = [], []

    def reward(label, **_):
        labels.extend(label)
        return [float(index % 2) for index in range(len(label))]

    small = {"num_generations": 2, "per_device_train_batch_size": 4, "max_completion_length": 2, "max_steps": 1}
    plain = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"}
    config = GRPOConfig(str(tmp_path / "run"), **small, **plain, **prepared.settings)
    trainer = GRPOTrainer(model, reward, config, prepared.dataset())
    trainer.model.model.register_forward_pre_hook(
        lambda _, __, given: calls.append((torch.is_grad_enabled(), given)), with_kwargs=True
    )
    trainer.train()

    assert set(labels) == {'{"task": "phrase", "gold_phrase": "red"}'}
    processor = trainer.processing_class
    for training in (False, True):
        given = next(
            given for grad, given in calls if grad == training and processor.image_token_id in given["input_ids"]
        )
        pictured = [ids for ids in given["input_ids"] if processor.image_token_id in ids]
        assert (len(pictured), len(given["input_ids"])) == (2, 4)
        assert_sees_red_then_blue(processor, pictured[0], given["pixel_values"][0])


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_host_renders_the_same_qwen_prompt_with_thinking_off(tmp_path, template):
    tokenizer = qwen_tokenizer(template)
    rendered = [row["prompt"] for row in read_jsonl(prepare(RECORDS, host="openrlhf", out=tmp_path).train)]
    assert all(prompt.endswith(NOT_THINKING) and "effort" not in prompt for prompt in rendered)
    assert rendered[1].count("<|vision_start|><|image_pad|><|vision_end|>") == 2

    prepared = prepare(RECORDS, host="trl", out=tmp_path, prompts_per_step=1)
    options = {"tokenize": False, "add_generation_prompt": True}
    chats = sorted(prepared.dataset()["prompt"], key=len, reverse=True)
    assert tokenizer.apply_chat_template(chats, **options, **prepared.settings["chat_template_kwargs"]) == rendered
    assert not tokenizer.apply_chat_template(chats[0], **options).endswith(NOT_THINKING)

    tokenizer.save_pretrained(tmp_path / "model")
    by_model = prepare(Source(source=RECORDS.source[:1]), host="openrlhf", out=tmp_path, model=str(tmp_path / "model"))
    assert read_jsonl(by_model.train)[0]["prompt"] == rendered[0]


@needs_slime
@pytest.mark.parametrize("template", TEMPLATES)
def test_slime_renders_that_prompt_too(tmp_path, template):
    rendered = [row["prompt"] for row in read_jsonl(prepare(RECORDS, host="openrlhf", out=tmp_path).train)]
    samples = slime_dataset(prepare(RECORDS, host="slime", out=tmp_path), qwen_tokenizer(template), None)
    assert [sample.prompt for sample in samples] == rendered
