import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from huggingface_hub import constants, hf_hub_download
from PIL import Image, ImageDraw

from limner import Config, InputError, Sample, SetupError
from limner.core.scorer import wait
from limner.models.embedder import Embedder, EmbedderOptions
from limner.models.probe import Probe
from limner.tasks.eye.terms.eye_taste import STARTER_PROBE
from support.judge import borrowing

FISH = """<svg viewBox="0 0 100 100"><path d="M70 50L92 32V68ZM32 34Q48 14 62 38Z" fill="#2f7d38"/>
<path d="M12 50C26 24 58 28 75 50C58 72 26 76 12 50Z" fill="#4caf50"/><circle cx="25" cy="46" r="3"/></svg>"""


def disc(colour):
    image = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(image).ellipse((96, 96, 416, 416), colour)
    return image


def embed(images, phrases=(), **options):
    embedder = Embedder(EmbedderOptions(**options))
    try:
        vectors = np.stack([wait(embedder.image(image)) for image in images])
        return (vectors, wait(embedder.texts(phrases))) if phrases else vectors
    finally:
        wait(embedder.close())


def test_the_vectors_are_those_of_transformers_in_every_precision():
    from transformers import AutoImageProcessor, SiglipVisionModel

    name, images = EmbedderOptions().model, [disc("red"), disc("blue")]
    with torch.no_grad():
        pixels = AutoImageProcessor.from_pretrained(name)(images=images, return_tensors="pt")
        reference = torch.nn.functional.normalize(SiglipVisionModel.from_pretrained(name)(**pixels).pooler_output)
    assert (embed(images, precision="float32") * reference.numpy()).sum(axis=1).min() > 0.9995
    vectors, phrases = embed(images, ["a red circle", "a blue circle"])
    assert (vectors * reference.numpy()).sum(axis=1).min() > 0.99
    assert (vectors @ phrases.T).argmax(axis=1).tolist() == [0, 1]


def test_open_clip_runs_a_model_saved_in_a_folder(tmp_path):
    import open_clip
    from safetensors.torch import save_file

    shape = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"context_length": 16, "vocab_size": 49408, "width": 16, "heads": 2, "layers": 1},
    }
    torch.manual_seed(0)
    model = open_clip.CLIP(**shape).eval()
    save_file(model.state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": shape}))
    vectors, phrases = embed([disc("red")], ["an eye"], backend="open_clip", model=str(tmp_path))
    with torch.no_grad():
        image = model.encode_image(open_clip.image_transform(32, False)(disc("red"))[None], normalize=True)
        text = model.encode_text(open_clip.tokenize(["an eye"], 16), normalize=True)
    assert np.allclose(vectors, image, atol=1e-2) and np.allclose(phrases, text, atol=1e-2)


def test_a_model_that_is_not_there_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="cannot load"):
        embed([disc("red")], model=str(tmp_path))


def test_all_terms_share_one_embedding(pipeline, monkeypatch):
    embedder, calls = pipeline.tools.embedder, []
    real = embedder.features
    monkeypatch.setattr(embedder, "features", lambda image: calls.append(image) or real(image))
    code = "function setup() { createCanvas(512, 512, WEBGL); background(60); circle(0, 0, 300); }"
    (score,) = pipeline.score_sync([Sample(completion=code)])
    assert {"subject", "style", "taste"} <= score.terms.keys() and len(calls) == 1


def test_a_probe_refuses_another_embedder(pipeline, tmp_path):
    stored = json.loads(STARTER_PROBE.read_text())
    assert stored["version"] == 1 and sum(Probe.load(STARTER_PROBE).counts.values()) >= 150
    (tmp_path / "probe.json").write_text(json.dumps(stored | {"embedder": "another/model"}))
    config = Config(tasks={"eye": {"terms": {"taste": {"probe": tmp_path / "probe.json"}}}})
    with borrowing(pipeline, config) as other, pytest.raises(SetupError, match=r"probe\.json.*another/model"):
        wait(other.start())
    (tmp_path / "probe.json").write_text("{")
    with pytest.raises(InputError, match=r"probe\.json"):
        Probe.load(tmp_path / "probe.json")


def test_a_phrase_is_as_in_transformers_and_the_same_in_any_company(monkeypatch):
    from transformers import AutoTokenizer, SiglipTextModel

    name, phrases = EmbedderOptions().model, ["a red fox in the snow", "two boats", " 一条鱼  🐟\n<b>", "an eye, " * 40]
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokens = tokenizer(phrases, padding="max_length", truncation=True, max_length=64, return_tensors="pt")
    with torch.no_grad():
        reference = torch.nn.functional.normalize(SiglipTextModel.from_pretrained(name)(tokens.input_ids).pooler_output)
    monkeypatch.setattr("limner.models.embedder.phrases._open_disk", lambda: None)
    monkeypatch.setattr("limner.models.embedder.phrases.IN_MEMORY", 0)
    embedder = Embedder(EmbedderOptions())
    together, alone = wait(embedder.texts(phrases)), wait(embedder.texts(phrases[1:2]))
    wait(embedder.close())
    assert np.linalg.norm(together - reference.numpy(), axis=1).max() < 0.005
    assert np.array_equal(together[1], alone[0])


@pytest.mark.parametrize("tokenizer", ["tokenizer.model", "tokenizer.json"])
def test_a_cache_with_either_tokenizer_file_needs_no_network(tokenizer, tmp_path, monkeypatch):
    monkeypatch.setattr("limner.models.embedder.phrases._open_disk", lambda: None)
    options, phrases = EmbedderOptions(), ["two boats", " 一条鱼  🐟\n<b>", "an eye, " * 40]
    _, usual = embed([disc("red")], phrases)
    for name in tokenizer, "model.safetensors", "config.json", "preprocessor_config.json":
        (tmp_path / name).symlink_to(hf_hub_download(options.model, name, revision=options.pinned_revision))
    monkeypatch.setattr("limner.models.embedder.backends.local_folder", lambda options: tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    monkeypatch.delattr("limner.models.embedder.backends.TransformersBackend._load")
    assert np.array_equal(usual, embed([disc("red")], phrases)[1])


def test_a_processor_without_vnni_or_bfloat16_gives_the_same_reward(tmp_path):
    (tmp_path / "fish.svg").write_text(FISH)
    command = [sys.executable, "-m", "limner_plugin.cli", "score", "fish.svg", "--caption", "a green fish", "--json"]
    avx2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    # A phrase that is already cached would never reach the text model.
    avx2 |= {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": constants.HF_HOME}
    usual, limited = (
        json.loads(subprocess.check_output(command, cwd=tmp_path, env=os.environ | limits))["reward"]
        for limits in ({}, avx2)
    )
    assert usual > 0.5
    assert limited == pytest.approx(usual, abs=0.01)
