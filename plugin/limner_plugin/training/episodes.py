"""Refusing a job whose episodes could not be played to their end."""

from limner import InputError, Pipeline, SetupError
from limner.core.errors import describe
from limner.core.scorer import wait
from limner_plugin.client import Client
from limner_plugin.data import Prepared
from limner_plugin.generation import load_processor
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.launcher.job import Job


def check_tasks(job: Job, data: Prepared) -> None:
    with Pipeline(job.config) as pipeline:
        for name, label in data.labels.items():
            if not wait(pipeline.makes_pictures({**label, "task": name})):
                raise InputError(f"the task {name} makes no picture to look at, so it cannot be trained in episodes")


def check_policy(job: Job) -> None:
    """That it takes pictures, that they fit between two replies, and that its context holds an episode."""
    from transformers import AutoConfig

    assert job.config.episode
    try:
        needed = ChatTemplate(load_processor(job.model, job.options.processor_options)).feedback_tokens(
            job.config.episode
        )
    except InputError as error:
        raise InputError(f"{job.model}: {error}") from None
    if needed > job.settings.max_feedback_tokens:
        raise InputError(
            f"a picture of {job.config.episode.picture_size} pixels and its message are {needed} tokens for "
            f"{job.model}, and max_feedback_tokens is {job.settings.max_feedback_tokens}. "
            "Raise it, or lower reward.episode.picture_size"
        )
    try:
        context = getattr(AutoConfig.from_pretrained(job.model).get_text_config(), "max_position_embeddings", None)
    except Exception as error:
        raise SetupError(f"cannot load the config of {job.model}: {describe(error)}") from None
    job.require_context(context, f"the context of {job.model}")


def check_server(job: Job, url: str) -> None:
    """The adapters play by the server's settings, and the token limits come from the recipe's."""
    with Client(url) as server:
        wait(server.start())
    theirs, ours = server.overview.episode, job.config.episode
    assert ours
    if not theirs or (theirs.turns, theirs.picture_size) != (ours.turns, ours.picture_size):
        raise InputError(
            f"the reward server's config must have the recipe's episode: "
            f"{{turns: {ours.turns}, picture_size: {ours.picture_size}}}"
        )
