"""A person's ratings of a run's pictures, in an append-only file."""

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


class Entry(BaseModel):
    version: Literal[1] = 1
    time: float
    picture: str = Field(pattern=PICTURE)
    rating: Rating | None
    """None withdraws the picture's rating."""


def rate(folder: Path, picture: str, rating: Rating | None) -> None:
    """Append a rating, and return only once it is on the disk."""
    line = Entry(time=time.time(), picture=picture, rating=rating).model_dump_json().encode() + b"\n"
    with blaming(f"cannot save the rating in {folder / FILE}", OSError), (folder / FILE).open("a+b") as file:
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
