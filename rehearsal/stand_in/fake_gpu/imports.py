"""Changing a module as soon as it is imported, in whichever process that happens."""

from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

Change = Callable[[Any], None]

_changes: dict[str, Change] = {}


def on_import(name: str) -> Callable[[Change], Change]:
    return partial(_changes.setdefault, name)


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace a function or method with the decorated one, whose first argument is the original."""
    original = getattr(owner, name)

    def replace(wrapper: Callable[..., Any]) -> None:
        setattr(owner, name, lambda *arguments, **keywords: wrapper(original, *arguments, **keywords))

    return replace


def do_nothing(owner: Any, *names: str) -> None:
    for name in names:
        setattr(owner, name, lambda *_, **__: None)


class Watcher:
    """For `sys.meta_path`."""

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _changes else None
        if spec and spec.origin:
            spec.loader = _ChangingLoader(name, spec.origin)
        return spec


class _ChangingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _changes[self.name](module)
