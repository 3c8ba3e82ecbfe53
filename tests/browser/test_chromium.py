import os

import psutil
import pytest

from limner import SetupError
from limner.browser.chromium import find_chromium, usable_cores
from limner.core.scorer import wait
from limner.media.p5.medium import BY_LIBRARIES
from support.render import RED, Studio, centre, small


def program(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_the_browser_of_playwright_install_is_found_past_ubuntus_snap_stub(tmp_path, monkeypatch):
    monkeypatch.delenv("LIMNER_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    program(tmp_path / "bin/chromium-browser", "echo 'Please install it with: snap install chromium'; exit 1")
    with pytest.raises(SetupError, match="playwright install"):
        find_chromium()
    # Each is preferred to all before it.
    for path in (
        "chromium-1300/chrome-linux64/chrome",
        "chromium_headless_shell-999/chrome-linux/headless_shell",
        "chromium_headless_shell-1260/chrome-headless-shell-linux64/chrome-headless-shell",
        "bin/chromium",
    ):
        assert program(tmp_path / path) == find_chromium()


def test_a_sandbox_that_cannot_start_names_the_option_that_turns_it_off(tmp_path, monkeypatch):
    refuse = "echo 'No usable sandbox!' >&2; exit 1"
    browser = program(
        tmp_path / "chromium", f'case "$*" in *--no-sandbox*) exec {find_chromium()} "$@";; esac; {refuse}'
    )
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.delenv("LIMNER_NO_SANDBOX", raising=False)
    with Studio(browser=browser, workers=1) as studio:
        with pytest.raises(SetupError, match=r"sandbox: false.*LIMNER_NO_SANDBOX=1.*your user's rights"):
            wait(studio.renderer.start(BY_LIBRARIES["v1"]))
        monkeypatch.setenv("LIMNER_NO_SANDBOX", "1")
        assert centre(studio.draw(small(RED))) == (255, 0, 0)
    monkeypatch.delenv("LIMNER_NO_SANDBOX")
    with Studio(browser=browser, workers=1, sandbox=False) as studio:
        assert centre(studio.draw(small(RED))) == (255, 0, 0)


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_the_pool_follows_a_containers_quota(tmp_path, files, limited):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == (1 if limited else len(psutil.Process().cpu_affinity()))
