import subprocess
import sys

import pytest
from pydantic import ValidationError

import limner
from limner import Sample, Score
from support import ROOT

PUBLIC = """Attempt BaseMedium Config Episode InputError LimnerError OutageError Page Picture Pipeline Prompt Reading
Rejected Rows Sample Score Scorer SetupError SketchTask Task Term read_run"""

LIGHT = """
import sys, limner, psutil
from limner.config.naming import builtin_task, builtin_tasks
for name in builtin_tasks():
    builtin_task(name)
label = {"task": "keywords", "required_keywords": ["cup"]}
assert limner.Pipeline().score_sync([limner.Sample(completion="a cup", label=label)])[0].reward == 1
assert not psutil.Process().children()
print(*sys.modules)
"""

BUSY_AT_EXIT = """
import threading, torch
from limner.core.scorer import submit
begun = threading.Event()
async def work():
    for _ in range(300):
        torch.ones(200, 200) @ torch.ones(200, 200)
        begun.set()
submit(work())
begun.wait()
raise SystemExit(3)
"""


def test_the_public_names_are_these_and_each_is_documented():
    assert sorted(limner.__all__) == PUBLIC.split()
    manual = (ROOT / "docs/interface.md").read_text()
    assert [name for name in limner.__all__ if not hasattr(limner, name) or f"`{name}" not in manual] == []


def test_importing_every_task_and_scoring_text_loads_nothing_heavy():
    loaded = subprocess.run([sys.executable, "-c", LIGHT], capture_output=True, text=True, check=True).stdout.split()
    heavy = "torch transformers open_clip openai playwright pyppeteer rdkit sklearn ray trl openrlhf limner_plugin"
    assert set(loaded) & set(heavy.split()) == set()


def test_a_program_keeps_its_exit_status_if_it_ends_while_the_background_loop_is_in_torch():
    done = subprocess.run([sys.executable, "-c", BUSY_AT_EXIT], capture_output=True, text=True)
    assert done.returncode == 3, done.stderr


@pytest.mark.parametrize(
    "completion",
    [
        "a cup",
        {"role": "assistant", "content": "a cup"},
        [{"role": "user", "content": "say cup"}, {"role": "assistant", "content": "a cup"}],
        [{"role": "assistant", "content": [{"type": "image", "text": None}, {"type": "text", "text": "a cup"}]}],
    ],
)
def test_a_completion_may_be_text_messages_or_blocks(completion):
    assert Sample(completion=completion).completion == "a cup"


def test_a_label_may_be_json_text_and_loses_its_nulls():
    assert Sample(completion=None, label='{"task": "eye", "style": null}').label == {"task": "eye"}


@pytest.mark.parametrize("label", ["eye", "[1]", "[" * 100_000], ids=["word", "list", "deep"])
def test_a_label_that_is_no_object_is_refused(label):
    with pytest.raises(ValidationError, match="label"):
        Sample(completion="", label=label)


def test_samples_and_unscored_scores_survive_json():
    sample = Sample(completion="cut \ud83d", name="\udcff.js", image=b"\xff\x00", label='{"brief": ["\\ud83d"]}')
    assert Sample.model_validate_json(sample.model_dump_json()) == sample
    score = Score(status="unscored", reward=None, png=b"\x89")
    assert Score.model_validate_json(score.model_dump_json()) == score
