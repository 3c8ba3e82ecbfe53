"""OpenAdapt's task files, read as data. Nothing in them is ever run, opened or downloaded."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, ValidationError, field_validator, model_validator

from limner.core import Options
from limner.core.errors import InputError, describe
from limner.files.text import read_yaml


class _Entry(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _given(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Check(_Entry):
    check: Literal["screenshot", "command", "file", "python"]
    name: str = ""
    description: str = ""
    run: Any = None
    expect: Any = None
    match: Literal["exact", "contains", "regex", "fuzzy"] = "exact"
    path: Any = None
    exists: bool = True
    contains: Any = None
    code: Any = None

    @field_validator("check", "match", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _described(self) -> Self:
        if self.check == "screenshot" and not self.description.strip():
            raise ValueError("a screenshot check needs a description")
        return self


class TaskFile(_Entry):
    id: str
    name: str
    domain: str = "desktop"
    max_steps: int = 15
    setup: tuple[Any, ...] = ()
    evaluate: tuple[Check, ...] = ()
    combine: Literal["and", "or"] = "and"
    milestones: tuple[Check, ...] = ()
    context: str = ""
    """Our addition: what the judge should know about this task's screens."""

    @model_validator(mode="after")
    def _measurable(self) -> Self:
        if not any(milestone.check == "screenshot" for milestone in self.milestones):
            raise ValueError("milestones: none has `check: screenshot`, so there is nothing to score")
        return self


def read_task_files(folder: Path, ids: tuple[str, ...] = ()) -> dict[str, TaskFile]:
    """The tasks in a folder's YAML files by id, in file name order. `ids` keeps only those."""
    paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".yaml", ".yml")]
    if not paths:
        raise InputError(f"{folder}: expected a folder of .yaml task files")
    tasks: dict[str, TaskFile] = {}
    homes: dict[str, Path] = {}
    for path in paths:
        data = {"id": path.stem, "name": path.stem} | {k: v for k, v in read_yaml(path).items() if v is not None}
        if ids and str(data["id"]) not in ids:
            continue
        try:
            task = TaskFile.model_validate(data)
        except ValidationError as error:
            raise InputError(f"{path}: {describe(error)}") from None
        if task.id in tasks:
            raise InputError(f"{path}: id: {task.id} is also the id of {homes[task.id].name}")
        tasks[task.id], homes[task.id] = task, path
    if missing := [name for name in ids if name not in tasks]:
        raise InputError(f"{folder}: no task has the id {missing[0]}")
    return tasks
