"""Finding the classes that config names."""

import hashlib
import importlib
import importlib.util
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from limner.core import Task
from limner.core.errors import InputError, describe

T = TypeVar("T")

_TASKS = "limner.tasks"

user_modules: set[str] = set()
"""The modules and files outside this package that a config has named in this process."""


def task_name(written: object) -> str:
    """A task's name, whatever its letter case and the space around it."""
    return str(written).strip().lower()


def builtin_tasks() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(_TASKS).__path__)
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def builtin_task(name: str) -> type[Task]:
    if name not in builtin_tasks():
        known = ", ".join(builtin_tasks())
        raise InputError(f"unknown task {name!r}: use one of {known}, or name your own under `tasks:` with `use:`")
    module = importlib.import_module(f"{_TASKS}.{name}")
    (task,) = (
        member
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Task) and member.__module__ == module.__name__
    )
    return task


def load_named(reference: str) -> object:
    """What `package.module:name` or `path/to/file.py:name` names."""
    where, _, name = reference.rpartition(":" if ":" in reference else ".")
    if where.endswith(".py") or where.partition(".")[0] != "limner":
        user_modules.add(where)
    try:
        return getattr(_load_file(Path(where)) if where.endswith(".py") else importlib.import_module(where), name)
    except Exception as error:
        raise InputError(f"cannot load {reference!r}: {describe(error)}") from error


def load_class(reference: str, base: type[T]) -> type[T]:
    found = load_named(reference)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{reference!r} is not a subclass of limner.{base.__name__}")
    return found


def _load_file(path: Path) -> ModuleType:
    name = f"limner_user_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
