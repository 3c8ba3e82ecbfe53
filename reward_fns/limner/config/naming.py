"""Finding the classes that a config names."""

import hashlib
import importlib
import importlib.util
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from limner.core import Task, Term
from limner.core.errors import InputError, describe

T = TypeVar("T")

TASKS = "limner.tasks"
_SHARED_TERMS = "limner.terms"


def task_name(written: object) -> str:
    """A task's name, whatever its letter case and the space around it."""
    return str(written).strip().lower()


def default_task() -> str:
    return str(importlib.import_module(TASKS).DEFAULT_TASK)


def builtin_tasks() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(TASKS).__path__)
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def builtin_task(name: str) -> type[Task]:
    if name not in builtin_tasks():
        known = ", ".join(builtin_tasks())
        raise InputError(f"unknown task {name!r}: use one of {known}, or name your own under `tasks:` with `use:`")
    (task,) = _defined_in(importlib.import_module(f"{TASKS}.{name}"), Task)
    return task


def task_class(name: str, use: object = None) -> type[Task]:
    """The class that a task's `use` names, or else the built-in task of its name."""
    return builtin_task(name) if use is None else load_class(str(use), Task)


def short_name(class_name: str) -> str:
    """What a config calls a built-in term: `LashFan` is `lash_fan`."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


def term_class(reference: str, task: type[Task]) -> type[Term]:
    """The class that a term's `use` names. A short name is looked for beside the task first, then among Limner's."""
    if not reference.isidentifier():
        return load_class(reference, Term)
    own_package = sys.modules[task.__module__].__package__
    own = [f"{own_package}.terms"] if own_package else []
    known = set()
    for package in [*own, _SHARED_TERMS, *(f"{TASKS}.{name}" for name in builtin_tasks())]:
        for term in _terms_in(package):
            if short_name(term.__name__) == reference.lower():
                return term
            known.add(short_name(term.__name__))
    raise InputError(f"unknown term {reference!r}: use one of {', '.join(sorted(known))}, or your own as file.py:Class")


def is_own_code(reference: str) -> bool:
    """Whether loading a `use` would import anything but Limner. A bare word is a built-in term's short name."""
    where, _ = _split(reference)
    return bool(where) and (_is_path(where) or where.partition(".")[0] != "limner")


def load_named(reference: str) -> object:
    """What `package.module:name`, `path/to/file.py:name` or `path/to/package:name` names."""
    where, name = _split(reference)
    try:
        module = _load_path(Path(where).expanduser().resolve()) if _is_path(where) else importlib.import_module(where)
        return getattr(module, name)
    except Exception as error:
        raise InputError(f"cannot load {reference!r}: {describe(error)}") from error


def load_class(reference: str, base: type[T]) -> type[T]:
    found = load_named(reference)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{reference!r} is not a subclass of limner.{base.__name__}")
    return found


def _split(reference: str) -> tuple[str, str]:
    where, _, name = reference.rpartition(":" if ":" in reference else ".")
    return where, name


def _is_path(where: str) -> bool:
    return where.endswith(".py") or Path(where).name != where


def _defined_in(module: ModuleType, base: type[T]) -> list[type[T]]:
    """The public subclasses of `base` that come from this module, or from inside this package."""
    classes = (member for member in vars(module).values() if isinstance(member, type) and issubclass(member, base))
    own = (kind for kind in classes if f"{kind.__module__}.".startswith(f"{module.__name__}."))
    return [kind for kind in own if not kind.__name__.startswith("_")]


def _terms_in(name: str) -> Iterator[type[Term]]:
    """The terms that can measure, in a module or anywhere in a package."""
    if importlib.util.find_spec(name) is None:
        return
    module = importlib.import_module(name)
    yield from (term for term in _defined_in(module, Term) if term.measure is not Term.measure)
    for child in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if child.name == "terms" or name.endswith(".terms"):
            yield from _terms_in(f"{name}.{child.name}")


def _load_path(path: Path) -> ModuleType:
    """A file that imports its neighbours with `from . import` is loaded as a part of their package."""
    if path.name == "__init__.py":
        path = path.parent
    if (path.parent / "__init__.py").is_file() and path.is_file() and re.search(rb"(?m)^from \.", path.read_bytes()):
        return importlib.import_module(f"{_load_path(path.parent).__name__}.{path.stem}")
    name = f"limner_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path if path.suffix == ".py" else path / "__init__.py")
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
