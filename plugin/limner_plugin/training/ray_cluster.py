"""What a host that runs on Ray needs from the launcher."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from limner.config.layers import without_secrets
from limner_plugin.training.plan import Plan


def on_cluster(plan: Plan) -> bool:
    """Whether the host joins a Ray cluster that is already running, whose nodes may be other machines."""
    nodes = plan.jobs[0].options.nodes
    return plan.host.uses_ray and (nodes > 1 or os.environ.get("RAY_ADDRESS", "local") != "local")


def ray_environment(plan: Plan, env: dict[str, str]) -> dict[str, str]:
    """Variables that make the host's own `ray.init` hand `env` to its workers on every node.

    `ray job submit` does the same, but its jobs outlive their launcher and it shows the token in the process list.
    """
    if not plan.host.uses_ray:
        return {}
    if not on_cluster(plan):  # Ray writes these to a log that all can read, and its workers here inherit them anyway.
        env = without_secrets(env)
    return {
        "RAY_JOB_CONFIG_JSON_ENV_VAR": json.dumps({"runtime_env": {"env_vars": env}}),
        "RAY_OVERRIDE_JOB_RUNTIME_ENV": "1",
        "RAY_USAGE_STATS_ENABLED": os.environ.get("RAY_USAGE_STATS_ENABLED", "0"),
        # Several nodes need a cluster that is already up. Without this, Ray would start a lone node and wait.
        **({"RAY_ADDRESS": os.environ.get("RAY_ADDRESS", "auto")} if on_cluster(plan) else {}),
    }


@contextmanager
def no_cloud_lookup(plan: Plan) -> Iterator[None]:
    """A Ray that starts asks the cloud metadata addresses, even with usage reports off, unless this file exists."""
    file = Path.home() / "ray_bootstrap_config.yaml"
    with ExitStack() as cleanup:
        if plan.host.uses_ray and not on_cluster(plan):
            with suppress(OSError), file.open("x") as empty_config:  # A file that is there already does as well.
                cleanup.callback(file.unlink, missing_ok=True)
                empty_config.write("{}\n")
        yield
