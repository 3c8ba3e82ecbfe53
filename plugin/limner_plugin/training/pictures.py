"""Sending pictures from the run log to W&B or TensorBoard, for a host whose adapter cannot reach its trackers."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from limner import Sample, Score
from limner.core.scorer import wait
from limner.runs.timeline import Timeline
from limner_plugin.client import Client
from limner_plugin.hosts.launcher.job import Job
from limner_plugin.hosts.trackers import Tracker, failures_logged, show_step

POLL_SECONDS = 5


@contextmanager
def pictures_sent(job: Job, step: int, server: Client, open_trackers: Callable[[], list[Tracker]]) -> Iterator[None]:
    """While the block runs, follow the job's run log and show each new step. `step` is the last one already taken."""
    timeline = Timeline(job.folder, job.settings.samples, job.settings.prompts)
    trackers, done = cache(open_trackers), threading.Event()
    for _ in timeline.follow():
        pass
    unsent: defaultdict[int, list[tuple[Sample, Score]]] = defaultdict(list)

    def send_new_steps() -> None:
        nonlocal step
        for (record, _, _), place in timeline.follow():
            # Trackers count steps from 1, and derived steps count from 0.
            number = place.step + (record.sample.step is None)
            if place.evaluation or number <= step:
                continue
            png = (job.folder / record.picture).read_bytes() if record.picture else None
            unsent[number].append((record.sample, record.score.model_copy(update={"png": png})))
            if len(unsent[number]) == job.batch:
                wait(server.start())  # This brings its overview up to date.
                while unsent and min(unsent) <= number:
                    step = min(unsent)
                    show_step(trackers, step, unsent.pop(step), server.overview.alarms)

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
