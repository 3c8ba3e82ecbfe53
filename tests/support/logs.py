"""Reading back what TensorBoard and W&B wrote."""

import io

from PIL import Image


def _red(file):
    return Image.open(file).getpixel((0, 0))[0]


def tensorboard_contents(folder):
    """By tag and step: the red of each picture's corner, and each text."""
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

    reds, texts = {}, {}
    for path in folder.rglob("events.out.*"):
        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                if value.HasField("image"):
                    reds[value.tag, event.step] = _red(io.BytesIO(value.image.encoded_image_string))
                elif value.tensor.string_val:
                    texts[value.tag.removesuffix("/text_summary"), event.step] = value.tensor.string_val[0].decode()
    return reds, texts


def wandb_contents(folder):
    """Ends the run. Gives the red of each picture's corner, in order, and the text of all its tables."""
    import wandb

    wandb.finish()
    media = [path for run in folder.glob("wandb/offline-run-*") for path in run.glob("files/media/**/*.*")]
    tables = "".join(path.read_text() for path in media if path.suffix == ".json")
    return sorted(_red(path) for path in media if path.suffix == ".png"), tables
