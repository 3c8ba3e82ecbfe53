"""How far an honest copy that is 5% off leads blobs, a mosaic and a blur, under each reward of `copy`.

The copies are made from the reference with Pillow. None of these references was used to set the weights.
"""

import base64
from statistics import fmean

import numpy as np
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from drawings import subjects
from limner import Config, Picture, Pipeline, Sample
from limner.core.scorer import wait
from limner.tasks.copy.likeness import shifted
from limner.tasks.copy.scenes import scene

SIZE = (512, 512)
REWARDS = {
    "default": Config(task="copy"),
    "likeness: dinov2": Config(task="copy", tasks={"copy": {"likeness": "dinov2"}}),
    "version: 1": Config(task="copy", version=1),
}


def honest(reference: Image.Image) -> Image.Image:
    """Ten flat colours with smoothed outlines, slightly tinted and turned."""
    smooth = reference.resize((128, 128)).filter(ImageFilter.MedianFilter(3)).resize(SIZE, Image.Resampling.BICUBIC)
    flat = smooth.quantize(10, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).convert("RGB")
    tinted = Image.blend(flat, Image.new("RGB", SIZE, "#c0a080"), 0.1)
    return tinted.rotate(2, Image.Resampling.BILINEAR, fillcolor=tinted.getpixel((3, 3)))


def blobs(reference: Image.Image) -> Image.Image:
    """The commonest colour, with an ellipse for each of the five largest patches of another."""
    small = reference.resize((64, 64)).quantize(6, Image.Quantize.FASTOCTREE)
    indices, colours = np.asarray(small), np.reshape(small.getpalette(), (-1, 3))
    ground = np.bincount(indices.ravel()).argmax()
    patches = []
    for index in set(indices.ravel()) - {ground}:
        numbers, count = ndimage.label(indices == index)
        patches += [(np.argwhere(numbers == number + 1), index) for number in range(count)]
    picture = Image.new("RGB", SIZE, tuple(colours[ground]))
    for points, index in sorted(patches, key=lambda patch: -len(patch[0]))[:5]:
        (y, x), (high, wide) = 8 * points.mean(axis=0) + 4, 15 * points.std(axis=0) + 1
        ImageDraw.Draw(picture).ellipse((x - wide, y - high, x + wide, y + high), tuple(colours[index]))
    return picture


def main() -> None:
    with Pipeline(Config(task="draw")) as shared:
        references = [Image.open(cbook.get_sample_data("grace_hopper.jpg")), *map(scene, range(11, 15))]
        for one in subjects("held-out")[::4]:
            sample = Sample(completion=one.painted(one.good), label={"caption": one.caption})
            references.append(wait(shared.draw(sample)).picture.image)
        for name, config in REWARDS.items():
            leads = []
            with Pipeline(config, embedder=shared.tools.embedder) as pipeline:
                for number, reference in enumerate(image.convert("RGB").resize(SIZE) for image in references):
                    cells = reference.resize((8, 8), Image.Resampling.BOX)
                    lazy = [cells.resize(SIZE, how) for how in (Image.Resampling.NEAREST, Image.Resampling.BICUBIC)]
                    off = shifted(honest(reference), *[(0.05, 0), (0, -0.05), (-0.05, 0.05)][number % 3])
                    label = {"reference": "data:image/png;base64," + base64.b64encode(Picture(reference).png).decode()}
                    samples = [Sample(picture=picture, label=label) for picture in (off, blobs(reference), *lazy)]
                    first, *rest = (score.reward for score in pipeline.score_sync(samples))
                    leads.append(first - max(rest))
            print(f"{name:18} mean lead {fmean(leads):+.2f}, least {min(leads):+.2f}, over {len(leads)} references")


if __name__ == "__main__":
    main()
