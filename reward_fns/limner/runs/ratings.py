"""A person's ratings of a run's pictures, and choices between two of them, in append-only files."""

import os
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from limner.core.errors import blaming
from limner.runs.log import PICTURE, read_lines

Rating = Literal["love", "okay", "nope"]
RATINGS: tuple[Rating, ...] = ("love", "okay", "nope")
FILE = "ratings.jsonl"
CHOICES = "choices.jsonl"


class Entry(BaseModel):
    version: Literal[1] = 1
    time: float
    picture: str = Field(pattern=PICTURE)
    rating: Rating | None
    """None withdraws the picture's rating."""


class Choice(BaseModel):
    version: Literal[1] = 1
    time: float
    chosen: str
    rejected: str
    """The ids of two samples of one group."""
    withdrawn: bool = False


def rate(folder: Path, picture: str, rating: Rating | None) -> None:
    _append(folder / FILE, Entry(time=time.time(), picture=picture, rating=rating))


def choose(folder: Path, chosen: str, rejected: str, withdrawn: bool = False) -> None:
    _append(folder / CHOICES, Choice(time=time.time(), chosen=chosen, rejected=rejected, withdrawn=withdrawn))


def _append(path: Path, entry: BaseModel) -> None:
    """Returns only once the line is on the disk."""
    line = entry.model_dump_json().encode() + b"\n"
    with blaming(f"cannot save the rating in {path}", OSError), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                line = b"\n" + line  # A killed writer left half a line. Start a new one.
        file.write(line)
        file.flush()
        os.fsync(file.fileno())


def read_ratings(folder: Path) -> dict[str, Rating]:
    """The latest rating of each rated picture."""
    latest = {entry.picture: entry.rating for entry in read_lines(Entry, folder / FILE)}
    return {picture: rating for picture, rating in latest.items() if rating}


def read_choices(folder: Path) -> list[tuple[str, str]]:
    """The chosen and the rejected sample of each pair, by its latest line."""
    latest = {frozenset((line.chosen, line.rejected)): line for line in read_lines(Choice, folder / CHOICES)}
    return [(line.chosen, line.rejected) for line in latest.values() if not line.withdrawn]
