"""Drawing a sketch once, and measuring it and its copies under many labels."""

from dataclasses import replace

from PIL import Image

from limner import Pipeline, Sample, Score
from limner.core import Drawing
from limner.core.scorer import wait


def draw(pipeline: Pipeline, code: str) -> Drawing:
    drawing = wait(pipeline.draw(Sample(completion=code)))
    if drawing.failure:
        raise drawing.failure
    return drawing


def showing(drawing: Drawing, image: Image.Image) -> Drawing:
    return replace(drawing, picture=replace(drawing.picture, image=image))


def score(pipeline: Pipeline, drawing: Drawing, **label: str) -> Score:
    return wait(pipeline.measure(Sample(completion="", label=label), drawing))
