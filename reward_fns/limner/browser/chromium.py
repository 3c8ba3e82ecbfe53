"""Finding Chromium, and what it is started with."""

import math
import os
import shutil
from pathlib import Path

from limner.core.errors import SetupError

NAMES = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")

FLAGS = (
    # The 2D canvas goes to Skia's CPU rasteriser, and WebGL alone to the emulated GPU.
    "--disable-gpu",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)

RENDER_FLAGS = (
    *FLAGS,
    # No name or address resolves, should a request ever get past the content policy.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # A sketch's frame shares the page's process, which has the libraries compiled already.
    "--disable-site-isolation-trials",
    "--js-flags=--expose-gc --no-flush-bytecode --no-liftoff --single-threaded-gc --min-semi-space-size=16",
    # The watchdog would end a long draw after a wall-clock time, which depends on the machine's load.
    "--disable-gpu-watchdog",
)


def find_chromium(path: str | None = None) -> str:
    named = path or os.environ.get("LIMNER_BROWSER")
    found = next(filter(None, map(shutil.which, [named] if named else NAMES)), None)
    if found:
        return found
    if named:
        raise SetupError(f"the browser {named} does not exist or cannot be run")
    raise SetupError("Chromium is not on PATH: install chromium-headless-shell, or set LIMNER_BROWSER to its path")


def sandboxed() -> bool:
    """Chromium's own sandbox cannot start as root."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores
