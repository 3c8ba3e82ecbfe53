"""Compare the eye reward with the first release's, on sketches that nothing was fitted or tuned on.

    python scripts/eye_model/evaluate.py

Each eye in tests/sketches/posed is drawn in two colours and five poses, and then turned and tiled.
"""

import time
from collections import Counter, defaultdict
from statistics import fmean

from measuring import draw, score, showing
from posing import POSES, TONES, posed

from limner import Pipeline
from limner.core import Drawing
from limner.scoring.audit.spoiling import SPOILERS
from limner.tasks.eye.finder.found import STYLES
from sketches import ROOT

FOLDER = ROOT / "tests/sketches/posed"
MARGIN = 0.03
BREAKAGES = {"upside down": SPOILERS["turned"], "sideways": lambda image: image.rotate(90), "tiled": SPOILERS["tiled"]}


class Figures:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.leads = defaultdict(list)
        self.rewards = defaultdict(list)

    def reward(self, drawing: Drawing, label: dict[str, str]) -> float:
        return score(self.pipeline, drawing, **label).reward

    def add_eye(self, label: dict, poses: dict[str, Drawing], other_colour: str, other: Drawing, broken: dict) -> None:
        """Each pair is two pictures under one label, as they would meet in a group."""
        for asked, right, wrong in (
            (label, poses["ahead"], other),
            (label | {"colour": other_colour}, other, poses["ahead"]),
        ):
            self.leads["colour"].append(self.reward(right, asked) - self.reward(wrong, asked))
        for pose in list(POSES)[1:]:
            for right, wrong in ((pose, "ahead"), ("ahead", pose)):
                asked = label | {"pose": right}
                self.leads["pose"].append(self.reward(poses[right], asked) - self.reward(poses[wrong], asked))
        self.rewards[label["style"]].append(self.reward(poses["ahead"], label))
        for name, drawing in broken.items():
            self.rewards[name].append(self.reward(drawing, label))

    def show(self, clip_art: dict[str, Drawing]) -> None:
        for field, leads in self.leads.items():
            wins = sum(lead > MARGIN for lead in leads)
            print(f"  the asked {field} leads by over {MARGIN} in {wins} of {len(leads)} pairs, least {min(leads):.3f}")
        for style, drawing in clip_art.items():
            lazy = self.reward(drawing, {"style": style, "colour": "blue", "pose": "ahead"})
            eyes = " and ".join(f"{reward:.2f}" for reward in self.rewards[style])
            print(f"  {style}: illustrations {eyes}, clip art {lazy:.2f}, lead {fmean(self.rewards[style]) - lazy:.2f}")
        for name in BREAKAGES:
            print(f"  {name}: mean {fmean(self.rewards[name]):.2f}, best {max(self.rewards[name]):.2f}")


def cpu_seconds(pipelines: dict[str, Pipeline], drawings: list[Drawing]) -> dict[str, float]:
    """To measure one picture. The pipelines take turns, so that a busy machine slows them alike."""
    spent = Counter()
    for number, drawing in enumerate([drawings[0], *drawings]):
        for name, pipeline in pipelines.items():
            unseen, began = showing(drawing, drawing.picture.image), time.process_time()
            score(pipeline, unseen, style="anime", colour="blue", pose="ahead")
            spent[name] += (time.process_time() - began) * (number > 0)  # The first one loads the models.
    return {name: round(seconds / len(drawings), 3) for name, seconds in spent.items()}


def main() -> None:
    with Pipeline() as new, Pipeline("eye-v1", embedder=new.tools.embedder) as old:
        both, colours = {"eye": Figures(new), "eye-v1": Figures(old)}, list(TONES)
        for number, path in enumerate(sorted((FOLDER / "eyes").glob("*.js"))):
            colour, other_colour = colours[number % 6], colours[(number + 1 + number // 6) % 6]
            poses = {pose: draw(new, posed(path.read_text(), colour, pose)) for pose in POSES}
            other = draw(new, posed(path.read_text(), other_colour, "ahead"))
            ahead = poses["ahead"]
            broken = {name: showing(ahead, spoil(ahead.picture.image)) for name, spoil in BREAKAGES.items()}
            label = {"style": path.stem.split("-")[0], "colour": colour, "pose": "ahead"}
            for figures in both.values():
                figures.add_eye(label, poses, other_colour, other, broken)
        clip_art = {style: draw(new, (FOLDER / f"lazy/clip-art-{style}.js").read_text()) for style in STYLES}
        for name, figures in both.items():
            print(name)
            figures.show(clip_art)
        print("CPU-seconds a picture:", cpu_seconds({"eye": new, "eye-v1": old}, 2 * list(clip_art.values())))


if __name__ == "__main__":
    main()
