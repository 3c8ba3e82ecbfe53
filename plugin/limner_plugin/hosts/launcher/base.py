"""`Host`: what the loader and the launcher need to know about a trainer."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, ClassVar

from limner import InputError
from limner_plugin.curriculum import history
from limner_plugin.hosts.launcher.flags import Syntax
from limner_plugin.hosts.launcher.job import Checkpoint, HostOptions, Hyperparameters, Inputs, Job, Progress
from limner_plugin.hosts.launcher.packages import Problem
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record
from limner_plugin.hosts.trackers import Tracker

ADAM_BYTES = 16
"""For each parameter that is trained in full: its weight, its gradient and the optimiser's state."""
_EXPORTED_STEP = "limner_step.txt"
"""In the folder of a trained model, the step that it was exported after."""


class Host(ABC):
    """One trainer. Its module `launcher/host.py` must import quickly, and without the trainer being installed."""

    name: ClassVar[str]
    """Its folder, its section in a recipe, and the value of `--host`."""
    title: ClassVar[str]
    """Its name in messages."""

    # The dataset.

    data_suffix: ClassVar[str] = ".jsonl"
    data_usage: ClassVar[str] = "Give {name}: {flags}"
    """Tells a person how to give it the dataset. `flags` are the `settings` as a command line."""
    renders_prompts: ClassVar[bool] = False
    """Whether its rows hold prompts that the chat template has already been applied to."""
    separates_image_steps: ClassVar[bool] = False
    """Whether `prompts_per_step` orders its rows so that a step's prompts all have images, or all have none."""

    @abstractmethod
    def record(self, row: CheckedRow) -> Record:
        """A row as this host reads it."""

    @abstractmethod
    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        """The host's settings that read the dataset correctly."""

    # Before a launch.

    options_type: ClassVar[type[HostOptions]] = HostOptions
    needs_section: ClassVar[bool] = False
    """Whether only recipes that have a section for this host run on it."""
    needs_run_log: ClassVar[bool] = True
    """Whether `progress` reads the run log, which a user's own reward server would keep elsewhere."""
    uses_ray: ClassVar[bool] = True
    setting_flags: ClassVar[Mapping[str, str]] = {}
    """Its flags that stand for a recipe's setting, from which the dataset, the reward or other flags are sized."""

    def setting_from(self, flag: str, options: HostOptions, settings: Hyperparameters) -> int:
        """The value of the setting that one of `setting_flags` stands for."""
        return options.count(flag)

    @abstractmethod
    def missing(self, job: Job, images: bool) -> list[Problem]:
        """What the job needs that is not installed, or is at the wrong version. Nothing heavy is imported."""

    def gpu_bytes(self, job: Job, parameters: float, capacity: float) -> float:
        """The least memory that the job needs on each GPU of this capacity, before any activations. 0 if unknown."""
        return 0

    @abstractmethod
    def disk_per_parameter(self, job: Job) -> float:
        """The most bytes that the job's checkpoints and model take at one time, for each parameter of the policy."""

    @abstractmethod
    def updates(self, job: Job) -> int:
        """The optimiser updates in each step. See `even_updates`."""

    # The launch.

    syntax: ClassVar[Syntax] = Syntax()

    @abstractmethod
    def program(self) -> list[str]:
        """The arguments that make `python` run the trainer."""

    @abstractmethod
    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        """Limner's flags, with the recipe's own laid over them. They resume the job if it has a checkpoint.

        Raises InputError for a combination that cannot run.
        """

    def environment(self, job: Job) -> dict[str, str]:
        """What all of the host's processes need, besides the reward's address."""
        return job.environment

    def running(self, job: Job) -> AbstractContextManager[None]:
        """Around a launch: what the trainer does not fetch or delete for itself."""
        return nullcontext()

    def trackers(self, job: Job, flags: Mapping[str, Any]) -> Callable[[], list[Tracker]] | None:
        """What opens the W&B run or TensorBoard folder that these flags ask for, if the adapter cannot reach it.

        The launcher then sends pictures there from the run log.
        """
        return None

    # The result.

    @abstractmethod
    def checkpoint(self, job: Job) -> Checkpoint | None:
        """The job's newest checkpoint that was written completely."""

    def progress(self, job: Job, finished: int) -> Progress:
        """How far the job has come. `finished` is the steps that the trainer was given when it last ended cleanly."""
        return job.progress(finished, history.from_run_log(job.folder, job.batch) if job.rules and finished else [], [])

    @abstractmethod
    def export(self, job: Job) -> None:
        """After training, make `job.trained_model` a folder that transformers and vLLM can load."""


def even_updates(host: Host, settings: Hyperparameters, multiple: int) -> int:
    """The recipe's `updates`, or the nearest lower count that gives each update whole groups for every GPU.

    An update's samples must be a `multiple` of the data-parallel GPUs times their micro-batch.
    """
    batch = settings.prompts * settings.samples
    for count in range(min(settings.updates, settings.prompts), 0, -1):
        if settings.prompts % count == 0 and batch // count % multiple == 0:
            return count
    raise InputError(
        f"{host.title} needs a multiple of {multiple} samples (the data-parallel GPUs times their micro-batch), "
        f"and {settings.prompts} prompts x {settings.samples} samples = {batch} does not divide by {multiple}. "
        f"Change --set {host.name}.gpus=N, or use --set prompts={-(-settings.prompts // multiple) * multiple}"
    )


def export_once(checkpoint: Checkpoint | None, model: Path, write: Callable[[Path, Path], None]) -> None:
    """Make `model` from the checkpoint, unless that is done. `write` gets the checkpoint's folder and one to make."""
    if checkpoint is None or marked_number(model / _EXPORTED_STEP) == checkpoint.step:
        return
    draft = model.with_name(f"{model.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    write(checkpoint.path, draft)
    (draft / _EXPORTED_STEP).write_text(str(checkpoint.step))
    if model.is_symlink():  # Earlier releases linked it to a checkpoint.
        model.unlink()
    shutil.rmtree(model, ignore_errors=True)
    draft.rename(model)


def marked_number(marker: Path) -> int | None:
    """The number that ends a marker file's text. Hosts write such a file once a checkpoint is complete."""
    text = marker.read_text().strip() if marker.is_file() else ""
    digits = text[len(text.rstrip("0123456789")) :]
    return int(digits) if digits else None
