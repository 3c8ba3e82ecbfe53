"""The script that a user would write: CairoSVG, and a cosine from SigLIP 2 in transformers.

python benchmarks/plain.py CAPTION FILE...    each is an SVG or a picture
"""

import io
import sys
from pathlib import Path

import cairosvg
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

MODEL = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"


def rendered(source):
    return Image.open(io.BytesIO(cairosvg.svg2png(source.encode(), output_width=512, background_color="white")))


def load():
    """A function from a caption and its pictures to their cosines, in one batch."""
    model = AutoModel.from_pretrained(MODEL, revision=REVISION).eval()
    processor = AutoProcessor.from_pretrained(MODEL, revision=REVISION)

    @torch.inference_mode()
    def cosines(caption, images):
        images = [image.convert("RGB") for image in images]
        inputs = processor(text=[caption], images=images, padding="max_length", max_length=64, return_tensors="pt")
        output = model(**inputs)
        return (output.image_embeds @ output.text_embeds[0]).tolist()

    return cosines


if __name__ == "__main__":
    caption, paths = sys.argv[1], map(Path, sys.argv[2:])
    images = [rendered(path.read_text()) if path.suffix == ".svg" else Image.open(path) for path in paths]
    print(*load()(caption, images), sep="\n")
