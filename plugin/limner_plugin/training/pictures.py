"""Sending pictures and alarms from the run log to W&B or TensorBoard, for a host whose adapter cannot reach them."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from limner import Sample, Score
from limner.health.monitor import Monitor
from limner.runs.timeline import Timeline
from limner_plugin.hosts.launcher.job import Job
from limner_plugin.hosts.trackers import Tracker, failures_logged, show_step

POLL_SECONDS = 5


@contextmanager
def pictures_sent(job: Job, step: int, open_trackers: Callable[[], list[Tracker]]) -> Iterator[None]:
    """While the block runs, follow the job's run log and show each new step. `step` is the last one already taken."""
    timeline = Timeline(job.folder, job.settings.samples, job.settings.prompts)
    monitor = Monitor(group_size=job.settings.samples, groups_per_step=job.settings.prompts)
    trackers, done = cache(open_trackers), threading.Event()
    for _ in timeline.follow():
        pass
    unsent: defaultdict[int, list[tuple[Sample, Score]]] = defaultdict(list)

    def send_new_steps() -> None:
        nonlocal step
        for (record, _, _), place in timeline.follow():
            if place.evaluation or place.step <= step:
                continue
            png = (job.folder / record.picture).read_bytes() if record.picture else None
            score, category = record.score.model_copy(update={"png": png}), timeline.category(record)
            monitor.observe(record.sample, score, record.vector(), category.field if category else None)
            unsent[place.step].append((record.sample, score))
            if len(unsent[place.step]) == job.batch:
                monitor.flush()
                while unsent and min(unsent) <= place.step:
                    step = min(unsent)
                    show_step(trackers, step, unsent.pop(step), [str(alarm) for alarm in monitor.alarms()])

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
