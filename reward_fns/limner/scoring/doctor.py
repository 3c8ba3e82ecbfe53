"""Checking that everything a config needs works on this machine."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from limner.browser.chromium import find_chromium, usable_cores, why_no_sandbox
from limner.browser.pool import BrowserPool
from limner.config import Config
from limner.core import Medium
from limner.core.errors import SetupError, describe
from limner.core.scorer import wait
from limner.media import all_media
from limner.pipeline.pipeline import Pipeline
from limner.scoring.examples import known_sample

Check = Callable[[], Coroutine[Any, Any, str]]

FREE_MB = 256


@dataclass(frozen=True)
class Finding:
    name: str
    passed: bool
    detail: str


def check_machine(config: Config) -> Iterator[Finding]:
    """Try the browser, each medium, the embedder, the judge and each task. A failure does not stop the rest."""
    with Pipeline(config) as pipeline:
        for name, check in _checks(pipeline):
            try:
                finding = Finding(name, True, wait(check()))
            except Exception as error:
                finding = Finding(name, False, describe(error))
            yield finding


def _checks(pipeline: Pipeline) -> Iterator[tuple[str, Check]]:
    config = pipeline.config
    if any(pipeline.task(name)[0].medium_for({}) for name in config.task_names()):
        yield "browser", partial(_browser, config)
        yield "space", _space
        for medium in all_media():
            for engine, options in medium.engines.items():
                yield f"{engine} engine", partial(_engine, config, medium, options)
        yield "embedder", partial(_embedder, pipeline)
    yield "judge", partial(_judge, pipeline)
    for name in config.task_names():
        yield f"task {name}", partial(_task, pipeline, name)


async def _browser(config: Config) -> str:
    path = find_chromium(config.render.browser)
    version = subprocess.run([path, "--version"], capture_output=True, text=True, timeout=60, check=False).stdout
    sandbox = f"off, since {reason}" if (reason := why_no_sandbox(config.render)) else "on"
    return f"{version.strip() or path}; {config.render.workers or usable_cores()} workers; sandbox {sandbox}"


async def _space() -> str:
    # Chromium is told to keep its shared memory in the temporary folder, so a small /dev/shm does no harm.
    temporary = tempfile.gettempdir()
    free = {path: shutil.disk_usage(path).free >> 20 for path in (temporary, "/dev/shm") if Path(path).is_dir()}
    if free[temporary] < FREE_MB:
        raise SetupError(f"under {FREE_MB} MB free in {temporary}: clear it, or set TMPDIR")
    return ", ".join(f"{size:,} MB free in {path}" for path, size in free.items())


async def _engine(config: Config, medium: Medium, options: Mapping[str, object]) -> str:
    pool = BrowserPool(config.render.model_copy(update={**options, "workers": 1}))
    try:
        await pool.start(medium)
    finally:
        await pool.close()
    return f"drew in the medium {medium.name}"


async def _embedder(pipeline: Pipeline) -> str:
    embedder = pipeline.tools.embedder
    vector = await embedder.image(Image.new("RGB", (64, 64), "red"))
    return f"{embedder.name} on {pipeline.config.embedder.device}, {len(vector)} dimensions"


async def _judge(pipeline: Pipeline) -> str:
    return await pipeline.tools.judge.start() if pipeline.config.judge.address else "none is set"


async def _task(pipeline: Pipeline, name: str) -> str:
    prompts = pipeline.task(name)[0].rows().prompts("train")
    if not prompts:
        await pipeline.start_task(name)
        return "starts; it has no prompts of its own to score"
    (score,) = await pipeline.score([known_sample(pipeline.config, {**prompts[0].label, "task": name})])
    if score.reward is None:
        raise SetupError(str(score.reason))
    return f"a known reply scored {score.reward:.3f}"
