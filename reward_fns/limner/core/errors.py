"""The exceptions that callers see. A bad completion is never one of them: it is a `rejected` score."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class LimnerError(Exception):
    """Something a person has to put right; the message says what."""


class InputError(LimnerError):
    """A config, label or file is not valid."""


class SetupError(LimnerError):
    """A browser, model or judge that the config needs cannot start."""


class OutageError(LimnerError):
    """Too many recent samples were unscored for training to go on."""


@contextmanager
def errors_as_exit() -> Iterator[None]:
    """For a program's entry point: our own errors end it with one line and status 1, and no traceback."""
    try:
        yield
    except LimnerError as error:
        raise SystemExit(f"error: {error}") from None


@contextmanager
def blaming(where: object, *kinds: type[Exception]) -> Iterator[None]:
    """Turn these exceptions into an InputError that names the file, row or flag at fault, and then the cause."""
    try:
        yield
    except kinds as error:
        cause = describe(error) if isinstance(error, ValidationError) else getattr(error, "strerror", None) or error
        raise InputError(f"{where}: {cause}") from None


def describe(error: BaseException) -> str:
    """One readable line, naming each bad field of a validation error."""
    if isinstance(error, ValidationError):
        problems = []
        for problem in error.errors():
            field = ".".join(str(part) for part in problem["loc"])
            cause = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
            problems.append(f"{field}: {cause}" if field else cause)
        return "; ".join(problems).replace("Value error, ", "")
    if isinstance(error, LimnerError):
        return str(error)
    return f"{type(error).__name__}: {error}".strip(": ")
