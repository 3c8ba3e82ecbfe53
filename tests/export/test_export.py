import json
import shutil

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample, Score
from limner.core import Turn
from limner.pipeline.digests import settings_of
from limner.runs.log import RunWriter
from limner.runs.ratings import rate
from limner.tasks.copy import Copy
from limner.tasks.copy.scenes import scene
from limner.tasks.draw import Draw
from limner_plugin.data import Source, prepare
from support import ROOT
from support.core import INK_ALONE
from support.data import GOLD, png, read_jsonl, write_jsonl
from support.hosts import host_module
from support.judge import fake_judge, said
from support.qwen import tiny_qwen
from support.verl import needs_verl
from support.view import invoke

FOX = {"task": "draw", "caption": "a fox"}


class Run:
    def __init__(self, folder):
        self.folder, self.out = folder / "run", folder / "out.jsonl"
        self._writer = RunWriter(self.folder)

    def add(self, completion, reward, prompt="Draw a fox.", label=FOX, rating=None, score=None, **fields):
        sample = Sample(completion=completion, prompt=prompt, label=label, **{"step": 0} | fields)
        score = Score(**{"status": "ok", "reward": reward} | (score or {}))
        picture = png((sum(completion.encode()) % 256, len(completion), 0)) if label["task"] != "phrase" else None
        record = self._writer.write(
            label["task"], sample, score, picture, settings=settings_of(Config(), label["task"])
        )
        if rating:
            rate(self.folder, record.picture, rating)

    def export(self, kind, *flags):
        invoke("export", self.folder, "--format", kind, "--out", self.out, *flags)
        return read_jsonl(self.out)


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def replies(rows):
    return [row["messages"][-1]["content"] for row in rows]


def pairs(rows):
    return [(row["chosen"][-1]["content"], row["rejected"][-1]["content"]) for row in rows]


def test_sft_takes_each_prompts_best_sound_samples_once(run):
    for step, (reply, reward) in enumerate([("best", 0.9), ("best", 0.9), ("next<|im_end|>", 0.8), ("poor", 0.1)]):
        run.add(reply, reward, step=step)
    run.add("cut", 1.0, truncated=True)
    run.add("died", 1.0, score={"partial": True})
    run.add("lost", None, score={"status": "unscored"})
    run.add("held out", 1.0, purpose="eval")
    run.add("below the mean", 0.2, "Draw an owl.")
    assert replies(run.export("sft")) == ["best"]
    assert replies(run.export("sft", "--top", 9)) == ["best", "next"]
    assert replies(run.export("sft", "--min-reward", 0, "--held-out")) == ["held out", "below the mean"]


def test_dpo_pairs_the_best_and_worst_of_a_group_that_differ_by_the_margin(run):
    groups = [[("a", 0.9), ("b", 0.5), ("c", 0.0)], [("a", 0.9), ("c", 0.0)], [("d", 0.5), ("e", 0.45)], [("f", 1.0)]]
    for step, group in enumerate(groups):
        for reply, reward in group:
            run.add(reply, reward, step=step)
    assert pairs(run.export("dpo")) == [("a", "c")]
    assert pairs(run.export("dpo", "--margin", 0.01)) == [("a", "c"), ("d", "e")]


def test_ratings_overrule_rewards(run):
    run.add("disliked", 0.9, rating="nope")
    run.add("unrated", 0.6)
    run.add("loved", 0.02, rating="love", score={"status": "rejected"})
    assert pairs(run.export("dpo")) == [("loved", "disliked")]
    assert replies(run.export("sft")) == ["loved"]
    assert replies(run.export("sft", "--top", 9)) == ["loved", "unrated"]


@pytest.mark.parametrize(
    ("prompt", "system"),
    [
        ([{"role": "system", "content": "Be\nbold."}, {"role": "user", "content": "Draw a fox."}], "Be\nbold."),
        ("<|im_start|>system\nBe bold.<|im_end|>\n<|im_start|>user\nDraw a fox.<|im_end|>\n<|im_start|>a", "Be bold."),
        (f"{Draw().rows().system_for(FOX)}\nDraw a fox.", Draw().rows().system_for(FOX)),
        ("", Draw().rows().system_for(FOX)),
    ],
    ids=["messages", "rendered", "joined", "none"],
)
def test_the_system_prompt_is_a_message_of_its_own(run, prompt, system):
    run.add("<svg><image></svg>", 0.5, prompt)
    (row,) = run.export("sft")
    assert [tuple(message.values()) for message in row["messages"]] == [
        ("system", system),
        ("user", "Draw a fox."),
        ("assistant", "<svg><image></svg>"),
    ]


@pytest.mark.parametrize("host", ["trl", "slime", "openrlhf", "verl"])
def test_images_come_from_the_runs_own_dataset_even_after_it_moves(run, tmp_path, host):
    rows = [
        {"prompt": f"<image>Card {n}?", "system": "Look.", "image": png(c)} | GOLD
        for n, c in enumerate(["blue", "red"])
    ]
    prepare(Source(source=rows), host=host, out=tmp_path / "elsewhere")
    shutil.move(tmp_path / "elsewhere", run.folder / "data")
    run.add("red", 1.0, "System: Look.<end_of_utterance>\nUser:Card 1?", GOLD)
    (row,) = run.export("sft")
    assert row["messages"][1]["content"] == [{"type": "image"}, {"type": "text", "text": "Card 1?"}]
    assert Image.open(row["images"][0]).getpixel((0, 0)) == (255, 0, 0)


def test_a_rows_own_images_are_logged_so_its_dataset_is_not_needed(run, tmp_path):
    card, prompt = tmp_path / "card.png", [{"role": "user", "content": "<image>Which?"}]
    with Pipeline(run=run.folder) as pipeline:
        for colour in "blue", "red":
            card.write_bytes(png(colour))
            pipeline.score_sync([Sample(completion="red", prompt=prompt, label=GOLD, prompt_images=[str(card)])])
    card.unlink()
    corners = [Image.open(row["images"][0]).getpixel((0, 0)) for row in run.export("sft")]
    assert corners == [(0, 0, 255), (255, 0, 0)]


def test_a_prompt_whose_image_is_unknown_is_left_out_until_its_rows_are_named(run, tmp_path):
    run.add("red", 1.0, "<image>Which?", GOLD)
    with pytest.raises(InputError, match=r"images are not in the run.*--data"):
        run.export("sft")
    assert not run.out.exists()
    (tmp_path / "card.png").write_bytes(png("red"))
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "<image>Which?", "image": "card.png"} | GOLD])
    assert len(run.export("sft", "--data", rows)[0]["images"]) == 1


def test_the_output_never_replaces_part_of_a_run(run):
    run.add("a", 1.0, rating="love")
    with pytest.raises(InputError, match="would change a run"):
        invoke("export", run.folder, "--format", "sft", "--out", run.folder / "ratings.jsonl")


def test_runs_of_the_first_release_are_exported(tmp_path):
    runs, out = ROOT / "tests/compat/0.1/runs", tmp_path / "out.jsonl"
    done = json.loads(invoke("export", runs / "eye", "--format", "dpo", "--out", out, "--json").stdout)
    assert done["rows"] == len(rows := read_jsonl(out)) > 0
    assert all("eye" in row["prompt"][-1]["content"] and "setup" in row["chosen"][0]["content"] for row in rows)
    invoke("export", runs / "others", "--format", "sft", "--out", out)
    (copy,) = [row for row in read_jsonl(out) if row["images"]]
    assert copy["messages"][0]["content"][0]["text"] == Copy().rows().system_for({})
    assert Image.open(copy["images"][0]).tobytes() == scene(1).tobytes()


def add_episodes(run, label=FOX, prompt="Draw a fox."):
    for reply, reward, colour in [("better", 0.9, "red"), ("worse", 0.1, "blue")]:
        first = Turn(completion="draft", score=Score(status="ok", reward=0.5, png=png(colour)), feedback="Again.")
        run.add(reply, reward, prompt, label, earlier=[first])


def test_an_episode_is_written_whole(run):
    add_episodes(run)
    (row,) = run.export("sft")
    assert [message["role"] for message in row["messages"]] == ["user", "assistant", "user", "assistant"]
    assert row["messages"][2]["content"] == [{"type": "image"}, {"type": "text", "text": "Again."}]
    assert Image.open(row["images"][0]).getpixel((0, 0)) == (255, 0, 0)
    (pair,) = run.export("dpo")
    assert [message["content"] for message in pair["rejected"]] == ["draft", "Again.", "worse"]
    assert Image.open(pair["rejected_pictures"][0]).getpixel((0, 0)) == (0, 0, 255)


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return str(tiny_qwen(tmp_path_factory.mktemp("qwen")))


@pytest.mark.parametrize("kind", ["sft", "dpo"])
@pytest.mark.parametrize("with_images", [False, True])
def test_trls_own_trainers_take_a_step(run, tmp_path, qwen, kind, with_images):
    import trl
    from datasets import load_dataset

    if with_images:
        add_episodes(run, {"task": "copy", "reference": "scene:3"}, "Copy it.")
    else:
        run.add("better", 0.9, [{"role": "system", "content": "Be bold."}, {"role": "user", "content": "A fox."}])
        run.add("worse", 0.1, [{"role": "system", "content": "Be bold."}, {"role": "user", "content": "A fox."}])
    run.export(kind)
    dataset = load_dataset("json", data_files=str(run.out), split="train", cache_dir=tmp_path / "cache")
    config, trainer = (trl.SFTConfig, trl.SFTTrainer) if kind == "sft" else (trl.DPOConfig, trl.DPOTrainer)
    options = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "report_to": [], "save_strategy": "no"}
    trainer = trainer(
        qwen, args=config(tmp_path / "trl", max_steps=1, max_length=None, **options), train_dataset=dataset
    )
    assert ("pixel_values" in next(iter(trainer.get_train_dataloader()))) == with_images
    before = trainer.model.lm_head.weight.detach().clone()
    assert trainer.train().training_loss > 0
    assert not trainer.model.lm_head.weight.equal(before)


def test_no_file_that_a_run_names_is_imported(run, tmp_path):
    (tmp_path / "theirs.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    use = {"use": f"{tmp_path}/theirs.py:Thing"}
    run.add("a", 0.9)
    (settings,) = (run.folder / "settings").iterdir()
    for options in use, {"medium": use}, {"terms": {"theirs": use}}:
        stored = json.loads(settings.read_text())
        settings.write_text(json.dumps(stored | {"config": stored["config"] | {"tasks": {"draw": options}}}))
        assert replies(run.export("sft")) == ["a"]
        invoke("report", run.folder, "--out", tmp_path / "page.html")
    assert not (tmp_path / "ran").exists()


def test_rows_say_whether_thinking_was_on(run):
    run.add("a", 0.9)
    run.add("hm</think>b", 0.9, prompt="<|im_start|>user\nDraw.<|im_end|>\n<|im_start|>assistant\n<think>\n")
    assert [row["chat_template_kwargs"] for row in run.export("sft")] == [
        {"enable_thinking": on} for on in (False, True)
    ]


@needs_verl
def test_verls_own_dataset_reads_the_parquet(run, tmp_path):
    from transformers import AutoTokenizer

    run.add("a fine fox", 0.9)
    invoke("export", run.folder, "--format", "sft", "--out", tmp_path / "best.parquet")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    module = host_module("verl.utils.dataset.multiturn_sft_dataset")
    (row,) = map(module.MultiTurnSFTDataset(str(tmp_path / "best.parquet"), tokenizer, {}).__getitem__, [0])
    assert tokenizer.decode(row["input_ids"][row["loss_mask"].bool()]).startswith("a fine fox")


def test_llama_factory_gets_one_message_for_each_side_of_a_pair(run):
    run.add("good", 0.9)
    run.add("bad", 0.1)
    assert run.export("dpo", "--layout", "llama-factory") == [
        {
            "conversations": [{"from": "human", "value": "Draw a fox."}],
            "chosen": {"from": "gpt", "value": "good"},
            "rejected": {"from": "gpt", "value": "bad"},
            "chat_template_kwargs": {"enable_thinking": False},
        }
    ]


def test_an_svg_with_no_size_is_saved_as_it_was_fitted(tmp_path):
    (tmp_path / "plain.py").write_text(INK_ALONE)
    (config := tmp_path / "reward.yaml").write_text("task: draw\ntasks: {draw: {use: ./plain.py:Thing}}")
    reply = '<svg xmlns="http://www.w3.org/2000/svg"><circle cx="450" cy="450" r="50"/></svg>'
    with Pipeline(config, tmp_path / "run") as scorer:
        scorer.score_sync([Sample(completion=reply, label=FOX)])
    invoke("export", tmp_path / "run", "--format", "files", "--out", tmp_path / "best")
    with fake_judge(lambda _: said(reply)) as policy:
        words = ["--url", policy.options["url"], "--config", config, "--best-of", 1]
        invoke("generate", "policy", "a dot", "--out", tmp_path / "best/dot.svg", *words)
    saved = [file.read_text() for file in (tmp_path / "best").glob("*.svg")]
    assert ['viewBox="396 396 108 108"' in text for text in saved] == [True, True]


def test_files_are_the_pictures_and_their_cleaned_sources(run, tmp_path):
    drawn = {"medium": "svg", "engine": "svg"}
    run.add(
        'Here: <svg viewBox="0 0 9 9"><path d="M0 0h9v9"/></svg>', 0.9, label=FOX | {"caption": "../a fox"}, score=drawn
    )
    invoke("export", run.folder, "--format", "files", "--out", tmp_path / "best")
    (row,) = read_jsonl(tmp_path / "best/metadata.jsonl")
    assert row["source"].startswith("a-fox-") and Image.open(tmp_path / "best" / row["file_name"]).size == (32, 32)
    assert (tmp_path / "best" / row["source"]).read_text().startswith('<svg xmlns="http://www.w3.org/2000/svg"')
