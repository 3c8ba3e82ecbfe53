"""Finding Chromium, and what it is started with."""

import contextlib
import math
import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path

from platformdirs import user_cache_dir

from limner.browser.confinement import browser_user, environment, is_root, new_profile, runnable
from limner.core import BrowserOptions
from limner.core.errors import SetupError

NAMES = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")

PLAYWRIGHT_LAYOUT = {
    "chromium_headless_shell": ("*/chrome-headless-shell", "*/headless_shell"),
    "chromium": ("*/chrome", "*/*.app/Contents/MacOS/*"),
}
"""By the name of a browser's folder, where its program lies in Playwright's newer and older versions."""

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

HEADLESS_FLAGS = (
    "--headless",
    "--no-startup-window",
    "--mute-audio",
    "--hide-scrollbars",
    "--force-color-profile=srgb",
    "--disable-field-trial-config",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-breakpad",
    "--password-store=basic",
    "--use-mock-keychain",
    # A container's /dev/shm is often tiny.
    "--disable-dev-shm-usage",
    # A tab that nobody sees keeps its priority and its timers, and only our own budgets end it.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
)
"""What an automation library would add by itself."""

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
    # After two crashes of the GPU process, Chromium would refuse WebGL for minutes.
    "--disable-domain-blocking-for-3d-apis",
)


def find_chromium(path: str | None = None) -> str:
    if named := path or os.environ.get("LIMNER_BROWSER"):
        if found := shutil.which(named):
            return found
        raise SetupError(f"the browser {named} does not exist or cannot be run")
    for candidate in chain(map(shutil.which, NAMES), _installed_by_playwright()):
        if candidate and not _is_snap_stub(Path(candidate)):
            return candidate
    raise SetupError(
        "Chromium was not found: install your system's chromium-headless-shell package, or run "
        "`npx playwright install --with-deps chromium-headless-shell`, or set LIMNER_BROWSER to its path"
    )


def _installed_by_playwright() -> Iterator[str]:
    """The browsers of `playwright install`: headless shells before full ones, and the newest first."""
    folder = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or Path(user_cache_dir(), "ms-playwright")
    if folder == "0":
        folder = Path(str(files("playwright")), "driver/package/.local-browsers")
    for kind, patterns in PLAYWRIGHT_LAYOUT.items():
        revisions = [each for each in Path(folder).glob(f"{kind}-*") if each.name.rpartition("-")[2].isdecimal()]
        for revision in sorted(revisions, key=lambda each: -int(each.name.rpartition("-")[2])):
            for pattern in patterns:
                yield from filter(None, (shutil.which(str(each)) for each in revision.glob(pattern)))


def _is_snap_stub(path: Path) -> bool:
    """Ubuntu's `chromium-browser` is a script that only tells you to install a snap, which containers cannot run."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return b"snap install chromium" in file.read(4096) and not Path("/snap/bin/chromium").exists()
    return False


def why_no_sandbox(options: BrowserOptions) -> str | None:
    """Why Chromium's own sandbox is off, or None if it is on."""
    if not options.sandbox:
        return "render.sandbox is false"
    if os.environ.get("LIMNER_NO_SANDBOX", "").lower() not in ("", "0", "false", "no"):
        return "LIMNER_NO_SANDBOX is set"
    if not is_root():
        return None
    if browser_user() is None:
        return "root cannot become another user here"
    return None if _sandbox_starts(find_chromium(options.browser)) else "the kernel does not allow it"


@cache
def _sandbox_starts(executable: str) -> bool:
    """Most containers forbid the namespaces that it needs. Chromium then exits at once, with an error."""
    profile, user = new_profile(), browser_user()
    command = [runnable(executable), "--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"]
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", 'exec "$@" 3</dev/null 4>/dev/null', "sh", *command],
            capture_output=True,
            env=environment(profile),
            cwd="/",
            user=user,
            group=user,
            extra_groups=[],
            timeout=60,
            check=False,
        )
    finally:
        shutil.rmtree(profile, ignore_errors=True)
    return done.returncode == 0


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores
