"""The viewer's routes in this process, and a run of captions to ask them about."""

from fastapi.testclient import TestClient

from limner import Sample, Score
from limner_plugin.dashboard.app import create_app

HOME = "http://127.0.0.1:8420"
CAPTIONS = ("a red fox", "two cats above a bed", "a cat", "a Fox and a <b>crow</b>")


def client_of(folder):
    app = create_app([folder])
    app.state.runs[0].catch_up()
    return TestClient(app, f"{HOME}/api/runs/0", headers={"Origin": HOME})


def captioned(steps):
    """Four captions a step, with eight rewards each that rise with the step. Step 1 also has an evaluation."""
    for step in range(steps):
        for group, caption in enumerate(CAPTIONS):
            label = {"caption": caption, "medium": ("svg", "p5")[group % 2]}
            for number in range(8):
                reward = (number + group + 2 * step) / 32
                score = Score(status="ok", reward=reward, terms={"subject": reward}, engine="svg")
                yield Sample(completion="", label=label, step=step, group=str(group)), score, None
    for _ in range(4):
        sample = Sample(completion="", label={"caption": "a bus"}, step=1, purpose="eval")
        yield sample, Score(status="ok", reward=1, engine="svg"), None
