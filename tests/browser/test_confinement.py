import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from limner import SetupError
from limner.browser.chromium import find_chromium
from limner.browser.confinement import browser_user
from limner.browser.pool import BrowserPool
from limner.config.sections import RenderOptions
from limner.core.scorer import wait
from limner.media import medium_named
from support import sketch
from support.server import light_sketch

as_root = pytest.mark.skipif(browser_user() is None, reason="only root runs the browser as another user")


def started_since(before):
    return [process for process in psutil.Process().children(recursive=True) if process not in before]


@contextmanager
def running(browser=None):
    """The processes of a browser that has drawn a sketch."""
    before = psutil.Process().children(recursive=True)
    pool = BrowserPool(RenderOptions(workers=1, browser=browser and str(browser)))
    try:
        assert wait(pool.render(medium_named("p5"), light_sketch(1))).image.getcolors(1) is None
        yield [process for process in started_since(before) if "chrom" in process.name()]
    finally:
        wait(pool.close())


@pytest.fixture
def shared(monkeypatch):
    """A temporary folder that every user can write to, as /tmp is."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o1777)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


@pytest.fixture
def home(tmp_path):
    """A private folder with secrets in it."""
    (tmp_path / ".cache").mkdir()
    for name in (".cache/token", "notes.json", "keys.bin"):
        (tmp_path / name).write_text("sesame")
    tmp_path.chmod(0o700)
    return tmp_path


def script(path, before=""):
    path.write_text(f'#!/bin/sh\n{before}\nexec {find_chromium()} "$@"\n')
    path.chmod(0o755)
    return path


def test_chromium_is_never_root_and_gets_none_of_the_trainers_keys(shared, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "sesame")
    with running(script(shared / "browser", f"env >> {shared}/environment")) as processes:
        assert {process.uids().real for process in processes} == {os.getuid() or 65534}
    environment = (shared / "environment").read_text()
    assert "HOME=" in environment and "sesame" not in environment


@as_root
def test_a_script_in_a_private_folder_is_refused_and_nothing_is_copied(home, shared):
    with pytest.raises(SetupError, match=r"browser\.sh.*cannot reach"), running(script(home / "browser.sh")):
        pass
    assert list(shared.iterdir()) == []


@as_root
def test_a_link_from_a_private_folder_runs_the_systems_browser(home, shared):
    (home / "browser").symlink_to(find_chromium())
    with running(home / "browser") as processes:
        assert processes


@as_root
def test_of_a_private_folder_only_the_browsers_own_files_are_copied(home, shared):
    with running() as processes:
        # Root may be barred from reading another user's link to its program.
        program = next(
            path for process in processes if (path := Path(process.cmdline()[0])).with_name("icudtl.dat").exists()
        )
    shutil.copy(program, home)
    for file in set(program.parent.iterdir()) - {program}:
        (home / file.name).symlink_to(file)
    with running(home / program.name) as processes:
        assert processes
    copied = [file for file in shared.rglob("*") if file.is_file()]
    assert program.name in [file.name for file in copied]
    assert [file for file in copied if file.stat().st_size == len("sesame")] == []


def test_the_death_of_the_gpu_process_is_not_the_sketchs_fault():
    medium, before = medium_named("p5"), psutil.Process().children(recursive=True)
    pool = BrowserPool(RenderOptions(workers=1, engine="webgl"))
    try:
        wait(pool.render(medium, light_sketch(1)))
        whole = wait(pool.render(medium, sketch("eyes/graphic-a"))).png
        with ThreadPoolExecutor(1) as thread:
            disturbed = thread.submit(lambda: wait(pool.render(medium, sketch("eyes/graphic-a"))))
            time.sleep(0.5)
            (gpu,) = (
                process for process in started_since(before) if "--type=gpu-process" in " ".join(process.cmdline())
            )
            gpu.kill()
            assert disturbed.result().png == whole
    finally:
        wait(pool.close())
