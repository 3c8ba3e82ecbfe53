"""Recipes and commands for the launcher's tests."""

import os
import shlex
import sys
from pathlib import Path

import yaml
from typer import Typer
from typer.testing import CliRunner

from limner_plugin.cli.train import command
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan

TASKS = Path(__file__).with_name("training_tasks.py")
ANYTHING = {"task": "anything", "tasks": {"anything": {"use": f"{TASKS}:Anything"}}}


def write_recipe(folder, **fields):
    (folder / "rows.csv").write_text("prompt\nOne\nTwo\nThree\n")
    path = folder / "mine.yaml"
    path.write_text(yaml.safe_dump({"tasks": ["./rows.csv"], "reward": ANYTHING} | fields))
    return path


def train(*arguments):
    """`limner train` in this process, where the heavy libraries are loaded already. Errors are raised."""
    app = Typer()
    app.command()(command)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def dry_run(*arguments):
    """The flags of each printed command."""
    commands = [shlex.split(line) for line in train("--dry-run", *arguments).stdout.splitlines()]
    after_python = [words[words.index(sys.executable) + 1 :] for words in commands]
    return [words[2 if words[0] == "-m" else 1 :] for words in after_python]


def prepared_job(recipe, host, run):
    """The plan, its first job and the host's flags, with the data written as `limner train` writes it."""
    plan = make_plan(str(recipe), host, [], run, None, None)
    job = plan.jobs[0]
    return plan, job, plan.host.syntax.write(plan.host.flags(job, prepare_data(plan)[job.name].inputs))


def value(flags, name):
    assert flags.count(name) == 1
    return flags[flags.index(name) + 1]


def pretend_gpus(monkeypatch, folder, used):
    """Puts an `nvidia-smi` on the path. It shows a GPU of 80,000 MiB for each number, with that much in use."""
    memory = "\n".join(f"{index}, GPU-{index}, {taken}, 80000" for index, taken in enumerate(used))
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{memory}'\n")
    (folder / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def make_checkpoint(host, folder, step):
    """The files by which each host marks a whole checkpoint."""
    name, marker, text = {
        "openrlhf": (f"_actor/global_step{step}", "_actor/latest", f"global_step{step}"),
        "slime": (f"iter_{step - 1:07d}", "latest_checkpointed_iteration.txt", str(step - 1)),
        "trl": (f"checkpoint-{step}", f"checkpoint-{step}/trainer_state.json", f'{{"global_step": {step}}}'),
        "verl": (f"global_step_{step}/actor", "latest_checkpointed_iteration.txt", str(step)),
    }[host]
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / marker).write_text(text)
