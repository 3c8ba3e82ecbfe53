"""`copy` in SVG: what a reply earns, and what the policy is shown."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from artists import file_of
from ladders import mosaic
from limner import Config, InputError, Picture, Pipeline, Sample, read_run
from limner.core import Drawing
from limner.core.scorer import wait
from limner.media.svg.clear import ClearSvg
from limner.scoring.audit import audit
from limner_plugin.data import Source, prepare
from support.judge import borrowing

SHIELD = (
    '<path d="M50 12L80 23V49C80 69 66 81 50 89C34 81 20 69 20 49V23Z" fill="#05f"/>'
    '<path d="M36 50L47 60L65 40" fill="none" stroke="#fc0" stroke-width="6"/>'
)
SPARK = '<circle cx="88" cy="12" r="1.5" fill="#05f"/>'
WHITE = '<circle cx="30" cy="50" r="20" fill="#fff"/>'
BLACK = '<path d="M55 70L72 30L90 70z"/>'


def svg(shapes, box="0 0 100 100"):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{shapes}</svg>'


def backdrop(colour):
    return f'<rect x="-500" y="-500" width="1100" height="1100" fill="{colour}"/>'


@pytest.fixture(scope="module")
def scorer(pipeline):
    with borrowing(pipeline, "vectorise") as borrower:
        yield borrower


def drawn(scorer, source):
    return wait(scorer.tools.renderer.render(ClearSvg(), source)).details.image


def scores(scorer, reference, *replies):
    return scorer.score_sync([Sample(completion=reply, label={"reference": str(reference)}) for reply in replies])


@pytest.fixture
def rewards(scorer, tmp_path):
    """What replies earn for a PNG of a drawing."""

    def earned(source, *replies):
        drawn(scorer, source).save(tmp_path / "reference.png")
        return [score.reward for score in scores(scorer, tmp_path / "reference.png", *replies)]

    return earned


@pytest.mark.parametrize("box", ["0 0 100 100", "-150 0 400 100", "0 -350 100 800", "-300 -300 700 700"])
@pytest.mark.parametrize(("side", "name"), [(512, "a.png"), (1500, "a.webp"), (128, "a.png"), (400, "a.jpg")])
def test_an_exact_copy_earns_much_at_any_size_and_shape(scorer, tmp_path, box, side, name):
    source = svg(backdrop("#fed") * name.endswith("jpg") + SHIELD, box)
    image = drawn(scorer, source)
    image = image.resize([round(length * side / 512) for length in image.size], Image.Resampling.LANCZOS)
    image.convert("RGB" if name.endswith("jpg") else "RGBA").save(tmp_path / name)
    assert scores(scorer, tmp_path / name, source)[0].reward > 0.9


def test_a_stretched_copy_and_a_square_canvas_lose(rewards):
    wide = svg(SHIELD, "-150 0 400 100")
    stretched = wide.replace("viewBox", 'width="9" height="9" preserveAspectRatio="none" viewBox')
    exact, square, stretched = rewards(wide, wide, svg(SHIELD, "-150 -150 400 400"), stretched)
    assert exact - 0.1 > square > stretched + 0.3


@pytest.mark.parametrize(("art", "ground"), [(BLACK, "white"), (WHITE, "black"), (WHITE + BLACK, "grey")])
def test_transparent_art_is_shown_on_a_ground_that_it_does_not_use(scorer, rewards, tmp_path, art, ground):
    blanks = [svg(""), svg(backdrop("white")), svg(backdrop(ground)), svg(backdrop("red"))]
    exact, opaque, *blanks = rewards(svg(art), svg(art), svg(backdrop(ground) + art), *blanks)
    assert exact > 0.95 and 0.5 < opaque < 0.7 and blanks == [pytest.approx(0.05, abs=0.001)] * 4
    row = scorer.task("copy")[0].prompt_for(str(tmp_path / "reference.png"))
    assert f"What looks {ground} is transparent" in row.system
    (score,) = scorer.score_sync([Sample(completion=svg(art), label=row.label)], pictures=True)
    assert Image.open(row.images[0]).tobytes() == Drawing.stored(score, score.png).picture.image.tobytes()


def test_text_is_allowed_and_a_wrong_word_costs(rewards):
    def card(price):
        words = f'<text x="20" y="97" font-family="sans-serif" font-size="6">Shield, {price}</text>'
        return svg(backdrop("#eef") + SHIELD + words * bool(price))

    bar = card("").replace("</svg>", '<path d="M20 92h42v5H20z"/></svg>')
    exact, wrong, bar = rewards(card("$19.99"), card("$19.99"), card("$72.50"), bar)
    assert exact > 0.95 and exact - 0.04 > wrong > bar


def test_a_clean_file_pays_and_a_detail_is_worth_its_bytes(rewards):
    longer = [SPARK + f"<!--{'note ' * 20}-->", SPARK + '<path d="M40 40h3v3z" fill="#05f"/>' * 600]
    exact, noted, junk, unfinished = rewards(*(svg(SHIELD + more) for more in (SPARK, SPARK, *longer, "")))
    assert exact > noted > unfinished + 0.02 and noted > junk + 0.1


def test_rough_shapes_beat_a_mosaic_and_nearer_ones_earn_more(scorer, rewards):
    fox = file_of("twemoji", "fox")
    moved = [fox.replace('viewBox="0 0', f'viewBox="{step} {step / 2}') for step in (0.2, 0.8, 2, 5)]
    tiles, *moved = rewards(fox, mosaic(drawn(scorer, fox), 32), *moved)
    assert moved == sorted(set(moved), reverse=True) and moved[1] > tiles and moved[-1] > 0.1


def test_an_svg_reference_is_drawn_and_its_faults_are_not_the_replys(scorer):
    def inline(source):
        return "data:image/svg+xml;base64," + base64.b64encode(source.encode()).decode()

    picture = svg('<image href="a.png"/>')
    exact, embedded = scores(scorer, inline(svg(WHITE)), svg(WHITE), picture)
    assert exact.reward > 0.95 and embedded.cause == "not allowed"
    assert scores(scorer, inline(picture), svg(WHITE))[0].status == "unscored"


def test_a_stored_picture_and_a_finished_one_are_scored_like_the_reply(pipeline, tmp_path):
    (tmp_path / "moon.svg").write_text(svg(WHITE + BLACK, "0 20 100 60"))
    sample = Sample(completion=svg(WHITE, "0 20 100 60"), label={"reference": str(tmp_path / "moon.svg")})
    with Pipeline("vectorise", tmp_path / "run", renderer=pipeline.tools.renderer) as scorer:
        finished = Sample(picture=drawn(scorer, sample.completion), label=sample.label, purpose="preview")
        first, picture = scorer.score_sync([sample, finished], pictures=True)
        again = wait(scorer.measure(sample, Drawing.stored(first, first.png)))
    assert again.terms == first.terms == picture.terms | {"brevity": first.terms["brevity"]}
    (record,) = read_run(tmp_path / "run")
    assert Image.open(tmp_path / "run" / record.prompt_images[0]).size == (512, 307)


def test_the_medium_decides_the_terms(caplog):
    config = Config(task="copy", tasks={"copy": {"terms": {"match": None, "detail": {"weight": 2}}}})
    assert Pipeline(config).task_of(Sample(completion="", label={"reference": "scene:1"})) == "copy"
    with pytest.raises(InputError, match="no term that scores this label"):
        Pipeline(config).task_of(Sample(completion="", label={"reference": "scene:1", "medium": "svg"}))
    assert caplog.messages == ["the config changes the term detail, which scores no copy in svg; see docs/vectorise.md"]


def test_the_audit_passes(scorer):
    assert audit(scorer, tries=10).failed == []


def test_a_folder_of_svg_files_and_pictures_becomes_rows(scorer, tmp_path, caplog):
    (logos := tmp_path / "logos/more").mkdir(parents=True)
    drawn(scorer, svg(WHITE, "0 25 100 50")).save(logos / "moon.png")
    for name, shapes in {"shield": SHIELD, "photo": '<image href="a.png"/>', "empty": ""}.items():
        (logos / f"{name}.SVG").write_text(svg(shapes))
    for name in "shield", "photo":
        Image.new("RGB", (40, 80), "red").save(logos / f"{name}.jpg")
    data = prepare(logos.parent, host="openrlhf", out=tmp_path / "data", config=Config.load("vectorise"))
    rows = {row.original.name: row for row in data.train_rows}
    assert rows.keys() == {"moon.png", "photo.jpg", "shield.SVG"}
    assert "photo.SVG: not allowed" in caplog.text and "empty.SVG: nothing shows in it" in caplog.text
    moon = rows["moon.png"]
    assert 'viewBox="0 0 512 256"' in moon.messages[0][1] and Image.open(moon.images[0]).getpixel((0, 0)) == (0, 0, 0)
    assert Image.open(moon.label["reference"]).getpixel((0, 0))[3] == 0
    labels = [json.loads(json.loads(line)["label"]) for line in data.train.read_text().splitlines()]
    replies = {label["reference"]: scorer.task("copy")[0].rows().reply_for(label) for label in labels}
    ((reference, reply),) = [pair for pair in replies.items() if pair[1]]
    assert scores(scorer, reference, reply)[0].reward > 0.95


def test_every_way_to_name_a_folder_shows_the_same_picture(scorer, tmp_path):
    (logos := tmp_path / "logos").mkdir()
    drawn(scorer, svg(WHITE + BLACK)).resize((900, 900)).save(logos / "moon.png")
    confined = Config(task="copy", tasks={"copy": {"medium": "svg", "references": logos}})
    for source, config in ("copy", confined), (Source(source=logos, medium="svg"), Config()):
        (row,) = prepare(source, host="trl", out=tmp_path / "data", config=config).train_rows
        shown = Image.open(row.images[0])
        assert (shown.size, shown.getpixel((0, 0))) == ((512, 512), (128,) * 3) and "looks grey" in row.messages[0][1]


def test_pictures_are_held_out_by_name_whatever_size_they_are_shown_at(tmp_path):
    (logos := tmp_path / "logos").mkdir()
    for number in range(30):
        Image.new("RGB", (16, 16), (number, 0, 0)).save(logos / f"{number}.png")
    options = {"host": "openrlhf", "out": tmp_path / "data", "config": Config.load("vectorise")}
    small, whole = ({r.where for r in prepare(logos, max_image_side=n, **options).train_rows} for n in (8, None))
    assert small == whole and 24 < len(whole) < 30


@settings(max_examples=20)
@given(*[st.integers(1, 700)] * 2, *[st.sampled_from([1e-3, 1, 3, 1e5])] * 2, st.integers(1, 255))
def test_no_shape_of_picture_or_canvas_leaves_a_reply_unscored(scorer, width, height, across, down, alpha):
    image = Image.new("RGBA", (width, height), (200, 0, 0, alpha))
    image.putpixel((0, 0), (0, 0, 0, 255))
    reference = "data:image/png;base64," + base64.b64encode(Picture(image).png).decode()
    reply = svg('<circle r="70%" fill="red"/>', f"0 0 {across} {down}")
    assert scores(scorer, reference, reply)[0].status == "ok"


@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_a_damaged_reference_is_named_and_does_not_stop_a_run(pipeline, tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89\xff damaged")
    with Pipeline("vectorise", tmp_path / "run", renderer=pipeline.tools.renderer) as scorer:
        (score,) = scores(scorer, tmp_path / name, svg(BLACK))
    assert score.status == "unscored" and score.reason.count(name) == 1
