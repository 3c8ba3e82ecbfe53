"""A version for a term's code, which nobody has to remember to raise."""

import ast
import hashlib
import inspect
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from limner.core import Term

_LIMNER = Path(__file__).parents[1]
_MEASURING = tuple(_LIMNER / folder for folder in ("tasks", "terms", "models"))
"""The folders of Limner whose code decides a reading."""
_PARSING = threading.Lock()
"""In Python 3.11, two threads that parse at once can raise SystemError."""


def code_version(kind: type[Term]) -> str:
    """A digest of the files that define the term and of those that they import, comments and docstrings aside.

    It follows imports into Limner's tasks, terms and models, and into the folder of a user's own term. Fitted
    constants count too, if they lie beside a module in a .safetensors file of its name.
    """
    files: set[Path] = set()
    for base in kind.__mro__:
        file = _file_of(base) if issubclass(base, Term) and base is not Term else None
        if file:
            _collect(file, files)
    codes = sorted(_parsed(file, file.stat().st_mtime_ns)[0] for file in files)
    fitted = (file.with_suffix(".safetensors") for file in files)
    codes += sorted(_checksum(file, file.stat().st_mtime_ns) for file in fitted if file.is_file())
    return hashlib.sha256(repr([kind.__qualname__, codes]).encode()).hexdigest()[:16]


@lru_cache
def _checksum(file: Path, _modified: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _file_of(kind: type) -> Path | None:
    """A class that was defined in a notebook has none."""
    try:
        file = Path(inspect.getfile(kind))
    except (TypeError, OSError):
        return None
    return file if file.suffix == ".py" and file.is_file() else None


def _collect(file: Path, files: set[Path]) -> None:
    if file in files:
        return
    files.add(file)
    for level, name in _parsed(file, file.stat().st_mtime_ns)[1]:
        for imported in _files_named(file, level, name):
            _collect(imported, files)


def _files_named(importer: Path, level: int, name: str) -> Iterator[Path]:
    """The file that an import names, if it is one that counts."""
    parts = name.split(".")
    if level:
        stem = importer.parents[level - 1].joinpath(*parts)
    elif parts[0] == "limner":
        stem = _LIMNER.joinpath(*parts[1:])
        if not any(map(stem.is_relative_to, _MEASURING)):
            return
    elif parts[0] in sys.stdlib_module_names:
        return
    else:
        stem = _import_root(importer).joinpath(*parts)
    yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


def _import_root(file: Path) -> Path:
    """The folder that holds the file's top package, or the file itself if it is in none."""
    root = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
    # Beside an installed package lie only other people's.
    return file.parent if root.name in ("site-packages", "dist-packages") else root


@lru_cache(maxsize=256)
def _parsed(file: Path, _modified: int) -> tuple[str, list[tuple[int, str]]]:
    """A digest of the file's code, and what it imports, each as its number of leading dots and its name."""
    with _PARSING:
        tree = ast.parse(file.read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant(None)  # A docstring.
        elif isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = [node.module] if node.module else []
            imports += [(node.level, name) for name in module]
            imports += [(node.level, ".".join([*module, alias.name])) for alias in node.names if alias.name != "*"]
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), imports
