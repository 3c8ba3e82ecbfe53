"""Reading a folder of examples: SVG files, sketches or pictures, each with a caption."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from limner.core import Medium, Rejected
from limner.core.errors import InputError
from limner.files import images
from limner.files.captions import captions_of
from limner.files.text import read_text
from limner.media import medium_of_suffix, source_suffixes
from limner.tasks._pictures import leave_out

from ..claims import claims_of
from ..split import held_out

MAX_EXAMPLES = 5000
MIN_EXAMPLES = 3


@dataclass(frozen=True)
class Example:
    path: Path
    caption: str
    medium: Medium | None = None
    """None for a picture."""
    source: str = ""

    @property
    def is_svg(self) -> bool:
        return self.medium is not None and self.medium.name == "svg"


def read_examples(folder: Path) -> tuple[Example, ...]:
    """Raises InputError. A file that cannot be used gets a warning with the cause, and is left out."""
    folder = folder.expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of examples")
    files = [folder / name for name in images.list_files(folder, None)]
    return _read(folder, tuple((file, file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=4)
def _read(folder: Path, files: tuple[tuple[Path, int], ...]) -> tuple[Example, ...]:
    suffixes = (*source_suffixes(), *images.SUFFIXES)
    drawings = [file for file, _ in files if file.suffix.lower() in suffixes]
    if len({file.with_suffix("") for file in drawings}) > MAX_EXAMPLES:
        raise InputError(f"{folder}: more than the limit of {MAX_EXAMPLES:,} examples")
    captions, unused = captions_of(folder, drawings, [file for file, _ in files if file.suffix.lower() not in suffixes])
    for file in unused:
        leave_out(f"{file}: expected {', '.join(source_suffixes())} or a picture")
    found = []
    for file, caption in zip(drawings, captions, strict=True):
        try:
            found.append(_example(file, caption))
        except InputError as error:
            leave_out(str(error))
        except (Rejected, ValueError) as error:
            leave_out(f"{file}: {error}")
    with_source = {example.path.with_suffix("") for example in found if example.medium}
    found = [example for example in found if example.medium or example.path.with_suffix("") not in with_source]
    if len(found) < MIN_EXAMPLES:
        raise InputError(f"{folder}: {len(found)} usable examples, and a style needs {MIN_EXAMPLES} or more")
    return tuple(found)


def training_examples(folder: Path) -> list[Example]:
    """Neither the reward nor the warm start sees the others."""
    examples = read_examples(folder)
    held = held_out(example.caption for example in examples)
    return [example for example in examples if example.caption not in held]


def _example(file: Path, caption: str) -> Example:
    if not re.search(r"[^\W\d]", caption):
        raise ValueError("its name gives no caption, so list it in a metadata.csv with file_name and caption")
    claims_of({"caption": caption})
    medium = medium_of_suffix(file.suffix.lower())
    if medium is None:
        images.read_image(file, 1)
        return Example(file, caption)
    source = medium.clean_source(medium.extract(read_text(file, 1 << 20))).strip()
    return Example(file, caption, medium, source)
