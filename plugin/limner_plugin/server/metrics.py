"""The server's Prometheus metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, Summary, generate_latest

from limner import Score
from limner_plugin.monitored import Overview

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("limner_requests", "Requests to /reward", ["code"], registry=registry)
        self._samples = Counter("limner_samples", "Samples scored", ["task", "status"], registry=registry)
        self._reused = Counter("limner_reused", "Samples that needed no new work", ["why"], registry=registry)
        self._reward = Summary("limner_reward", "Rewards", ["task"], registry=registry)
        self._terms = Summary("limner_term", "Term values", ["task", "term"], registry=registry)
        self._seconds = Histogram(
            "limner_seconds", "Time by stage, waiting included", ["stage"], buckets=_SECONDS, registry=registry
        )
        self._waiting = Gauge("limner_waiting", "Samples queued or being scored", registry=registry)
        self._health = Gauge("limner_health", "The last finished step's health", ["metric"], registry=registry)

    def answered(self, code: int) -> None:
        self._requests.labels(code).inc()

    def reused(self, why: str) -> None:
        self._reused.labels(why).inc()

    def scored(self, task: str, score: Score) -> None:
        self._samples.labels(task, score.status).inc()
        if score.reward is not None:
            self._reward.labels(task).observe(score.reward)
        for name, value in score.terms.items():
            self._terms.labels(task, name).observe(value)
        for stage, seconds in score.timings.items():
            self._seconds.labels(stage).observe(seconds)

    def page(self, waiting: int, overview: Overview) -> bytes:
        self._waiting.set(waiting)
        for name, value in overview.health.items():
            self._health.labels(name).set(value)
        return generate_latest(self._registry)
