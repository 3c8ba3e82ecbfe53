"""The run log: every scored sample, in a folder that many processes can write at once.

Each writer appends lines to a file of its own under `samples/`, so writers need no lock and a kill can tear only a
file's last line. Pictures and settings are stored under their hash, and are whole before a line refers to them.
"""

import base64
import hashlib
import heapq
import json
import logging
import mmap
import os
import threading
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError, field_validator

from limner.core import Sample, Score
from limner.core.errors import InputError, blaming, describe
from limner.files.atomic import write_atomically
from limner.runs.settings import RewardSettings

logger = logging.getLogger("limner")

PICTURE = r"^pictures/[0-9a-f]{2}/[0-9a-f]{32}\.png$"
_PICTURES = "pictures/{0:.2}/{0}.png"
_IMAGE = r"^images/[0-9a-f]{32}$"
_NOT_LOGGED: Any = {
    "sample": {"image": True, "picture": True, "prompt_images": True, "earlier": {"__all__": {"score": {"png"}}}},
    "score": {"png", "receipt", "before_variety"},
    "after_variety": True,
}

M = TypeVar("M", bound=BaseModel)


class Record(BaseModel):
    """One line of the log."""

    version: Literal[1] = 1
    id: str
    time: float
    """Seconds since 1970, when the sample was scored."""
    task: str
    sample: Sample
    score: Score
    picture: str | None = Field(default=None, pattern=PICTURE)
    """The PNG's path inside the run folder."""
    earlier_pictures: list[Annotated[str, Field(pattern=PICTURE)] | None] = []
    """The same for each turn in `sample.earlier`."""
    prompt_images: list[Annotated[str, Field(pattern=_IMAGE)]] = []
    """Copies of the images that the policy was shown with the prompt."""
    after_variety: float | None = None
    """What the trainer was given, if the group stage ran. Only `read_run` fills it in."""
    settings: str | None = Field(default=None, pattern=r"^settings/[0-9a-f]{32}\.json$")
    """The path of the reward's settings inside the run folder."""
    embedder: str | None = None
    embedding: str | None = Field(default=None, repr=False)
    """Little-endian float16 values in base64."""

    @field_validator("sample", mode="before")
    @classmethod
    def _known_fields(cls, value: object) -> object:
        """Fields may be added within a version, so a reader ignores those that it does not know."""
        known = Sample.model_fields
        return {key: item for key, item in value.items() if key in known} if isinstance(value, dict) else value

    def vector(self) -> NDArray[np.float32] | None:
        """The picture's embedding, if one was stored and is whole."""
        try:
            return decoded_vector(self.embedding) if self.embedding else None
        except ValueError:
            return None


class Varied(BaseModel):
    """One line of a file under `variety/`. A group is whole only after its samples have been logged."""

    version: Literal[1] = 1
    id: str
    before: float
    after: float


def encoded_vector(vector: NDArray[np.float32]) -> str:
    return base64.b64encode(vector.astype("<f2").tobytes()).decode()


def decoded_vector(text: str) -> NDArray[np.float32]:
    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float32)


class RunWriter:
    """Safe across threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._id = uuid.uuid4().hex[:12]
        self._lock = threading.Lock()
        self._settings: dict[str, tuple[RewardSettings, str]] = {}
        """For each task, the settings that were last stored, and their path."""
        with blaming(f"cannot write a run log in {folder}", OSError):
            (self._folder / "samples").mkdir(parents=True, exist_ok=True)

    def write(
        self,
        task: str,
        sample: Sample,
        score: Score,
        png: bytes | Path | None = None,
        embedding: NDArray[np.float32] | None = None,
        embedder: str | None = None,
        settings: RewardSettings | None = None,
        *,
        images: Sequence[Path | bytes] = (),
        id: str | None = None,
    ) -> Record:
        """`png` is the picture, or its file in another run. `images` are the prompt's."""
        picture = self._store_picture(png)
        earlier = [self._store_picture(turn.score.png) for turn in sample.earlier]
        prompt_images = [self._store_image(image) for image in images]
        settings_path = self._store_settings(settings)
        # The time is taken under the lock, so that each file is in order and readers can merge files as they go.
        with self._lock:
            record = Record(
                id=id or uuid.uuid4().hex[:20],
                time=time.time(),
                task=task,
                sample=sample,
                score=score,
                earlier_pictures=earlier,
                picture=picture,
                prompt_images=prompt_images,
                settings=settings_path,
                embedder=embedder,
                embedding=None if embedding is None else encoded_vector(embedding),
            )
            self._append("samples", record.model_dump(exclude=_NOT_LOGGED))
        return record

    def write_variety(self, group: Sequence[Score]) -> None:
        (self._folder / "variety").mkdir(exist_ok=True)
        with self._lock:
            for score in group:
                if score.receipt and score.before_variety is not None:
                    line = Varied(id=score.receipt.id, before=score.before_variety, after=score.reward)
                    self._append("variety", line.model_dump())

    def _append(self, folder: str, fields: dict[str, Any]) -> None:
        # Pydantic's own encoder refuses a lone surrogate, which a sketch can put in its error message.
        line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=str)
        try:
            with (self._folder / folder / f"{self._id}-{os.getpid()}.jsonl").open("ab") as file:
                file.write(line.encode(errors="replace") + b"\n")
        except OSError:
            self._id = uuid.uuid4().hex[:12]  # Never append to a line that a full disk may have torn.
            raise

    def _store_picture(self, png: bytes | Path | None) -> str | None:
        if isinstance(png, Path):
            return self._adopt(png)
        return self._store(_PICTURES, png) if png else None

    def _store_image(self, image: Path | bytes) -> str:
        return self._store("images/{0}", image.read_bytes() if isinstance(image, Path) else image)

    def _store_settings(self, settings: RewardSettings | None) -> str | None:
        if settings is None:
            return None
        known, path = self._settings.get(settings.task, (None, ""))
        if known is not settings:
            path = self._store("settings/{0}.json", settings.model_dump_json(indent=1).encode())
            self._settings[settings.task] = settings, path
        return path

    def _adopt(self, source: Path) -> str | None:
        """Link where the file system allows it, so that a rescored run takes no room for its pictures."""
        name = _PICTURES.format(source.stem)
        try:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).hardlink_to(source)
        except FileExistsError:
            pass
        except OSError:
            return self._store(_PICTURES, source.read_bytes()) if source.exists() else None
        return name

    def _store(self, pattern: str, content: bytes) -> str:
        name = pattern.format(_digest(content))
        path = self._folder / name
        if not path.exists():
            write_atomically(path, content)
        return name


class Stored(NamedTuple):
    """A record, and where to read it again."""

    record: Record
    file: Path
    offset: int


class RunReader:
    """Follows a run: each call of `new` gives what was written since the last."""

    def __init__(self, folder: Path) -> None:
        if not is_run(folder):
            cause = "it has no samples folder" if folder.exists() else "no such folder"
            raise InputError(f"{folder} is not a run log: {cause}")
        self.folder = folder
        self._offsets: dict[Path, int] = {}

    def new(self) -> Iterator[Stored]:
        """Whole records, oldest first. One file is open at a time, however many writers there were."""
        files = [file for file, size in self._sizes().items() if size > self._offsets.get(file, 0)]
        for stored, end in heapq.merge(*map(self._read, files), key=lambda entry: entry[0].record.time):
            self._offsets[stored.file] = end
            yield stored

    def size(self) -> int:
        return sum(self._sizes().values())

    def skip_to_last(self, share: float) -> None:
        """Pass over all but about this share of each file."""
        for path, size in self._sizes().items():
            with path.open("rb") as file:
                file.seek(int(size * (1 - share)))
                self._offsets[path] = file.tell() + len(file.readline())

    def progress(self) -> float:
        """The share of the log's bytes that has been read."""
        return min(1.0, sum(self._offsets.copy().values()) / max(1, self.size()))

    def _sizes(self) -> dict[Path, int]:
        return {file: file.stat().st_size for file in sorted((self.folder / "samples").glob("*.jsonl"))}

    def _read(self, path: Path) -> Iterator[tuple[Stored, int]]:
        offset = self._offsets.get(path, 0)
        while True:
            with path.open("rb") as file:
                file.seek(offset)
                lines = file.readlines(1 << 16)
            for line in lines:
                if not line.endswith(b"\n"):
                    return
                start, offset = offset, offset + len(line)
                if record := parse_line(Record, line, path, start):
                    yield Stored(record, path, start), offset
                else:
                    self._offsets[path] = offset
            if not lines:
                return


def is_run(folder: Path) -> bool:
    return (folder / "samples").is_dir()


def stored_file(folder: Path, name: str | Path | None) -> Path | None:
    """The picture or image that a run names, or None if it is gone or is not the run's own.

    A run may be someone else's, and could link to any file of yours. So a file outside the folder counts only if its
    name is the hash of its content, as in a model hub's cache.
    """
    if not (name and (path := folder / name).is_file()):
        return None
    is_inside = path.resolve().is_relative_to(folder.resolve())
    return path if is_inside or _digest(path.read_bytes()) == path.stem else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def run_names(folders: Iterable[Path]) -> dict[Path, str]:
    """Each distinct folder's name, with as many of its parents as it takes to tell them all apart."""
    unique = {folder.resolve(): folder for folder in folders}
    depth = 1
    while len({path.parts[-depth:] for path in unique}) < len(unique):
        depth += 1
    return {folder: Path(*path.parts[-depth:]).as_posix() for path, folder in unique.items()}


def parse_line(model: type[M], line: bytes, path: Path, offset: int) -> M | None:
    """A damaged line gives None and a warning. One from a later format raises InputError."""
    if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
        return None
    try:
        return model.model_validate_json(line)
    except ValidationError as error:
        for problem in error.errors():
            if (
                problem["loc"] == ("version",)
                and isinstance(found := problem["input"], int)
                and found > model.model_fields["version"].default
            ):
                raise InputError(f"{path}: format version {found} is from a later Limner; upgrade it") from None
        logger.warning("%s, byte %d: skipping a damaged line (%.200s)", path, offset, describe(error))
        return None


def read_lines(model: type[M], path: Path) -> Iterator[M]:
    """Every whole line of a small file, or nothing if there is no such file."""
    offset = 0
    for line in path.read_bytes().splitlines(keepends=True) if path.exists() else ():
        parsed = parse_line(model, line, path, offset)
        if parsed:
            yield parsed
        offset += len(line)


def read_at(path: Path, offset: int) -> Record:
    """The record at the place that `RunReader` gave for it."""
    with path.open("rb") as file:
        file.seek(offset)
        record = parse_line(Record, file.readline(), path, offset)
    if record is None:
        raise InputError(f"{path} has changed since it was read")
    return record


def read_settings(folder: Path, name: str | None) -> RewardSettings | None:
    """The settings that a record names, if they were stored and are still there."""
    if name is None or not (folder / name).is_file():
        return None
    return parse_line(RewardSettings, (folder / name).read_bytes(), folder / name, 0)


def latest_settings(folder: Path) -> RewardSettings | None:
    """The settings of the sample that was scored last, if the folder is a run log and names any."""
    last = [record for file in (folder / "samples").glob("*.jsonl") if (record := last_record(file))]
    return read_settings(folder, max(last, key=lambda record: record.time).settings) if last else None


def last_record(path: Path) -> Record | None:
    """The last whole record, read from the file's end."""
    if not path.stat().st_size:
        return None
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = content.rfind(b"\n")
        while end > 0:
            start = content.rfind(b"\n", 0, end) + 1
            if record := parse_line(Record, content[start:end], path, start):
                return record
            end = start - 1
    return None


def read_run(folder: str | Path) -> list[Record]:
    """Every whole record of a run, oldest first."""
    records = [stored.record for stored in RunReader(Path(folder)).new()]
    paid = {line.id: line.after for file in Path(folder).glob("variety/*.jsonl") for line in read_lines(Varied, file)}
    for record in records:
        record.after_variety = paid.get(record.id)
    return records
