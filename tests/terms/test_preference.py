import pytest
from PIL import Image, ImageDraw

from limner import Config, InputError, Pipeline, Sample
from limner.models.embedder import EmbedderOptions


def test_a_clip_style_checkpoint_scores_the_picture_against_a_field_of_the_label():
    """PickScore is too large for a test, so the default embedder's checkpoint stands in for it."""
    term = {"use": "limner.terms.preference:Preference", "weight": 1, "model": EmbedderOptions().model, "centre": 0.1}
    terms = dict.fromkeys(Config().build("draw")[1]) | {"preference": term}
    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).ellipse((50, 50, 200, 200), "red")
    samples = [Sample(completion="", picture=picture, label={"caption": text}) for text in ("a red circle", "a cat")]
    with Pipeline(Config(task="draw", tasks={"draw": {"terms": terms}})) as pipeline:
        right, wrong = pipeline.score_sync(samples)
    assert right.terms["preference"] > 0.8 > 0.3 > wrong.terms["preference"]
    with pytest.raises(InputError, match="field that the label lacks"):
        Pipeline(Config(tasks={"eye": {"terms": {"preference": term}}})).task_of(Sample(completion=""))
