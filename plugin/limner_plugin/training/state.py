"""What a run folder remembers between launches."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from limner.config.layers import without_secrets
from limner.core.errors import InputError, blaming
from limner.files.atomic import write_atomically
from limner.files.text import read_text

FILE = "train.json"
LOCK = ".lock"


class State(BaseModel):
    version: Literal[1, 2, 3] = 3
    host: str
    model: str
    recipe: dict[str, Any] | None = None
    """With every default and setting, and no secret. A resume uses it instead of the recipe's file."""
    settings: list[tuple[str, Any]] = []
    """Before version 3, which stores the recipe: what the command line laid over its file."""
    finished: dict[str, int] = {}
    """By stage, or under "" without stages: the steps after which the host last ended cleanly."""
    updates: dict[str, int] = {}
    """By stage: the optimiser updates in each step, which cannot change on resume."""
    passed: list[str] = []
    """The stages that have advanced, in order."""

    @classmethod
    def load(cls, run: Path) -> Self | None:
        if not (run / FILE).is_file():
            return None
        with blaming(run / FILE, ValidationError):
            return cls.model_validate_json(read_text(run / FILE))

    def save(self, run: Path) -> None:
        stored = self.model_copy(update={"version": 3, "settings": [], "recipe": without_secrets(self.recipe or {})})
        write_atomically(run / FILE, stored.model_dump_json(indent=2) + "\n", mode=0o600)


@contextmanager
def locked(run: Path) -> Iterator[int]:
    """Keep a second launch out of the folder. The lock lasts while any process holds the descriptor."""
    with blaming(f"cannot write in {run}", OSError):
        run.mkdir(parents=True, exist_ok=True)
        file = (run / LOCK).open("a")
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{run} is in use by another `limner train`") from None
        except OSError:
            pass  # Some network file systems have no locks.
        yield file.fileno()
