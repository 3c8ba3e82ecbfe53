"""`Host`: everything that the loader, the launcher and the server need to know about a trainer."""

import os
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from limner import InputError
from limner_plugin.hosts.flags import as_flags, read_flags
from limner_plugin.hosts.job import Checkpoint, HostOptions, Inputs, Job
from limner_plugin.hosts.packages import Problem
from limner_plugin.hosts.rows import CheckedRow, DatasetFacts, Record
from limner_plugin.hosts.samples import FULL_LENGTH_VARIABLE
from limner_plugin.hosts.trackers import Tracker
from limner_plugin.server.dialect import Dialect
from limner_plugin.server.monitored import ReportingScorer

EXPORTED_STEP = "limner_step.txt"
"""In the folder of a trained model, the step that it was exported after."""


class Host(ABC):
    """One trainer. Its module `host.py` must import quickly, and without the trainer being installed."""

    name: ClassVar[str]
    """Its folder, its section in a recipe, and the value of `--host`."""
    title: ClassVar[str]
    """Its name in messages."""

    # The dataset.

    data_suffix: ClassVar[str] = ".jsonl"
    renders_prompts: ClassVar[bool] = False
    """Whether its rows hold prompts that the chat template has already been applied to."""
    separates_image_steps: ClassVar[bool] = False
    """Whether the prompts of a step must all have images, or all have none."""

    @abstractmethod
    def record(self, row: CheckedRow) -> Record:
        """A row as this host reads it."""

    @abstractmethod
    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        """The host's settings that read the dataset correctly."""

    def data_usage(self, settings: Mapping[str, Any]) -> str:
        """Tells a person how to give the dataset to the host."""
        return f"Give {self.name}: {shlex.join(self.write_flags(settings))}"

    def processor_options(self, job: Job) -> dict[str, Any]:
        """Keywords with which the host loads the policy's processor. They can change a prompt's length."""
        return {}

    # The launch.

    options_type: ClassVar[type[HostOptions]] = HostOptions
    needs_section: ClassVar[bool] = False
    """Whether only recipes that have a section for this host run on it."""
    uses_ray: ClassVar[bool] = True
    applies_rules: ClassVar[bool] = False
    """Whether it applies a stage's rules after every step, and any of its checkpoints can serve as the trained model.

    Other hosts take all of a stage's steps, and the launcher then judges the stage from the run log.
    """
    reply_flag: ClassVar[str] = ""
    """The flag that limits each reply of an episode."""
    context_flags: ClassVar[tuple[str, ...]] = ()
    """The flags that limit a whole episode."""
    response_flags: ClassVar[tuple[str, ...]] = ()
    """The flags that limit an episode without its prompt."""

    @abstractmethod
    def program(self) -> list[str]:
        """The arguments that make `python` run the trainer."""

    @abstractmethod
    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        """The flags that the job's settings amount to. They resume the job if it has a checkpoint."""

    def all_flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        """Limner's flags, with the recipe's own laid over them. Raises InputError for a combination that cannot run."""
        own = job.options.args | (job.options.image_args if inputs.images else {})
        flags = self.flags(job, inputs) | inputs.settings | (self.full_length_flags(job) if job.full_length else {})
        if job.turns == 1:
            return flags | own
        flags |= self.episode_flags(job, inputs) | own
        self._require_room(job, flags)
        return flags

    def full_length_flags(self, job: Job) -> dict[str, Any]:
        """What makes every reply run to the token limit."""
        return {}

    def episode_flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        """What changes in those flags if the job's samples are episodes."""
        raise InputError(f"{self.title} cannot train on episodes")

    def _require_room(self, job: Job, flags: Mapping[str, Any]) -> None:
        """The recipe's own flags may have changed the limits."""
        given = HostOptions(args=dict(flags))
        reply = given.count(self.reply_flag, job.settings.max_response_tokens)
        job = replace(job, settings=job.settings.model_copy(update={"max_response_tokens": reply}))
        for flag in self.context_flags:
            job.require_context(given.count(flag, job.context_tokens), flag)
        for flag in self.response_flags:
            prompt = job.settings.max_prompt_tokens
            job.require_context(prompt + given.count(flag, job.response_tokens), f"the prompt plus {flag}")

    def write_flags(self, flags: Mapping[str, Any]) -> list[str]:
        return as_flags(flags)

    def read_flags(self, words: Sequence[str]) -> dict[str, Any]:
        """The inverse of `write_flags`, for the words after `--` on the command line."""
        return read_flags(words)

    def environment(self, job: Job) -> dict[str, str]:
        """What all of the host's processes need, besides the reward's address."""
        own = {name: str(value) for name, value in job.options.env.items()}
        return own | ({FULL_LENGTH_VARIABLE: "1"} if job.full_length else {})

    def variable(self, job: Job, name: str) -> str | None:
        """An environment variable as the host's processes will see it."""
        return self.environment(job).get(name) or os.environ.get(name)

    def before_launch(self, job: Job) -> None:  # noqa: B027
        """Fetch anything that the host cannot fetch for itself."""

    def prune_checkpoints(self, job: Job, launching: bool) -> None:  # noqa: B027
        """Before and after a launch, delete the checkpoints that the host itself has lost track of."""

    def learning_rate(self, job: Job) -> float:
        return job.settings.learning_rate or 1e-6

    @abstractmethod
    def batch_multiple(self, job: Job) -> int:
        """The samples of one update must be a multiple of this: the data-parallel GPUs times their micro-batch."""

    def updates(self, job: Job) -> int:
        """The recipe's `updates`, or the nearest lower count that gives each update whole groups for every GPU."""
        multiple, settings = self.batch_multiple(job), job.settings
        for count in range(min(settings.updates, settings.prompts), 0, -1):
            if settings.prompts % count == 0 and job.batch // count % multiple == 0:
                return count
        raise InputError(
            f"{self.title} needs a multiple of {multiple} samples (the data-parallel GPUs times their micro-batch), "
            f"and {settings.prompts} prompts x {settings.samples} samples = {job.batch} does not divide by {multiple}. "
            f"Change --set {self.name}.gpus=N, or use --set prompts={-(-settings.prompts // multiple) * multiple}"
        )

    # Checkpoints.

    @abstractmethod
    def latest_checkpoint(self, folder: Path) -> Checkpoint | None:
        """The newest checkpoint in the folder that was written completely."""

    def checkpoint(self, job: Job) -> Checkpoint | None:
        """The checkpoint that the job would resume from."""
        return self.latest_checkpoint(job.checkpoints)

    def export(self, job: Job) -> None:  # noqa: B027
        """After training, make `job.trained_model` a folder that transformers and vLLM can load."""

    # Checks before a launch.

    @abstractmethod
    def missing(self, job: Job) -> list[Problem]:
        """What the job needs that is not installed, or is at the wrong version. Nothing heavy is imported."""

    def missing_for_images(self, job: Job) -> list[Problem]:
        """The same, for what only training on images needs."""
        return []

    @abstractmethod
    def disk_per_parameter(self, job: Job) -> float:
        """The most bytes that the job's checkpoints and model take at one time, for each parameter of the policy."""

    # Logs and the reward server.

    def trackers(self, job: Job, flags: Mapping[str, Any]) -> Callable[[], list[Tracker]] | None:
        """What opens the W&B run or TensorBoard folder that these flags ask for, if the adapter cannot reach it.

        The launcher then sends pictures there from the run log.
        """
        return None

    def dialect(self, scorer: ReportingScorer) -> Dialect | None:
        """What answers this host's own HTTP requests, if it sends any."""
        return None


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """A path at which to make a folder, which becomes `folder` if the block ends without an error."""
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    yield draft
    if folder.is_symlink():  # Earlier releases linked it to a checkpoint.
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def marked_number(marker: Path) -> int | None:
    """The number that ends a marker file's text. Hosts write such a file once a checkpoint is complete."""
    text = marker.read_text().strip() if marker.is_file() else ""
    digits = text[len(text.rstrip("0123456789")) :]
    return int(digits) if digits else None
