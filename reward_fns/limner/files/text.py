"""Reading text files as people save them."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from limner.core.errors import InputError, blaming

MAX_BYTES = 1 << 30
MAX_YAML_VALUES = 200_000
MAX_YAML_DEPTH = 64


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text with Unix line ends, from UTF-8 or UTF-16, with or without a byte-order mark."""
    with blaming(path, OSError):
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit:,} bytes")
        data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_lines(path: Path) -> Iterator[str]:
    """The lines of `read_text` with their ends, without holding the whole file."""
    with blaming(path, OSError), path.open("rb") as file:
        is_text = path.stat().st_size <= MAX_BYTES
        with suppress(UnicodeDecodeError), io.TextIOWrapper(file, json.detect_encoding(file.peek(4))) as lines:
            while is_text and "\0" not in (line := lines.readline()):
                if not line:
                    return
                yield line
    read_text(path)  # It raises the error that names the cause.


def read_jsonl(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each non-blank line's number and object, with top-level keys trimmed and in lower case."""
    for number, line in enumerate(text_lines(path), 1):
        if not (line := line.strip("\ufeff\x1a \t\n")):
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: not valid JSON ({error})") from None
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}: expected a JSON object, not {type(row).__name__}")
        yield number, {key.strip().lower(): value for key, value in row.items()}


class _PlainData(yaml.SafeLoader):
    """Refuses a repeated key. Also bytes and pairs, which could hide a `use` that pydantic would then read."""

    yaml_constructors = {
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if not str(tag).endswith((":binary", ":omap", ":pairs", ":set"))
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _check_size(data: object, path: Path) -> None:
    """Aliases let a short file stand for endless data."""
    left = MAX_YAML_VALUES
    pending = [(data, 0)]
    while pending:
        value, depth = pending.pop()
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        left -= len(items)
        if left < 0 or depth > MAX_YAML_DEPTH:
            raise InputError(f"{path}: past the limit of {MAX_YAML_VALUES:,} values or {MAX_YAML_DEPTH} levels")
        pending += [(item, depth + 1) for item in items]


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML file of at most 1 MiB that holds one mapping. An empty file is an empty mapping."""
    text = read_text(path, 1 << 20).replace("\xa0", " ")  # Web pages and word processors slip in no-break spaces.
    try:
        data = yaml.load(text, _PlainData)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{where}: {error.problem}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # The last three: a bad date or tag.
        raise InputError(f"{path}: not valid YAML ({error})") from None
    _check_size(data, path)
    if not isinstance(data, dict | None):
        raise InputError(f"{path}: expected `key: value` lines, not a {type(data).__name__}")
    return data or {}
