import ipaddress
import itertools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from diskcache import FanoutCache
from huggingface_hub.constants import HF_HOME

from drawings import subjects
from limner import Sample, read_run
from limner_plugin.client import Client
from ray_nodes import LOOPBACK_ONLY, family, pull_the_plug, ray_node
from support import limner
from support.server import TASKS, config_file, light_sketch, metric, serve_command, until

pytest.importorskip("ray")


@pytest.fixture(scope="module")
def head():
    # Not pytest's folder: a socket's path may be only 107 bytes long.
    with tempfile.TemporaryDirectory(prefix="ray") as folder, ray_node(folder) as node:
        node.folder = folder
        yield node


def running(member, name=""):
    with suppress(psutil.NoSuchProcess):
        return name in member.name() and member.status() != psutil.STATUS_ZOMBIE
    return False


def browsers(process):
    return [member for member in family(process) if running(member, "chrom")]


def addresses(*processes):
    found = set()
    for member in (member for process in processes for member in family(process)):
        with suppress(psutil.NoSuchProcess):
            ends = (end for link in member.net_connections("inet") for end in (link.laddr, link.raddr) if end)
            found |= {ipaddress.ip_address(end.ip.removeprefix("::ffff:")) for end in ends}
    return found


def test_a_node_is_lost_in_mid_batch_and_another_joins(head, tmp_path):
    arguments = ["--config", config_file(tmp_path, "painted"), "--run", tmp_path / "run", "--ray", head.address]
    samples = [Sample(completion=light_sketch(10 * n), name=str(n)) for n in range(20)]
    with (
        ray_node(head.folder, head) as second,
        serve_command(tmp_path, *arguments, **LOOPBACK_ONLY) as server,
        Client(server.url) as client,
        ThreadPoolExecutor() as threads,
    ):
        assert browsers(head) and browsers(second) and not browsers(server)
        assert addresses(head, second, server) == {ipaddress.ip_address("127.0.0.1")}

        # A stopped browser keeps the second node's share of the batch unfinished until the node is lost.
        for browser in browsers(second):
            browser.suspend()
        batch = threads.submit(client.score_sync, samples)
        until(lambda: metric(server.url, "limner_samples_total") >= 5)
        assert not batch.done()
        pull_the_plug(second)
        scores = batch.result()

        assert [score.status for score in scores] == ["ok"] * 20
        assert [score.terms["red"] for score in scores] == pytest.approx([10 * n / 255 for n in range(20)], abs=0.01)
        assert "lost Ray node" in server.log.read_text()
        records = read_run(tmp_path / "run")
        assert sorted(int(record.sample.name) for record in records) == list(range(20))
        assert all((tmp_path / "run" / record.picture).is_file() for record in records)

        (refused,) = client.score_sync([Sample(completion="function setup() { createCanvas(99999, 99999); }")])
        assert refused.status == "rejected"

        with ray_node(head.folder, head) as third:
            until(lambda: server.log.read_text().count("joined with") == 3)
            assert browsers(third)
            started = browsers(head) + browsers(third)
            server.terminate()
            assert server.wait() == 0
            until(lambda: not any(map(running, started)))


def test_a_large_node_works_in_several_processes(tmp_path):
    config = config_file(tmp_path, "painted", render={"workers": 2})
    with (
        tempfile.TemporaryDirectory(prefix="ray") as folder,
        ray_node(folder, cpus=9, RAY_enable_worker_prestart="0") as node,
        serve_command(tmp_path, "--config", config, "--ray", node.address, **LOOPBACK_ONLY) as server,
        Client(server.url) as client,
    ):
        assert server.log.read_text().count("joined with 1 browsers") == 2
        scores = client.score_sync([Sample(completion=light_sketch(50 * n)) for n in range(4)])
        assert [score.terms["red"] for score in scores] == pytest.approx([50 * n / 255 for n in range(4)], abs=0.01)


def test_a_node_that_cannot_render_is_named_at_start_up(head, tmp_path):
    config = config_file(tmp_path, "painted", render={"browser": "/no/such/browser"})
    result = limner("serve", "--port", 0, "--config", config, "--ray", head.address, env=os.environ | LOOPBACK_ONLY)
    assert result.returncode == 1
    assert "Ray node 127.0.0.1" in result.stderr
    assert "/no/such/browser does not exist" in result.stderr


def test_ray_hands_the_trainer_the_cause_that_stops_openrlhfs_file_route(head):
    driver = """if True:
        import asyncio, sys, ray

        @ray.remote(num_cpus=0)
        class Engine:
            async def generate_responses(self):
                from limner_plugin.hosts.openrlhf_reward import reward_func
                try:
                    await asyncio.gather(asyncio.to_thread(reward_func, ["a"], [""], ['{"task": "sculpt"}']))
                except Exception:
                    pass

        ray.init(address=sys.argv[1], runtime_env={"env_vars": {"LIMNER_CONFIG": "nowhere.yaml"}})
        ray.get(Engine.remote().generate_responses.remote())
    """
    command = [sys.executable, "-c", driver, head.address]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | LOOPBACK_ONLY, check=False)
    assert result.returncode == 1
    assert "RunStopped: Limner stopped the run: nowhere.yaml: no such file or preset" in result.stderr


def test_only_a_running_cluster_is_joined(tmp_path):
    config = config_file(tmp_path, "painted")
    result = limner("serve", "--port", 0, "--config", config, "--ray", "no-port", env=os.environ | LOOPBACK_ONLY)
    assert result.returncode == 1
    assert "expected HOST:PORT or auto" in result.stderr


def test_nodes_measure_their_pictures_as_the_server_does_and_losing_one_costs_no_sample(head, tmp_path):
    taste = {"use": "eye_taste", "weight": 1}
    tasks = {"painted": {"use": f"{TASKS}:Painted", "terms": {"taste": taste}}}
    arguments = ["--config", config_file(tmp_path, "painted", tasks=tasks), "--run", tmp_path / "run"]
    names = map(str, itertools.count())
    with (
        ray_node(head.folder, head) as second,
        serve_command(tmp_path, *arguments, "--ray", head.address, **LOOPBACK_ONLY) as server,
        Client(server.url) as client,
    ):

        def score_four():
            """The rewards, and whether a node measured any of them."""
            scores = client.score_sync([Sample(completion=light_sketch(60 * n), name=next(names)) for n in range(4)])
            return [score.reward for score in scores], any("node" in score.timings for score in scores)

        rewards, _ = score_four()
        # A node is checked when its first sample comes, and the second node may join after those four.
        until(lambda: score_four() and server.log.read_text().count("now measures the pictures of task painted") == 2)
        assert score_four() == (rewards, True)
        strip = "function setup() { createCanvas(400, 40); background(200, 0, 0); circle(9, 9, 9); }"
        (gated,) = client.score_sync([Sample(completion=strip, name="strip")])
        assert gated.gate == "shape" and "node" in gated.timings and "taste" not in gated.timings
        pull_the_plug(second)
        assert score_four()[0] == rewards
    assert all(record.embedding for record in read_run(tmp_path / "run") if not record.score.gate)


def test_a_term_on_a_node_reads_the_source(head, tmp_path):
    config = config_file(tmp_path, "draw", tasks={"draw": {"requirements": {"max_bytes": 50}}})
    teapot, names = subjects("tuning")[0], map(str, itertools.count())
    with (
        serve_command(tmp_path, "--config", config, "--ray", head.address, **LOOPBACK_ONLY) as server,
        Client(server.url) as client,
    ):

        def score():
            sample = Sample(completion=teapot.painted(teapot.good), label={"caption": teapot.caption}, name=next(names))
            return client.score_sync([sample])[0]

        on_server = score()
        until(lambda: "now measures" in server.log.read_text())
        on_node = score()
        (blank,) = client.score_sync([Sample(completion="<svg><g/></svg>", label={"caption": "a dot"})])
    assert blank.gate == "ink" and "node" in blank.timings
    assert "node" in on_node.timings and "node" not in on_server.timings
    assert on_node.terms == on_server.terms and on_node.terms["requirements"] == 0.5


def test_captions_are_prepared_on_the_node_that_will_measure_them(tmp_path):
    (tmp_path / "labels.jsonl").write_text('{"caption": "a quince"}\n')
    arguments = ["--config", "draw", "--labels", tmp_path / "labels.jsonl"]

    def own_cache(name):
        return {"XDG_CACHE_HOME": str(tmp_path / name), "HF_HOME": HF_HOME}

    def has_caption(name):
        with FanoutCache(tmp_path / name / "limner/phrases", shards=1) as stored:
            return any("a quince" in key for key in stored)

    with (
        tempfile.TemporaryDirectory(prefix="ray") as folder,
        ray_node(folder, **own_cache("node")) as node,
        serve_command(tmp_path, *arguments, "--ray", node.address, **LOOPBACK_ONLY, **own_cache("server")),
    ):
        until(lambda: has_caption("node") or has_caption("server"))
    assert has_caption("node") and not has_caption("server")
