import os
import socket
import sys

import pytest
from launches import PROMPTS, SAMPLES, TOKEN, TOKENS, WITHOUT_CUDA

from support.data import data_url, write_jsonl
from support.qwen import tiny_qwen
from support.server import config_file
from support.training import write_recipe

sys.path.append(f"{sys.prefix}/trl")  # It has Qwen's chat template.


def pytest_configure():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError("the rehearsal must have no network but loopback: start it with `make rehearse`")


@pytest.fixture(scope="session")
def qwen(tmp_path_factory):
    """With heads of sizes that vLLM's CPU kernels take.

    It is stored in bfloat16, as Qwen's weights are. From float32, TRL's LoRA would be added to rounded weights for
    vLLM and to exact ones in the export, and the two sums would differ in their last bit.
    """
    from transformers import AutoModelForImageTextToText

    rope = {"rope_type": "default", "partial_rotary_factor": 0.25, "mrope_section": [2, 1, 1]}
    rope |= {"rope_theta": 1e4, "mrope_interleaved": True}
    heads = {"head_dim": 32, "linear_key_head_dim": 128, "linear_value_head_dim": 128}
    folder = tiny_qwen(tmp_path_factory.mktemp("qwen"), rope_parameters=rope, **heads)
    AutoModelForImageTextToText.from_pretrained(folder, dtype="bfloat16").save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def weights_log(monkeypatch, tmp_path):
    monkeypatch.setenv("WEIGHTS_LOG", str(tmp_path / "weights.jsonl"))


@pytest.fixture
def launch(qwen, tmp_path, monkeypatch):
    """Gives the command for a shipped recipe, with a tiny model, small steps, and a reward for rendering red."""

    def prepare(host, recipe="qwen3.5-4b", images=False, gpus=1, args=None, **settings):
        monkeypatch.setenv("LIMNER_TOKEN", TOKEN)
        monkeypatch.setenv("FAKE_GPUS", str(gpus))
        monkeypatch.setenv("FAKE_CPUS", str(3 * gpus + 9 if host == "verl" else gpus + 1))
        monkeypatch.setenv("PYTHONPATH", f"{sys.prefix}/{host}", prepend=os.pathsep)
        shown = {"image": data_url("red")} if images else {}
        asked = [{"prompt": f"{'<image>' * images}Paint number {n}.", "number": str(n)} for n in range(8)]
        rows = write_jsonl(tmp_path / "rows.jsonl", [row | {"task": "numbered"} | shown for row in asked])
        fields = {"model": str(qwen), "tasks": [str(rows)], "reward": {}, "steps": 2, "save_every": 2}
        fields |= {"config": str(config_file(tmp_path, "numbered", render={"workers": 1}))}
        fields |= {"prompts": PROMPTS, "samples": SAMPLES, "max_prompt_tokens": 256, "max_response_tokens": TOKENS}
        fields |= {"learning_rate": 1e-2, host: {"gpus": gpus, "args": WITHOUT_CUDA[host] | (args or {})}}
        return ["train", write_recipe(tmp_path, extends=recipe, **fields | settings), "--host", host]

    return prepare
