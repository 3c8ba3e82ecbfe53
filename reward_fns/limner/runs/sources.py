"""The code of a logged sample. Only built-in media read it, so no file that a run names is imported."""

from pathlib import Path

from limner.core import Medium, Rejected
from limner.media import all_media
from limner.runs.log import Record, read_settings


def medium_of(run: Path, record: Record) -> Medium | None:
    """What the sample's code is written for. Records from the first release leave that to their settings."""
    settings = None if record.score.medium else read_settings(run, record.settings)
    name = settings.medium if settings else record.score.medium
    if name or settings:
        return next((medium for medium in all_media() if medium.name == name), None)
    return next((medium for medium in all_media() if record.score.engine in medium.engines), None)


def source_of(run: Path, record: Record, turn: int | None = None) -> str | None:
    """The code of the sample, or of its turn counted from 1. None for text, and for a picture that came finished."""
    sample, medium = record.sample, medium_of(run, record)
    if medium is None or (record.picture and not record.score.engine):
        return None
    if turn is not None and turn <= len(sample.earlier):
        reply, truncated = sample.earlier[turn - 1].completion, sample.earlier[turn - 1].score.truncated
    else:
        reply, truncated = sample.completion, sample.truncated
    try:
        return medium.extract(reply, truncated)
    except Rejected:
        return None
