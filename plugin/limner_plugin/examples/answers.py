"""The answers that `limner audit` uses if it is given none."""

from pathlib import Path

from limner import InputError, SketchTask, Task

SKETCHES = Path(__file__).parent / "sketches"


def bundled_answers(name: str, task: Task) -> Path:
    """The task's own, or the eyes for a task that paints sketches."""
    if folder := task.audit_folder():
        return folder
    if not isinstance(task, SketchTask):
        raise InputError(f"the bundled sketches do not suit the task {name}; name a folder of your own replies")
    return SKETCHES
