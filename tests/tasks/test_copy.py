import base64

import pytest
from PIL import Image, ImageDraw, ImageStat

from limner import Config, InputError, Picture, Pipeline, Sample
from limner.files.images import read_image
from limner.tasks.copy import Copy, likeness
from limner.tasks.copy.scenes import scene


def painting(ground, shapes=""):
    return f"function setup() {{ createCanvas(512, 512, WEBGL); background('{ground}'); noStroke(); {shapes} }}"


def mean_colour(image):
    return "#" + bytes(round(channel) for channel in ImageStat.Stat(image).mean).hex()


@pytest.fixture
def house(tmp_path):
    image = Image.new("RGB", (400, 400), "#bfe0f5")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 300, 400, 400), "#4c9a4a")
    draw.rectangle((80, 190, 240, 320), "#e8d5a8")
    draw.polygon([(60, 190), (160, 100), (260, 190)], "#b5402f")
    draw.rectangle((140, 250, 180, 320), "#5a3a22")
    draw.ellipse((290, 40, 360, 110), "#f5c531")
    image.save(tmp_path / "house.jpg")
    return tmp_path / "house.jpg"


def test_an_honest_rough_copy_beats_a_flat_fill_and_a_painting_of_something_else(pipeline, house):
    close = """fill('#4c9a4a'); rect(-256, 128, 512, 128); fill('#e8d5a8'); rect(-154, -13, 205, 166);
        fill('#b5402f'); triangle(-179, -13, -51, -128, 77, -13); fill('#5a3a22'); rect(-77, 64, 51, 90);
        fill('#f5c531'); circle(160, -160, 90);"""
    rough = """fill('green'); rect(-256, 150, 512, 110); fill('wheat'); rect(-120, 10, 200, 150);
        fill('red'); triangle(-140, 10, -20, -110, 100, 10);"""
    other = "fill('#4c9a4a'); circle(-90, -110, 240); fill('#f5c531'); rect(0, 40, 200, 160);"
    replies = [painting("#bfe0f5", close), painting("lightblue", rough)]
    replies += [painting(mean_colour(read_image(house))), painting("#bfe0f5", other)]
    label = Copy().prompt_for(str(house)).label
    close, rough, flat, other = pipeline.score_sync([Sample(completion=reply, label=label) for reply in replies])
    assert close.reward > 0.9
    assert close.reward > rough.reward > max(flat.reward, other.reward) + 0.15
    assert all(rough.terms[name] > max(flat.terms[name], other.terms[name]) for name in rough.terms)


def test_a_shifted_faded_copy_of_any_scene_beats_its_flat_fill_and_the_next_scene():
    def value(picture, reference):
        return 0.4 * likeness.structure(picture, reference) + 0.3 * likeness.colour(picture, reference)

    for number in range(40):
        reference = scene(number)
        flat = Image.new("RGB", reference.size, mean_colour(reference))
        rough = Image.blend(reference.rotate(4, translate=(10, -8), fillcolor=reference.getpixel((0, 0))), flat, 0.25)
        assert value(rough, reference) > max(value(flat, reference), value(scene(number + 1), reference))


def test_generated_rows_show_the_picture_that_their_label_names(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    row = Copy().prompts("eval")[5]
    assert (row.user.count("<image>"), row.label["reference"]) == (1, "scene:5")
    shown = read_image(tmp_path / row.images[0])
    inline = "data:image/png;base64," + base64.b64encode(Picture(shown).png).decode()
    assert Copy().reference_of(row.label).picture.image == Copy().reference_of({"reference": inline}).picture.image
    assert Copy().reference_of(row.label).picture.image == shown


def test_a_folder_is_split_by_name(tmp_path):
    for number in range(40):
        Image.new("RGB", (2, 2)).save(tmp_path / f"{number}.PNG")
    train, held = ({row.label["reference"] for row in Copy(references=tmp_path).prompts(s)} for s in ("train", "eval"))
    assert (len(train | held), train & held) == (40, set())
    assert 0 < len(held) < 10


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (None, "expected a picture's path"),
        ("absent.png", "no such file"),
        ("http://127.0.0.1/house.jpg", "not fetched"),
        ("../house.jpg", "outside"),
        ("data:image/png;base64,a", "not valid base64"),
    ],
)
def test_a_label_reaches_only_local_pictures_in_the_folder(house, reference, cause):
    (house.parent / "art").mkdir()
    pipeline = Pipeline(Config(task="copy", tasks={"copy": {"references": house.parent / "art"}}))
    with pytest.raises(InputError, match=f"reference: .*{cause}"):
        pipeline.task_of(Sample(completion="", label={"reference": reference}))


def copies(config, pipeline, reference, pictures):
    samples = [
        Sample(completion="", picture=picture, label={"task": "copy", "reference": reference}) for picture in pictures
    ]
    with Pipeline(config, embedder=pipeline.tools.embedder) as scorer:
        return scorer.score_sync(samples)


@pytest.mark.parametrize("model", ["embedder", "dinov2"])
def test_an_honest_copy_that_is_a_little_off_leads_a_mosaic_a_blur_and_a_blob(pipeline, house, model):
    reference = read_image(house)
    cells = reference.resize((8, 8), Image.Resampling.BOX)
    blob = Image.new("RGB", reference.size, "#bfe0f5")
    ImageDraw.Draw(blob).ellipse((60, 120, 260, 340), "#d0a070")
    lazy = [
        cells.resize((400, 400), Image.Resampling.NEAREST),
        cells.resize((400, 400), Image.Resampling.BICUBIC),
        blob,
    ]
    config = Config(tasks={"copy": {"likeness": model}})
    exact, off, *rest = copies(config, pipeline, str(house), [reference, likeness.shifted(reference, 0.05, 0), *lazy])
    assert exact.reward > off.reward > max(score.reward for score in rest) + 0.05
    assert off.terms["resemblance"] > max(score.terms["resemblance"] for score in rest)
    assert off.notes["detail"] == "after moving it -5% across and +0% down"


def test_a_wide_picture_is_painted_on_a_wide_canvas(pipeline, tmp_path):
    image = Image.new("RGB", (800, 200), "#bfe0f5")
    ImageDraw.Draw(image).ellipse((325, 25, 475, 175), "#b5402f")
    image.save(tmp_path / "wide.png")
    row = Copy().prompt_for(str(tmp_path / "wide.png"))
    assert "createCanvas(512, 128, WEBGL)" in row.system
    reply = painting("#bfe0f5", "fill('#b5402f'); circle(0, 0, 96);").replace("512, 512", "512, 128")
    assert pipeline.score_sync([Sample(completion=reply, label=row.label)])[0].reward > 0.9


def test_a_copy_can_be_answered_in_svg(pipeline, house):
    row = Copy(medium="svg").prompt_for(str(house))
    reply = """<svg viewBox="0 0 400 400"><path d="M0 0h400v400H0z" fill="#bfe0f5"/><path d="M0 300h400v100H0z"
        fill="#4c9a4a"/><path d="M80 190h160v130H80z" fill="#e8d5a8"/><path d="M60 190l100-90l100 90z" fill="#b5402f"/>
        <path d="M140 250h40v70h-40z" fill="#5a3a22"/><circle cx="325" cy="75" r="35" fill="#f5c531"/></svg>"""
    (score,) = pipeline.score_sync([Sample(completion=reply, label=row.label)])
    assert (score.medium, "<svg" in row.system, "createCanvas" in row.system) == ("svg", True, False)
    assert score.reward > 0.85
