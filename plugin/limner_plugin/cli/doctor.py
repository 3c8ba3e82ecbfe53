"""`limner doctor`."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

import typer
from PIL import Image

from limner import Config, Pipeline, SetupError, SketchTask
from limner.browser import Libraries, Renderer
from limner.browser.chromium import find_chromium, sandboxed, usable_cores
from limner.core.errors import describe
from limner.core.scorer import wait
from limner.scoring.examples import known_sample
from limner_plugin.cli.common import ConfigOption

Check = Callable[[], Coroutine[Any, Any, str]]

FREE_MB = 256


def command(config: ConfigOption = None) -> None:
    """Check the browser, the libraries, the embedder and the judge, with a real render."""
    reward = Config.load(config)
    pipeline = Pipeline(reward)
    tools = pipeline._tools

    async def browser() -> str:
        path = find_chromium(reward.render.browser)
        version = subprocess.run([path, "--version"], capture_output=True, text=True, timeout=60, check=False).stdout
        sandbox = "on" if sandboxed() else "off, since this is root"
        return f"{version.strip() or path}; {reward.render.workers or usable_cores()} workers; sandbox {sandbox}"

    async def space() -> str:
        # Playwright has Chromium keep its shared memory in the temporary folder, so a small /dev/shm does no harm.
        free = {
            path: shutil.disk_usage(path).free >> 20
            for path in (tempfile.gettempdir(), "/dev/shm")
            if Path(path).is_dir()
        }
        if free[tempfile.gettempdir()] < FREE_MB:
            raise SetupError(f"under {FREE_MB} MB free in {tempfile.gettempdir()}: clear it, or set TMPDIR")
        return ", ".join(f"{size:,} MB free in {path}" for path, size in free.items())

    async def stroke(engine: str, libraries: Libraries, versions: str) -> str:
        renderer = Renderer(reward.render.model_copy(update={"engine": engine, "workers": 1}))
        try:
            await renderer.start(libraries)
        finally:
            await renderer.close()
        return f"painted with {versions}"

    async def embedder() -> str:
        vector = await tools.embedder.image(Image.new("RGB", (64, 64), "red"))
        return f"{tools.embedder.name} on {reward.embedder.device}, {len(vector)} dimensions"

    async def judge() -> str:
        is_set = reward.judge.url or os.environ.get("LIMNER_JUDGE_URL")
        return await tools.judge.start() if is_set else "none is set"

    async def task(name: str) -> str:
        prompts = reward.build(name)[0].prompts("train")
        if not prompts:
            await pipeline._ready(name)
            return "starts; it has no prompts of its own to score"
        (score,) = await pipeline.score([known_sample(reward, {**prompts[0].label, "task": name})])
        if score.reward is None:
            raise SetupError(str(score.reason))
        return f"a known reply scored {score.reward:.3f}"

    checks: list[tuple[str, Check]] = []
    if any(isinstance(reward.build(name)[0], SketchTask) for name in reward.task_names()):
        checks += [
            ("browser", browser),
            ("space", space),
            ("fast engine", partial(stroke, "fast", "v1", "p5 1.x and p5.brush 1.x")),
            ("webgl engine", partial(stroke, "webgl", "v1", "p5 1.x and p5.brush 1.x")),
            ("webgl engine", partial(stroke, "webgl", "v2", "p5 2.x and p5.brush 2.x")),
            ("embedder", embedder),
        ]
    checks += [("judge", judge), *((f"task {name}", partial(task, name)) for name in reward.task_names())]
    with pipeline:
        passed = [_report(name, check) for name, check in checks]
    if not all(passed):
        raise typer.Exit(1)


def _report(name: str, check: Check) -> bool:
    try:
        passed, detail = True, wait(check())
    except Exception as error:
        passed, detail = False, describe(error)
    print(f"{'ok' if passed else 'FAIL':<5} {name:<13} {detail}", flush=True)
    return passed
