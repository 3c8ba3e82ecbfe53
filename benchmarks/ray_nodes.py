"""Ray nodes that stay on loopback. As a script, this file runs one until its standard input closes."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

LOOPBACK_ONLY = {
    # Despite its name this also holds on Linux. Without it Ray swaps 127.0.0.1 for the machine's outward address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_enable_metrics_collection": "0",
}
QUICK = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "prestart_worker_first_driver": False}


@contextmanager
def ray_node(folder, head=None, cpus=1, **environment):
    """A node, as a process with the cluster's `address`. It joins `head`, or else is the head."""
    command = [sys.executable, __file__, str(folder), str(cpus), *([head.address] if head else [])]
    environment = os.environ | LOOPBACK_ONLY | environment
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as node:
        try:
            node.address = next(line.split()[1] for line in node.stdout if line.startswith("address "))
            yield node
        finally:
            pull_the_plug(node)


def family(process):
    """A process that we started and all of its descendants."""
    if process.poll() is not None:
        return []
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def pull_the_plug(process):
    members = family(process)
    for action in (psutil.Process.suspend, psutil.Process.kill):
        for member in members:
            with suppress(psutil.NoSuchProcess):
                action(member)
    process.wait()


def _run(folder, cpus, address=None):
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_):
            """Not started: even with usage reports and the dashboard off, it probes cloud metadata and calls home."""

    settings = RayParams(
        node_ip_address="127.0.0.1",
        gcs_address=address,
        num_cpus=int(cpus),
        num_gpus=0,
        object_store_memory=100 << 20,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        dashboard_agent_listen_port=0,
        temp_dir=folder,
        _system_config={} if address else QUICK,
    )
    node = QuietNode(settings, head=address is None)
    print("address", node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _run(*sys.argv[1:])
