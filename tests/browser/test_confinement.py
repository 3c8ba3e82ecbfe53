import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from limner.browser.pool import BrowserPool
from limner.config.sections import RenderOptions
from limner.core.scorer import wait
from limner.media import medium_named
from support import sketch
from support.server import light_sketch


def started_since(before):
    return [process for process in psutil.Process().children(recursive=True) if process not in before]


def test_chromium_is_never_root_and_gets_none_of_the_trainers_keys(monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "sesame")
    before, pool = psutil.Process().children(recursive=True), BrowserPool(RenderOptions(workers=1))
    try:
        wait(pool.start(medium_named("svg")))
        browsers = [process for process in started_since(before) if "chrom" in process.name()]
        assert browsers and {process.uids().real for process in browsers} == {os.getuid() or 65534}
        for process in browsers:
            with suppress(psutil.AccessDenied):  # A sandboxed process hides it.
                assert "sesame" not in str(process.environ())
    finally:
        wait(pool.close())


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
