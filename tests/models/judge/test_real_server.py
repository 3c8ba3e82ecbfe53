"""The client against `transformers serve` with SmolVLM, which gives no log-probabilities."""

import io
import os
import socket
import subprocess
import sys
import time

import httpx
import pytest

from limner import Config, Pipeline, Sample
from limner.core.scorer import wait
from limner.models.judge import Judge, JudgeOptions
from support.judge import circle
from support.view import invoke

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    # One tile a picture instead of the stock seventeen makes an answer ten times quicker.
    folder = tmp_path_factory.mktemp("smolvlm")
    AutoProcessor.from_pretrained(MODEL, do_image_splitting=False, size={"longest_edge": 512}).save_pretrained(folder)
    AutoModelForImageTextToText.from_pretrained(MODEL).save_pretrained(folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder), "--dtype", "float32"]
    log = folder / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*serve, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"],
            stdout=output,
            stderr=output,
            env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"},
        )
    try:
        while True:
            assert server.poll() is None, log.read_text()
            try:
                httpx.get(f"http://127.0.0.1:{port}/health", timeout=60)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        url = f"http://127.0.0.1:{port}/v1"
        yield {"url": url, "model": str(folder), "votes": 1, "temperature": 0, "max_tokens": 6, "timeout_seconds": 400}
    finally:
        server.kill()
        server.wait()


def test_it_takes_two_pictures_and_tells_a_blue_circle_from_a_red_one(options):
    judge = Judge(JudgeOptions(**options))
    try:
        assert wait(judge.start(pictures=2)).endswith("by votes")
        verdict = wait(judge.ask([circle("blue")], "What colour is the circle?", ("red", "blue")))
    finally:
        wait(judge.close())
    assert (verdict.likeliest, verdict.method) == ("blue", "1 vote")


def test_it_confirms_the_milestone_that_a_screenshot_shows_and_not_the_other(options, tmp_path):
    (tmp_path / "paint.yaml").write_text(
        "milestones:\n"
        "  - {name: Blue, check: screenshot, description: 'Is the circle blue?'}\n"
        "  - {name: Red, check: screenshot, description: 'Is the circle red?'}\n"
    )
    task = {"folder": tmp_path, "terms": {"milestones": {"question": "{description}"}}}
    screenshot = io.BytesIO()
    circle("blue").image.save(screenshot, "PNG")
    with Pipeline(Config(task="milestones", tasks={"milestones": task}, judge=options | {"logprobs": False})) as scorer:
        (score,) = scorer.score_sync([Sample(completion="", label={"id": "paint"}, image=screenshot.getvalue())])
    assert (score.reward, score.notes["milestones"]) == (0.5, "yes (1.00): Blue\nno (0.00): Red\n(by 1 vote)")


def test_eval_samples_it_as_a_policy(options, tmp_path):
    circle("blue").image.save(tmp_path / "blue.png")
    (tmp_path / "rows.csv").write_text("prompt,image,gold_phrase\n<image>What colour is the circle?,blue.png,blue\n")
    (tmp_path / "reward.yaml").write_text("task: phrase")
    data = ["--data", tmp_path / "rows.csv", "--config", tmp_path / "reward.yaml"]
    sampling = ["--url", options["url"], "--k", 1, "--temperature", 0, "--max-tokens", 8]
    assert "pass@1 1.000" in invoke("eval", options["model"], *data, *sampling).stdout
