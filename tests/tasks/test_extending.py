"""A task or a medium from outside the package needs no fork."""

import re
import shutil

from artists import drawing
from limner import Config, Sample
from limner_plugin.data import prepare
from support import ROOT
from support.judge import borrowing

TERM = """
from limner import Reading, Term

class Short(Term):
    async def measure(self, attempt):
        return Reading(attempt.image.getpixel((20, 20)) == (0, 128, 128), attempt.source)
"""


def test_a_renamed_copy_of_draw_works_and_runs_its_own_terms(pipeline, tmp_path):
    copy = shutil.copytree(ROOT / "reward_fns/limner/tasks/draw", tmp_path / "logos")
    term = copy / "terms/clean_source.py"
    term.write_text(term.read_text().replace("shapes change no pixel", "shapes are idle"))
    (tmp_path / "reward.yaml").write_text("task: logos\ntasks: {logos: {use: ./logos:Draw}}")
    config = Config.load(tmp_path / "reward.yaml")
    labels = [{"task": task, "caption": "a fox"} for task in ("logos", "draw")]
    with borrowing(pipeline, config) as scorer:
        ours, theirs = scorer.score_sync(
            [Sample(completion=drawing("twemoji", "fox"), label=label) for label in labels]
        )
    assert ours.reward == theirs.reward > 0.5 and "idle" in ours.notes["clean"] and "idle" not in theirs.notes["clean"]
    assert set(prepare("logos", host="slime", out=tmp_path / "data", config=config).labels) == {"logos"}


def test_the_manuals_medium_takes_a_screenshot_and_a_term_reads_its_source(pipeline, tmp_path):
    (medium,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/own-task.md").read_text(), re.S)
    (tmp_path / "boxes.py").write_text(medium + TERM)
    terms = dict.fromkeys(Config().build("draw")[1]) | {"short": {"use": f"{tmp_path}/boxes.py:Short", "weight": 1}}
    config = Config(task="draw", tasks={"draw": {"medium": {"use": f"{tmp_path}/boxes.py:Boxes"}, "terms": terms}})
    source = '<div style="width: 99px; height: 99px; background: teal"></div>'
    with borrowing(pipeline, config) as scorer:
        (score,) = scorer.score_sync([Sample(completion=f"Here:\n```html\n{source}\n```", label={"caption": "a box"})])
    assert (score.reward, score.medium, score.notes["short"]) == (1, "boxes", source)
