"""Rated pictures, from run logs, from love/okay/nope folders and from tables."""

import asyncio
import hashlib
import logging
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limner.core import Rejected, printable
from limner.core.errors import InputError
from limner.core.tools import Embedder, Renderer
from limner.files.atomic import write_atomically
from limner.files.images import SUFFIXES, list_files, read_image
from limner.files.tables import read_csv
from limner.files.text import read_text
from limner.media import medium_of_suffix, source_suffixes
from limner.runs.log import Record, is_run, stored_file
from limner.runs.ratings import RATINGS, read_ratings
from limner.runs.timeline import Timeline

logger = logging.getLogger("limner")

MAX_RATINGS = 10_000
PATH_COLUMNS = ("picture", "image", "path", "file", "filename")


@dataclass(frozen=True)
class Rated:
    path: Path
    rating: str
    category: str = ""
    run: Path | None = None
    record: Record | None = None


def read_rated(sources: Sequence[Path]) -> list[Rated]:
    """Each picture once. If it is rated twice, the later rating counts."""
    found: dict[Path, Rated] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such file or folder")
        for rated in (_from_run if is_run(source) else _from_folders if source.is_dir() else _from_table)(source):
            found[rated.path.resolve()] = rated
            if len(found) > MAX_RATINGS:
                raise InputError(f"{source}: more than the limit of {MAX_RATINGS:,} rated pictures")
    return list(found.values())


def _from_run(folder: Path) -> Iterator[Rated]:
    # A picture that is gone still has its embedding in the log. A link to some other file is left out.
    ratings = {
        picture: rating
        for picture, rating in read_ratings(folder).items()
        if stored_file(folder, picture) or not (folder / picture).exists()
    }
    if not ratings:
        raise InputError(f"{folder} has no ratings yet: rate some of its pictures in `limner view`")
    timeline = Timeline(folder)
    for (record, _, _), _ in timeline.follow():
        if record.picture in ratings:
            category, rating = timeline.category(record), ratings.pop(record.picture)
            yield Rated(folder / record.picture, rating, category.value if category else "", folder, record)
        if not ratings:
            return
    yield from (Rated(folder / picture, rating) for picture, rating in ratings.items())


def _from_folders(folder: Path) -> Iterator[Rated]:
    rated = []
    for child in sorted(folder.iterdir()):
        if (rating := _rating(child.name)) and child.is_dir():
            names = (name for name in list_files(child, None) if name.suffix.lower() in SUFFIXES + source_suffixes())
            rated += [Rated(child / name, rating, " ".join(name.parent.parts)) for name in names]
    if not rated:
        raise InputError(f"{folder}: expected a run log, or drawings in folders named love, okay and nope")
    return iter(rated)


def _from_table(path: Path) -> Iterator[Rated]:
    rated = []
    for number, row in read_csv(path, (*PATH_COLUMNS, "rating")):
        column = next((name for name in PATH_COLUMNS if name in row), None)
        if column is None or "rating" not in row:
            raise InputError(f"{path}: expected the columns picture and rating, not {', '.join(row)}")
        if not row["rating"]:
            logger.warning("%s, line %d: no rating, so it is left out", path, number)
            continue
        if (rating := _rating(row["rating"])) is None:
            raise InputError(f"{path}, line {number}: the rating {row['rating']!r} is not love, okay or nope")
        picture = path.parent / row[column].replace("\\", "/")
        if not picture.is_file():
            raise InputError(f"{path}, line {number}: no picture at {row[column]!r}, starting from the table's folder")
        rated.append(Rated(picture, rating, row.get("style", "")))
    if not rated:
        raise InputError(f"{path}: no rated pictures; expected the columns picture and rating")
    return iter(rated)


def _rating(word: str) -> str | None:
    word = word.strip().lower()
    return word if word in RATINGS else {"ok": "okay"}.get(word)


async def drawn(rated: Rated, renderer: Renderer, folder: Path) -> Rated | None:
    """A source file is replaced by its picture, which is saved in the folder. A file that gives none is left out."""
    medium = medium_of_suffix(rated.path.suffix.lower())
    try:
        if medium is None:
            if rated.record is None:
                await asyncio.to_thread(read_image, rated.path, 1)
            return rated
        picture = await renderer.render(medium, medium.extract(read_text(rated.path, 1 << 20)))
    except (Rejected, InputError) as fault:
        logger.warning("%s is left out: %s", rated.path, printable(str(fault).removeprefix(f"{rated.path}: ")))
        return None
    path = Path(tempfile.mkdtemp(dir=folder), f"{rated.path.stem}.png")
    path.write_bytes(picture.png)
    return replace(rated, path=path)


async def embedding_of(rated: Rated, embedder: Embedder, room: asyncio.Semaphore) -> NDArray[np.float32]:
    """From the log if it holds this embedder's, in which case no model loads."""
    if rated.record and rated.record.embedder == embedder.name and (stored := rated.record.vector()) is not None:
        return stored
    async with room:
        return await embedder.image(await asyncio.to_thread(read_image, rated.path))


def save_references(loved: Sequence[Rated], folder: Path) -> set[Path]:
    """Copy pictures into a folder for each category, where the judge's terms look for a matching reference."""
    saved = set()
    try:
        for rated in loved:
            content = rated.path.read_bytes()
            digest = hashlib.sha256(content).hexdigest()[:12]
            stem = digest if rated.record else f"{rated.path.stem}-{digest}"
            target = folder / re.sub(r"\W+", "-", rated.category)[:60] / f"{stem}{rated.path.suffix}"
            write_atomically(target, content)
            saved.add(target)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return saved
