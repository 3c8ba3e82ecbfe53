"""`limner generate` from pictures. A scripted server stands in for the model."""

import pytest
from lxml import etree
from PIL import Image, ImageDraw

from limner import InputError
from support.data import SMOLLM
from support.judge import fake_judge, in_turn, said
from support.view import invoke

REPLY = (
    '<svg viewBox="0 0 400 400"><rect width="400" height="400" fill="#fff"/><circle cx="200" cy="200" r="40"/></svg>'
)


def logo(file):
    """Wide and transparent, where the reply is square and opaque."""
    image = Image.new("RGBA", (1600, 400))
    ImageDraw.Draw(image).ellipse((640, 40, 960, 360), "black")
    file.parent.mkdir(parents=True, exist_ok=True)
    image.save(file)
    return file


def generate(*words):
    with fake_judge(in_turn(said(REPLY))) as server:
        invoke("generate", "model", *words, "--url", server.options["url"], "--best-of", 1)
    return server.requests


def test_the_file_has_the_pictures_proportions_and_transparency(tmp_path):
    (request,) = generate(logo(tmp_path / "logo.png"), "--out", tmp_path / "logo.svg")
    assert 'viewBox="0 0 512 128"' in request.question
    root = etree.parse(tmp_path / "logo.svg").getroot()
    assert (root.get("viewBox"), [etree.QName(child).localname for child in root]) == ("0 150 400 100", ["circle"])

    (tmp_path / "rows.csv").write_text("image\nlogo.svg\n")
    generate(tmp_path / "rows.csv", "--out", tmp_path / "out", "--format", "png")
    image = Image.open(tmp_path / "out/logo.png")
    assert (image.size, image.getpixel((0, 0)), image.getpixel((256, 64))) == ((512, 128), (0,) * 4, (0, 0, 0, 255))


def test_each_file_is_named_after_its_picture_and_made_once(tmp_path):
    for name in "Acme v1.2.png", "old/mark.png", "old/mark.webp":
        logo(tmp_path / "logos" / name)
    (tmp_path / "reward.yaml").write_text("preset: vectorise\ntasks: {copy: {references: ./elsewhere}}")
    words = [tmp_path / "logos", "--out", out := tmp_path / "logos/svg", "--config", tmp_path / "reward.yaml"]
    assert (len(generate(*words)), len(generate(*words))) == (3, 0)
    names = {str(file.relative_to(out)) for file in out.rglob("*.*")}
    assert names == {"Acme v1.2.svg", "old/mark.png.svg", "old/mark.webp.svg"}


@pytest.mark.parametrize(
    ("asked", "out", "message"),
    [
        ("gone.png", "a.svg", "^gone.png: .* does not exist"),
        ("logo.png", "logo.png", "would replace its own picture"),
        (".", "a.svg", "a folder of pictures needs a folder"),
        ("a red fox", "a.svg", "takes no caption"),
    ],
)
def test_a_wrong_request_says_what_is_wrong(tmp_path, monkeypatch, asked, out, message):
    monkeypatch.chdir(logo(tmp_path / "logo.png").parent)
    with pytest.raises(InputError, match=message):
        generate(asked, "--out", out, "--config", "vectorise")


def test_a_model_that_cannot_see_is_refused_with_the_pictures_name(tmp_path, monkeypatch):
    monkeypatch.chdir(logo(tmp_path / "logo.png").parent)
    with pytest.raises(InputError, match=r"^logo\.png: .* takes text only"):
        invoke("generate", SMOLLM, "logo.png", "--out", "logo.svg")
