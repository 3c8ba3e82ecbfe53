"""Recipes and commands for the launcher's tests."""

import shlex
from pathlib import Path

import yaml
from typer import Typer
from typer.testing import CliRunner

from limner_plugin.cli.train import command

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
    return [words[next(i for i, word in enumerate(words) if word.startswith("--")) :] for words in commands]


def value(flags, name):
    assert flags.count(name) == 1
    return flags[flags.index(name) + 1]


def make_checkpoint(host, folder, step):
    """The files by which each host marks a whole checkpoint."""
    name, marker, text = {
        "openrlhf": (f"_actor/global_step{step}", "_actor/latest", f"global_step{step}"),
        "slime": (f"iter_{step - 1:07d}", "latest_checkpointed_iteration.txt", str(step - 1)),
        "trl": (f"checkpoint-{step}", f"checkpoint-{step}/trainer_state.json", f'{{"global_step": {step}}}'),
    }[host]
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / marker).write_text(text)
