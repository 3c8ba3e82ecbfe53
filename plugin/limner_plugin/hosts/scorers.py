"""The scorers that the adapters in this process share."""

import os
import threading
from pathlib import Path

from limner import Config, InputError, Pipeline
from limner.core.scorer import submit
from limner_plugin.client import Client
from limner_plugin.monitored import MonitoredScorer, ReportingScorer

ConfigSource = Config | str | Path | None

_lock = threading.RLock()
_scorers: dict[tuple[object, ...], tuple[Config | None, ReportingScorer]] = {}
"""By process and settings: the config as it was last read, and its scorer."""


def scorer_for(config: ConfigSource = None, run: str | Path | None = None, url: str | None = None) -> ReportingScorer:
    """The scorer for these settings. The config file is read again, and one that was edited gets a new scorer.

    Settings left out come from the environment. A `config` or `run` given here means scoring in this process,
    whatever $LIMNER_URL says.
    """
    config, run, url = _resolved(config, run, url)
    current = None if url else config if isinstance(config, Config) else Config.load(config)
    key = _key(config, run, url)
    with _lock:
        if key in _scorers and _scorers[key][0] != current:
            submit(_scorers.pop(key)[1].close())  # Frees its browsers. It starts again if anyone still uses it.
        if key not in _scorers:
            _scorers[key] = current, Client(url) if url else MonitoredScorer(Pipeline(config, run))
        return _scorers[key][1]


def running_scorer(
    config: ConfigSource = None, run: str | Path | None = None, url: str | None = None
) -> ReportingScorer:
    """`scorer_for`, without reading the config again: saving the file must not change the reward of a running job."""
    with _lock:
        known = _scorers.get(_key(*_resolved(config, run, url)))
        return known[1] if known else scorer_for(config, run, url)


def _resolved(
    config: ConfigSource, run: str | Path | None, url: str | None
) -> tuple[ConfigSource, str | Path | None, str | None]:
    """The settings with the environment's filled in. With a server, only its URL counts."""
    if url and (config or run):
        raise InputError("a reward server has its own config and run folder: give them to `limner serve`")
    if not (config or run) and (url := url or os.environ.get("LIMNER_URL")):
        return None, None, url
    return config or os.environ.get("LIMNER_CONFIG") or None, run or os.environ.get("LIMNER_RUN") or None, None


def _key(config: ConfigSource, run: str | Path | None, url: str | None) -> tuple[object, ...]:
    """Equal for every way of writing the same paths. A forked process cannot use its parent's scorers."""
    source = Path(config).resolve() if isinstance(config, str | Path) else repr(config)
    return os.getpid(), source, run and Path(run).resolve(), url
