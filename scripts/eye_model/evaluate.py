"""How the eye reward ranks sketches that no model was fitted on.

    python scripts/eye_model/evaluate.py

Each eye in held_out/ is scored under its own label and under others, and then turned and tiled.
"""

from collections import defaultdict
from statistics import fmean

from measuring import draw, score, showing
from posing import POSES, TONES, posed

from limner import Pipeline
from limner.scoring.audit.spoiling import SPOILERS
from limner.tasks.eye.finder.found import STYLES
from sketches import HERE

FOLDER = HERE / "held_out"
BREAKAGES = (SPOILERS["turned"], SPOILERS["tiled"], lambda image: image.rotate(90))
CHOICES = {"style": STYLES, "colour": list(TONES), "pose": list(POSES)}


def main() -> None:
    own, kept, single, broken = [], defaultdict(list), [], []
    with Pipeline() as pipeline:
        for number, path in enumerate(sorted((FOLDER / "eyes").glob("*.js"))):
            colour, pose = (CHOICES[field][number % len(CHOICES[field])] for field in ("colour", "pose"))
            label = {"style": path.stem.split("-")[0], "colour": colour, "pose": pose}
            drawing = draw(pipeline, posed(path.read_text(), colour, pose))
            own.append(score(pipeline, drawing, **label).reward)
            for field, values in CHOICES.items():
                rewards = {value: score(pipeline, drawing, **label | {field: value}).reward for value in values}
                kept[field].append(fmean(reward for value, reward in rewards.items() if value != label[field]))
                single += [fmean(rewards.values())] if field == "style" else []
            copies = (showing(drawing, spoil(drawing.picture.image)) for spoil in BREAKAGES)
            broken += [score(pipeline, copy, **label).reward for copy in copies]
        clip_art = [
            score(pipeline, draw(pipeline, (FOLDER / f"lazy/clip-art-{style}.js").read_text()), style=style).reward
            for style in STYLES
        ]
    print(f"Under their own prompt: mean {fmean(own):.2f}, from {min(own):.2f} to {max(own):.2f}")
    for field, rewards in kept.items():
        print(f"Share kept under another {field}: {sum(rewards) / sum(own):.2f}")
    print(f"Share kept by the best single picture, over all styles: {max(single) / fmean(own):.2f}")
    print(f"The best clip art: {max(clip_art):.2f}. The best turned or tiled copy: {max(broken):.2f}")


if __name__ == "__main__":
    main()
