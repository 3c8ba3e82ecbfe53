import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from limner import InputError, Sample, read_run
from limner_plugin.client import Client
from support.data import png
from support.server import config_file, serve_command, until


def test_a_label_may_name_only_pictures_in_the_operators_folders(tmp_path):
    (tmp_path / "shared").mkdir()
    for name in "shared/a.png", "private.png":
        (tmp_path / name).write_bytes(png("red"))
    (tmp_path / "shared/link.png").symlink_to(tmp_path / "private.png")
    config, run = config_file(tmp_path), tmp_path / "run"
    with (
        serve_command(tmp_path, "--config", config, "--images", tmp_path / "shared", "--run", run) as server,
        Client(server.url) as client,
    ):

        def score(name):
            return client.score_sync([Sample(completion="", label={"task": "copy", "reference": str(tmp_path / name)})])

        assert score("shared/a.png")[0].cause == "no drawing"
        for name in "private.png", "absent.png", "shared/../private.png", "shared/link.png":
            with pytest.raises(InputError, match="outside the folders"):
                score(name)
        for name in "shared/a.png", "private.png", "shared/link.png", "shared/absent.png":
            client.score_sync([Sample(completion="1", prompt_images=[str(tmp_path / name)])])
    assert [len(record.prompt_images) for record in read_run(run)[1:]] == [1, 0, 0, 0]


def test_a_request_that_is_sent_again_after_a_kill_logs_no_sample_twice(tmp_path):
    run, gate = tmp_path / "run", tmp_path / "gate"
    samples = [Sample(completion="0.5", name=str(n), label={"gate": str(gate)} if n == 5 else {}) for n in range(6)]
    arguments = ["--config", config_file(tmp_path), "--run", run]
    with ThreadPoolExecutor(1) as trainer, serve_command(tmp_path, *arguments) as first, Client(first.url) as client:
        scores = trainer.submit(client.score_sync, samples)
        until(lambda: len(read_run(run)) == 5)
        first.send_signal(signal.SIGKILL)
        first.wait()
        gate.touch()
        with serve_command(tmp_path, *arguments, "--port", first.url.rpartition(":")[2]):
            assert [score.reward for score in scores.result()] == [0.5] * 6
    assert sorted(record.sample.name for record in read_run(run)) == list("012345")
