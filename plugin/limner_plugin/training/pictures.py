"""Sending pictures from the run log to W&B or TensorBoard, for a host whose adapter cannot reach its trackers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from limner import Sample, Score
from limner.core.scorer import wait
from limner.runs.log import RunReader
from limner_plugin.client import Client
from limner_plugin.hosts.job import Job
from limner_plugin.hosts.trackers import Tracker, failures_logged, show_step

POLL_SECONDS = 5


@contextmanager
def pictures_sent(job: Job, step: int, server: Client, open_trackers: Callable[[], list[Tracker]]) -> Iterator[None]:
    """While the block runs, follow the job's run log and show each new step. `step` is the last one already taken."""
    reader, trackers, done = RunReader(job.folder), cache(open_trackers), threading.Event()
    for _ in reader.new():
        pass
    batch: list[tuple[Sample, Score]] = []

    def send_new_steps() -> None:
        nonlocal step
        for record, *_ in reader.new():
            if record.sample.purpose == "train":
                png = (job.folder / record.picture).read_bytes() if record.picture else None
                batch.append((record.sample, record.score.model_copy(update={"png": png})))
            if len(batch) == job.batch:
                step, scored = step + 1, batch.copy()
                batch.clear()
                wait(server.start())  # This brings its overview up to date.
                show_step(trackers, step, scored, server.overview.alarms)

    def follow() -> None:
        last_round = False
        while not last_round:
            last_round = done.wait(POLL_SECONDS)
            with failures_logged():
                send_new_steps()
        with failures_logged():
            for tracker in trackers() if trackers.cache_info().currsize else ():
                tracker.close()

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=120)
