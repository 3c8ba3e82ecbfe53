"""The list of trainers. Each name is a folder here, whose module `launcher/host.py` defines `HOST`."""

from importlib import import_module

from limner import InputError
from limner_plugin.hosts.launcher.base import Host
from limner_plugin.hosts.openrlhf.dialect import OpenRLHFDialect
from limner_plugin.monitored import ReportingScorer

HOST_NAMES = (
    "openrlhf",
    "slime",
    "trl",
    "verl",
)


def host_named(name: str) -> Host:
    if name.lower() not in HOST_NAMES:
        raise InputError(f"unknown host {name!r}: use one of {', '.join(HOST_NAMES)}")
    host: Host = import_module(f"{__package__}.{name.lower()}.launcher.host").HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOST_NAMES]


def all_dialects(scorer: ReportingScorer) -> list[OpenRLHFDialect]:
    """For the reward server: the hosts' own HTTP protocols."""
    return [OpenRLHFDialect(scorer)]
