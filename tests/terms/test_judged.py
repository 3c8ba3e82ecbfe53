import shutil

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample, SetupError
from support import sketches
from support.judge import fake_judge, leaning, refusal, said, swatch_config


def scores(server, terms, *greys, label=None):
    with Pipeline(Config(**swatch_config(server.options, terms))) as pipeline:
        return pipeline.score_sync([Sample(completion=f"rgb({g},{g},{g})", label=label) for g in greys])


def lightness(image):
    return image.convert("L").getpixel((0, 0)) / 255


def comparison(kind, folder, **options):
    return {kind: {"use": f"limner.terms.{kind}:{kind.title()}", "weight": 1, "references": str(folder), **options}}


@pytest.fixture
def references(tmp_path):
    (tmp_path / "Woodcut").mkdir()
    for name, grey in {"anime-a.png": 60, "ANIME_2.JPG": 70, "Woodcut/x.webp": 200, "animeish.png": 250}.items():
        Image.new("L", (40, 30), grey).save(tmp_path / name)
    (tmp_path / "._anime-a.png").write_text("what macOS leaves in archives")
    (tmp_path / "notes.txt").write_text("not a picture")
    return tmp_path


@pytest.mark.parametrize(("missing", "cap"), [("almond", 0.30), ("pupil", 0.45), ("lash line", 0.65)])
def test_a_missing_part_caps_the_reward_and_capped_samples_keep_their_order(missing, cap):
    def answer(request):
        yes = 0.1 if missing in request.question else lightness(request.images[0])
        return leaning(yes=yes, no=1 - yes)

    with fake_judge(answer) as server:
        results = scores(server, None, 160, 200, 250)
    assert [result.caps for result in results] == [{"anatomy": cap}] * 3
    assert 0 < results[0].reward < results[1].reward < results[2].reward < cap


def test_a_whole_eye_is_not_capped():
    with fake_judge() as server:
        (result,) = scores(server, None, 0)
    assert (result.caps, result.terms) == ({}, {"anatomy": pytest.approx(0.9)})


def test_questions_are_config_and_take_fields_from_the_label():
    terms = {"fan": {"use": "lash_fan", "weight": 1, "question": "Grade this {style} fan."}}
    with fake_judge(lambda _: leaning(**{"0": 0.2, "1": 0.3, "2": 0.5})) as server:
        (result,) = scores(server, terms, 0, label={"style": "anime"})
        with pytest.raises(InputError, match="style"):
            scores(server, terms, 0)
    assert result.terms["fan"] == pytest.approx(0.65)
    assert [request.question for request in server.requests] == ["Grade this anime fan.\nAnswer with 0, 1 or 2 only."]


def test_a_grade_earns_its_expected_pay_with_the_reference_shown_first(references):
    with fake_judge(lambda _: leaning(**{"2": 0.6, "4": 0.4})) as server:
        (result,) = scores(server, comparison("graded", references), 0, label={"style": "woodcut"})
    assert result.terms["graded"] == pytest.approx(0.6 * 0.35 + 0.4)
    assert "beside Woodcut/x.webp" in result.notes["graded"]
    assert [lightness(image) for image in server.requests[0].images] == pytest.approx([200 / 255, 0], abs=0.02)


def test_a_judge_that_favours_one_position_gives_a_draw(references):
    with fake_judge(lambda _: leaning(first=0.9, second=0.1)) as server:
        assert scores(server, comparison("pairwise", references), 0)[0].reward == 0.5


def test_a_group_meets_the_same_references_of_its_style_and_earns_its_share_of_wins(references):
    def lighter_wins(request):
        first, second = map(lightness, request.images)
        return said("first" if first > second else "second")

    with fake_judge(lighter_wins) as server:
        results = scores(server, comparison("pairwise", references, count=3), 0, 65, 100, label={"style": "anime"})
    assert [result.reward for result in results] == [0, 0.5, 1]
    assert all("anime-a.png" in r.notes["pairwise"] and "ANIME_2.JPG" in r.notes["pairwise"] for r in results)


def test_different_prompts_draw_on_the_whole_pool(references):
    with fake_judge(lambda _: leaning(**{"4": 1})) as server:
        config = Config(**swatch_config(server.options, comparison("graded", references)))
        with Pipeline(config) as pipeline:
            results = pipeline.score_sync([Sample(completion="red", prompt=str(n)) for n in range(24)])
    assert len({result.notes["graded"] for result in results}) == 4


def test_a_sketch_among_the_references_is_rendered(tmp_path):
    shutil.copy(next(path for path in sketches("weak") if path.stem == "two-circles"), tmp_path)
    with fake_judge(lambda _: leaning(**{"4": 1})) as server:
        scores(server, comparison("graded", tmp_path), 0)
    reference = server.requests[0].images[0]
    assert reference.size == (512, 512)
    assert reference.convert("L").getpixel((256, 256)) < reference.convert("L").getpixel((5, 5)) - 30


def test_unusable_references_or_a_one_picture_server_stop_the_start(tmp_path, references):
    with fake_judge() as server:
        with pytest.raises(SetupError, match="absent: expected a folder"):
            scores(server, comparison("pairwise", tmp_path / "absent"), 0)
        server.check = lambda request: refusal(400) if len(request.images) > 1 else said("yes")
        with pytest.raises(SetupError, match="--limit-mm-per-prompt"):
            scores(server, comparison("pairwise", references), 0)
    (references / "torn.png").write_bytes(b"\x89PNG")
    with fake_judge() as server, pytest.raises(SetupError, match=r"torn\.png: not a readable picture"):
        scores(server, comparison("graded", references), 0)
