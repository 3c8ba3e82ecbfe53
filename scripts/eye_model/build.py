"""Rebuild the eye model, and report how well it does on sources that it was not fitted on.

    python scripts/eye_model/build.py --cache DIR [--out FILE]

The part finder learns from generated eyes alone. The heads also learn from rendered sketches. It takes about
25 minutes of one core, and 3 GB in DIR. DIR also keeps the trained finder: empty it after changing how examples are
made.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import finder
import report
import torch
from cache import Cache
from copies import RECIPES, copy_of
from heads import Heads
from PIL import Image

import sketches
from examples import Example, crude, generated, small
from limner import Pipeline
from limner.tasks.eye.finder import PACKAGED
from limner.tasks.eye.finder.model import HEADS, EyeModel, pooled
from limner.tasks.eye.finder.network import joined

GENERATED, CRUDE, HELD_OUT = 2000, 120, 100
EPOCHS = 12


def generated_examples(cache: Cache, scenes: list[Image.Image]) -> list[Example]:
    kinds = ((generated, "generated", GENERATED), (crude, "discs", CRUDE))
    return [cache.example(f"{name}/{i}", partial(make, i, scenes)) for make, name, count in kinds for i in range(count)]


def with_finder(cache: Cache, examples: list[Example]) -> EyeModel:
    """A model whose heads are still to be fitted."""
    path, model = cache.folder / "finder.pt", EyeModel()
    if not path.exists():
        torch.save(finder.train(examples, EPOCHS).state_dict(), path)
    model.finder.load_state_dict(torch.load(path), assign=True)
    return model


def rendered_examples(cache: Cache, model: EyeModel, scenes: list[Image.Image]) -> list[Example]:
    examples = []
    for sketch in [*sketches.illustrations(), *sketches.clip_art()]:
        image = cache.picture(sketch.code)
        embedded = cache.example(sketch.name, partial(Example, small(image), sketch.source, "rendered"))
        turn = "upright" if sketch.craft >= 0.5 else None  # Clip art often has nothing that shows its top.
        labels = {"source": sketch.source, "turn": turn, "craft": sketch.craft, "style": sketch.style}
        examples.append(original := replace(embedded, kind="rendered", **labels))
        shape = model.shape(joined(original.tokens), original.image)
        for number in range(len(RECIPES) if sketch.varied else 0):
            examples.append(
                cache.example(f"{sketch.name}-{number}", partial(copy_of, original, image, shape, number, scenes))
            )
    return examples


def features_of(model: EyeModel, examples: list[Example]) -> torch.Tensor:
    tokens = (joined(example.tokens) for example in examples)
    return torch.stack([pooled(t, model.shape(t, e.image)) for t, e in zip(tokens, examples, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for renders and patch tokens")
    parser.add_argument("--out", type=Path, default=PACKAGED, help="the default replaces the packaged model")
    arguments = parser.parse_args()
    with Pipeline() as pipeline:
        cache = Cache(arguments.cache, pipeline)
        scenes = [cache.picture(code) for code in sketches.scenes()]
        examples = generated_examples(cache, scenes)
        model = with_finder(cache, examples[HELD_OUT:])
        report.masks(model, examples[:HELD_OUT])
        examples += rendered_examples(cache, model, scenes)
    features = features_of(model, examples)
    heads = Heads(examples, features)
    report.heads(heads, features)
    model.heads.update({name: heads.fit(name) for name in HEADS})
    model.save(arguments.out)


if __name__ == "__main__":
    main()
